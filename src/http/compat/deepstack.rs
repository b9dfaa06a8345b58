//! DeepStack's face calls, which CodeProject.AI shares. Each is a form that holds its key.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{FromRequest, Request};
use axum::http::response::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Corners, authorise, similarity};
use crate::error::{Code, Error, Result};
use crate::gallery::{Collection, IdentifyOptions, Name, Reservation, Role, Service};
use crate::http::extract::KeyInBody;
use crate::http::upload::{Content, Form, Payload};
use crate::pipeline::{FaceChoice, Input, Pipeline};

pub const PREFIX: &str = "/v1/vision";

const STRANGER: &str = "unknown";

/// A form without files holds a key and a name.
const MAX_URLENCODED_BYTES: usize = 8 << 10;

pub fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/face", post(detect))
        .route("/face/recognize", post(recognize))
        .route("/face/match", post(compare))
        .route("/face/register", post(register))
        .route("/face/list", post(list))
        .route("/face/delete", post(delete))
}

pub fn refusal(error: Error, _: &mut Parts) -> Value {
    let advice = match error.code {
        Code::Unauthorized => "api_key must be one of this server's keys",
        _ => &error.detail,
    };
    json!({"success": false, "error": advice, "duration": 0})
}

#[derive(Serialize)]
struct Success<T> {
    success: bool,
    #[serde(flatten)]
    answer: T,
    duration: u128,
}

#[derive(Serialize)]
struct Prediction {
    confidence: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    userid: Option<Arc<str>>,
    #[serde(flatten)]
    corners: Option<Corners>,
}

async fn detect(call: Call) -> Result<Response> {
    let Collection { service, .. } = call.authorise(Role::Identify)?;
    let (images, least) = (call.images::<1>()?, call.min_confidence()?);
    let faces = service.detect(images.into(), FaceChoice::All).await?;
    let faces = faces
        .iter()
        .flatten()
        .filter(|face| face.confidence >= least);
    let predictions = faces.map(|face| Prediction {
        confidence: face.confidence,
        userid: None,
        corners: Some(face.rect.into()),
    });
    Ok(call.succeed(json!({"predictions": Vec::from_iter(predictions)})))
}

/// `min_confidence` can take a name away, and never gives one.
async fn recognize(call: Call) -> Result<Response> {
    let collection = call.authorise(Role::Identify)?;
    let (images, least) = (call.images::<1>()?, call.min_confidence()?);
    let faces = collection.identify(images.into(), IdentifyOptions::default());
    let predictions = faces.await?.into_iter().flatten().map(|face| {
        let confidence = similarity::of_face(&face);
        let subject = face.subject.filter(|_| confidence >= least);
        Prediction {
            confidence,
            userid: Some(subject.unwrap_or_else(|| STRANGER.into())),
            corners: face.sighting.rect.map(Corners::from),
        }
    });
    Ok(call.succeed(json!({"predictions": Vec::from_iter(predictions)})))
}

async fn compare(call: Call) -> Result<Response> {
    let Collection {
        service, access, ..
    } = call.authorise(Role::Identify)?;
    let pair = call.images()?;
    let compared = service.compare(&access, Pipeline::Photo, pair, FaceChoice::Largest, None);
    let similarity = similarity::of_pair(compared.await?.comparison);
    Ok(call.succeed(json!({"similarity": similarity})))
}

async fn register(call: Call) -> Result<Response> {
    let collection = call.authorise(Role::Enroll)?;
    if call.form.files.is_empty() {
        return Err(Code::InvalidRequest.because("send one or more images as multipart files"));
    }
    (collection.enrol(call.userid()?, call.files(), FaceChoice::Only)).await?;
    Ok(call.succeed(json!({"message": "face added"})))
}

async fn list(call: Call) -> Result<Response> {
    let names = call.authorise(Role::Enroll)?.names().await?;
    Ok(call.succeed(HashMap::from([("faces", names)])))
}

async fn delete(call: Call) -> Result<Response> {
    let collection = call.authorise(Role::Enroll)?;
    collection.erase_subject(call.userid()?).await?;
    Ok(call.succeed(json!({})))
}

struct Call {
    service: Arc<Service>,
    form: Form,
    started: Instant,
    _memory: Reservation,
}

impl FromRequest<Arc<Service>> for Call {
    type Rejection = Error;

    async fn from_request(mut request: Request, service: &Arc<Service>) -> Result<Self> {
        let started = Instant::now();
        request.extensions_mut().insert(KeyInBody);
        let payload = Payload::from_request(request, service).await?;
        let (form, _memory) = payload.parse(form).await?;
        Ok(Self {
            service: service.clone(),
            form,
            started,
            _memory,
        })
    }
}

fn form(content: Content<'_>) -> Result<Form> {
    match content {
        Content::Form(form) => Ok(form),
        Content::Raw(text) if text.len() <= MAX_URLENCODED_BYTES => Ok(Form {
            fields: serde_urlencoded::from_bytes(&text).unwrap_or_default(),
            files: Vec::new(),
        }),
        _ => Err(Code::InvalidRequest.because("send a form, with images as multipart files")),
    }
}

impl Call {
    fn field(&self, name: &str) -> Option<&str> {
        let field = self.form.fields.iter().find(|field| field.0 == name);
        field
            .map(|(_, text)| text.trim())
            .filter(|text| !text.is_empty())
    }

    fn authorise(&self, role: Role) -> Result<Collection> {
        authorise(&self.service, self.field("api_key"), role)
    }

    fn userid(&self) -> Result<Name> {
        let name = self.field("userid").unwrap_or_default().parse();
        name.map_err(|error: Error| error.at("userid"))
    }

    fn min_confidence(&self) -> Result<f32> {
        let least = self.field("min_confidence").unwrap_or("0").parse().ok();
        (least.filter(|least| (0.0..=1.0).contains(least)))
            .ok_or_else(|| Code::InvalidRequest.because("min_confidence must be from 0 to 1"))
    }

    fn files(&self) -> Vec<Input> {
        let files = self.form.files.iter();
        files.map(|(_, file)| Input::Image(file.clone())).collect()
    }

    fn images<const N: usize>(&self) -> Result<[Input; N]> {
        self.files().try_into().map_err(|files: Vec<_>| {
            let sent = files.len();
            Code::InvalidRequest
                .because(format!("this call takes {N} multipart file(s), not {sent}"))
        })
    }

    fn succeed(&self, answer: impl Serialize) -> Response {
        let success = Success {
            success: true,
            answer,
            duration: self.started.elapsed().as_millis(),
        };
        Json(success).into_response()
    }
}
