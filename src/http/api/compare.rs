use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::identify::{Place, in_whole_pixels, numbered};
use crate::error::{Code, Result};
use crate::gallery::{Access, Compared, FalseMatchRate};
use crate::http::App;
use crate::http::extract::Query;
use crate::http::upload::{Inputs, Upload};
use crate::pipeline::{FaceChoice, Input, Kind, Pipeline};
use crate::vision::Rect;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct DetectQuery {
    /// Which faces of a photo: `all` (the default), `only`, `largest`, `central`, or an index, largest first.
    #[param(value_type = Option<String>)]
    face: Option<FaceChoice>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Detections {
    /// Largest first.
    faces: Vec<DetectedFace>,
}

#[derive(Serialize, ToSchema)]
struct DetectedFace {
    /// Which image it came from, counted from 0, if several were sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<usize>,
    #[serde(rename = "box")]
    rect: Rect,
    /// The eyes, the nose and the corners of the mouth, as x and y.
    #[schema(value_type = Vec<Vec<i32>>)]
    landmarks: [[i32; 2]; 5],
    /// The detector's, from 0 to 1.
    confidence: f32,
}

/// Find the faces in a photo
#[utoipa::path(
    post, path = "/v1/detect", tag = "Recognition", security(("key" = ["identify"])),
    params(DetectQuery), request_body = Inputs,
    responses((status = 200, description = "The faces, if any", body = Detections)),
)]
pub(super) async fn detect(
    service: App,
    Query(query): Query<DetectQuery>,
    Upload(inputs, _memory): Upload,
) -> Result<Json<Detections>> {
    let found = service
        .detect(inputs, query.face.unwrap_or(FaceChoice::All))
        .await?;
    let faces = numbered(found).map(|(input, face)| DetectedFace {
        input,
        rect: face.rect,
        landmarks: in_whole_pixels(face.landmarks),
        confidence: face.confidence,
    });
    Ok(Json(Detections {
        faces: faces.collect(),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct CompareQuery {
    /// Which face of each photo: `only` (the default), `largest`, `central`, or an index, largest first.
    #[param(value_type = Option<String>)]
    face: Option<FaceChoice>,
    /// The share of pairs of different people that may match, 0.003 by default.
    #[param(value_type = Option<f64>, minimum = 1e-9, maximum = 0.5)]
    false_match_rate: Option<FalseMatchRate>,
    /// `photo` for images and `vector` for vectors, by default.
    pipeline: Option<Kind>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Comparison {
    /// Whether the score reaches the threshold.
    r#match: bool,
    score: f32,
    threshold: f32,
    /// The two faces that were compared.
    faces: Vec<Place>,
}

/// Do two photos show one person?
///
/// Send them as two multipart files, or as `images`.
#[utoipa::path(
    post, path = "/v1/compare", tag = "Recognition", security(("key" = ["identify"])),
    params(CompareQuery), request_body = Inputs,
    responses((status = 200, description = "The verdict", body = Comparison)),
)]
pub(super) async fn compare(
    service: App,
    Extension(access): Extension<Access>,
    Query(query): Query<CompareQuery>,
    Upload(inputs, _memory): Upload,
) -> Result<Json<Comparison>> {
    let pair = <[Input; 2]>::try_from(inputs).map_err(|inputs| {
        let sent = inputs.len();
        Code::InvalidRequest.because(format!(
            "send two images, not {sent}, as multipart files or as JSON `images`"
        ))
    })?;
    let usual = if matches!(pair[0], Input::Vector(_)) {
        Kind::Vector
    } else {
        Kind::Photo
    };
    let pipeline = Pipeline::new(query.pipeline.unwrap_or(usual), None);
    let choice = query.face.unwrap_or(FaceChoice::Only);
    let Compared { faces, comparison } = service
        .compare(&access, pipeline, pair, choice, query.false_match_rate)
        .await?;
    Ok(Json(Comparison {
        r#match: comparison.score >= comparison.threshold,
        score: comparison.score,
        threshold: comparison.threshold,
        faces: faces.iter().map(Place::from).collect(),
    }))
}
