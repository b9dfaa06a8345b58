//! The same calls with embeddings, as the `calculator` plugin gives them, in place of photos.

use axum::Json;
use axum::response::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Caller;
use super::recognition::{against_example, predictions, ranking};
use super::refusal::Number;
use super::request::Options;
use crate::error::Code;
use crate::gallery::{IdentifyOptions, Recognised, Reservation};
use crate::http::compat::similarity;
use crate::http::extract::{Path, parse_json};
use crate::http::upload::{Content, Payload};
use crate::pipeline::{FaceChoice, Input, Pipeline, Sighting};

#[derive(Deserialize)]
struct Body {
    source: Option<Vec<f32>>,
    #[serde(alias = "targets")]
    embeddings: Option<Vec<Vec<f32>>>,
}

struct Vectors {
    source: Option<Input>,
    /// At least one.
    probes: Vec<Input>,
    _memory: Reservation,
}

/// `field` is what this call names its list.
async fn read(payload: Payload, field: &str) -> Result<Vectors> {
    let parse = |content: Content<'_>| match content {
        Content::Json(text) => parse_json::<Body>(text),
        _ => Err(Code::InvalidRequest.because("the body must be a JSON object")),
    };
    let (body, _memory) = payload.parse(parse).await?;
    match body.embeddings {
        None => Err(Number::MissingField.because(format!("the JSON has no `{field}`"))),
        Some(list) if list.is_empty() => {
            Err(Number::WrongEmbeddings.because(format!("`{field}` is empty")))
        }
        Some(list) => Ok(Vectors {
            source: body.source.map(Input::Vector),
            probes: list.into_iter().map(Input::Vector).collect(),
            _memory,
        }),
    }
}

async fn search(
    caller: &Caller,
    payload: Payload,
    options: IdentifyOptions,
) -> Result<Vec<Recognised>> {
    let Vectors {
        probes, _memory, ..
    } = read(payload, "embeddings").await?;
    let options = IdentifyOptions {
        as_features: true,
        ..options
    };
    let faces = caller.identify(probes, options).await?;
    Ok(faces.into_iter().flatten().collect())
}

pub async fn recognize(caller: Caller, options: Options, payload: Payload) -> Result<Json<Value>> {
    let options = ranking(&options)?;
    let faces = search(&caller, payload, options).await?;
    let show = |face: &Recognised| json!({"embedding": face.sighting.features, "similarities": predictions(face)});
    Ok(Json(
        json!({"result": Vec::from_iter(faces.iter().map(show))}),
    ))
}

pub async fn verify_example(
    caller: Caller,
    Path(id): Path<Uuid>,
    payload: Payload,
) -> Result<Json<Value>> {
    let options = against_example(&caller, id).await?;
    let faces = search(&caller, payload, options).await?;
    Ok(best_first(
        faces
            .iter()
            .map(|face| (&face.sighting, similarity::of_face(face))),
    ))
}

pub async fn verify(caller: Caller, payload: Payload) -> Result<Json<Value>> {
    let Vectors {
        source,
        probes,
        _memory,
    } = read(payload, "targets").await?;
    let source = source.ok_or_else(|| Number::MissingField.because("the JSON has no `source`"))?;
    let vectors = [source].into_iter().chain(probes).collect();
    let checked = caller
        .service
        .sight(Pipeline::Vector, vectors, FaceChoice::All);
    let mut targets = checked.await?.concat();
    let source = targets.remove(0);
    // Vectors of another length are not ours, so nothing is known of how their strangers score.
    let pipeline = match Pipeline::Photo.dimensions() == Some(source.features.len()) {
        true => Pipeline::Photo,
        false => Pipeline::Vector,
    };
    let comparisons = caller.service.compare_each(pipeline, &source, &targets)?;
    Ok(best_first(
        targets
            .iter()
            .zip(comparisons.into_iter().map(similarity::of_pair)),
    ))
}

fn best_first<'a>(verdicts: impl Iterator<Item = (&'a Sighting, f32)>) -> Json<Value> {
    let mut verdicts: Vec<_> = verdicts.collect();
    verdicts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let show = |(face, similarity): (&Sighting, f32)| json!({"embedding": face.features, "similarity": similarity});
    Json(json!({"result": Vec::from_iter(verdicts.into_iter().map(show))}))
}
