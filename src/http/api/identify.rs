use std::sync::Arc;

use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{GalleryPath, SubjectPath};
use crate::error::{Code, Result};
use crate::gallery::{self, Access, Candidate, FalseMatchRate, IdentifyOptions, Name};
use crate::http::App;
use crate::http::extract::{Path, Query};
use crate::http::upload::{Inputs, Upload};
use crate::pipeline::{FaceChoice, Kind, Sighting};
use crate::recognition::Method;
use crate::vision::Rect;

const MAX_TOP: usize = 50;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct IdentifyQuery {
    /// The gallery's own by default.
    method: Option<Method>,
    /// The most candidates for each face, 5 by default.
    #[param(minimum = 1, maximum = 50)]
    top: Option<usize>,
    /// Which faces of a photo: `all` (the default), `only`, `largest`, `central`, or an index, largest first.
    #[param(value_type = Option<String>)]
    face: Option<FaceChoice>,
    /// The share of strangers that may be given a name. The gallery's own by default.
    #[param(value_type = Option<f64>, minimum = 1e-9, maximum = 0.5)]
    false_match_rate: Option<FalseMatchRate>,
    /// Refuse unless the gallery has this pipeline.
    pipeline: Option<Kind>,
    /// Answer from this revision or a later one, whichever replica made it.
    min_revision: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Identification {
    /// Largest first. Empty if the photo shows no face.
    faces: Vec<IdentifiedFace>,
    method: Method,
    /// False if the method ran on a shortlist, or on matrices that are being retrained.
    exact: bool,
    revision: i64,
}

#[derive(Serialize, ToSchema)]
struct IdentifiedFace {
    /// Which image or vector it came from, counted from 0, if several were sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<usize>,
    #[serde(flatten)]
    place: Place,
    /// Null for a stranger.
    #[schema(value_type = Option<String>, required)]
    subject: Option<Arc<str>>,
    /// The first candidate's. Null if nobody is enrolled.
    #[schema(required)]
    score: Option<f32>,
    /// The score that names a face.
    threshold: f32,
    /// Distinct subjects, best first. An `identify` key sees only one that is named.
    candidates: Vec<Candidate>,
}

/// Where a face is, in pixels of the upright, full-size image.
#[derive(Serialize, ToSchema)]
pub(super) struct Place {
    /// Null for a vector.
    #[serde(rename = "box")]
    #[schema(required)]
    rect: Option<Rect>,
    /// The eyes, the nose and the corners of the mouth, as x and y. Null unless the pipeline is `photo`.
    #[schema(value_type = Option<Vec<Vec<i32>>>, required)]
    landmarks: Option<[[i32; 2]; 5]>,
}

impl From<&Sighting> for Place {
    fn from(sighting: &Sighting) -> Self {
        Self {
            rect: sighting.rect,
            landmarks: sighting
                .detection
                .as_ref()
                .map(|face| in_whole_pixels(face.landmarks)),
        }
    }
}

pub fn in_whole_pixels(landmarks: [[f32; 2]; 5]) -> [[i32; 2]; 5] {
    landmarks.map(|point| point.map(|value| value.round() as i32))
}

/// Name every face
///
/// A stranger's `subject` is null. One subject is given to at most one face of a photo.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/identify", tag = "Recognition", security(("key" = ["identify"])),
    params(GalleryPath, IdentifyQuery), request_body = Inputs,
    responses((status = 200, description = "The faces, if any", body = Identification)),
)]
pub(super) async fn identify(
    service: App,
    Extension(access): Extension<Access>,
    Path(path): Path<GalleryPath>,
    Query(query): Query<IdentifyQuery>,
    Upload(inputs, _memory): Upload,
) -> Result<Json<Identification>> {
    let answer = service
        .identify(&access, &path.gallery, inputs, query.options(None)?)
        .await?;
    Ok(Json(answer.into()))
}

/// Is it this person?
///
/// The same answer as identification, for one subject alone and against the one-to-one threshold.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/subjects/{subject}/verify", tag = "Recognition",
    security(("key" = ["identify"])), params(SubjectPath, IdentifyQuery), request_body = Inputs,
    responses((status = 200, description = "The faces, if any", body = Identification)),
)]
pub(super) async fn verify(
    service: App,
    Extension(access): Extension<Access>,
    Path(path): Path<SubjectPath>,
    Query(query): Query<IdentifyQuery>,
    Upload(inputs, _memory): Upload,
) -> Result<Json<Identification>> {
    let options = query.options(Some(path.subject))?;
    Ok(Json(
        service
            .identify(&access, &path.gallery, inputs, options)
            .await?
            .into(),
    ))
}

impl IdentifyQuery {
    fn options(self, subject: Option<Name>) -> Result<IdentifyOptions> {
        let usual = IdentifyOptions::default();
        let top = self.top.unwrap_or(usual.top);
        if !(1..=MAX_TOP).contains(&top) {
            return Err(Code::InvalidQuery.because(format!("top must be from 1 to {MAX_TOP}")));
        }
        Ok(IdentifyOptions {
            pipeline: self.pipeline,
            method: self.method,
            top,
            face: self.face.or(usual.face),
            false_match_rate: self.false_match_rate,
            min_revision: self.min_revision,
            subject,
            ..usual
        })
    }
}

impl From<gallery::Identification> for Identification {
    fn from(answer: gallery::Identification) -> Self {
        let faces = numbered(answer.inputs).map(|(input, face)| IdentifiedFace {
            input,
            place: Place::from(&face.sighting),
            subject: face.subject,
            score: face.score,
            threshold: face.threshold,
            candidates: face.candidates,
        });
        Self {
            faces: faces.collect(),
            method: answer.method,
            exact: answer.exact,
            revision: answer.revision,
        }
    }
}

/// The faces of all inputs in one list, each with its input's index if there are several.
pub(super) fn numbered<T>(inputs: Vec<Vec<T>>) -> impl Iterator<Item = (Option<usize>, T)> {
    let several = inputs.len() > 1;
    let inputs = inputs.into_iter().enumerate();
    inputs.flat_map(move |(input, faces)| {
        faces
            .into_iter()
            .map(move |face| (several.then_some(input), face))
    })
}
