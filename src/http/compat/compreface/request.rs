//! Options, images and ids, as CompreFace's clients really send them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::ErrorResponse;
use bytes::Bytes;
use serde::Deserialize;
use uuid::Uuid;

use super::refusal::Number;
use crate::error::{Code, Error, Result};
use crate::gallery::{FaceId, Name, Reservation, Service, decode_base64};
use crate::http::extract::parse_json;
use crate::http::upload::{Content, Payload};
use crate::pipeline::Input;

const OPTIONS: [&str; 5] = [
    "det_prob_threshold",
    "face_plugins",
    "limit",
    "prediction_count",
    "status",
];

/// An example's id is this UUID with our face's id in its last bits.
const ID_BASE: u128 = 0x00000000_0000_4000_8000_000000000000;

/// Unknown ones are ignored, as CompreFace does.
pub struct Options(HashMap<String, String>);

impl<S: Sync> FromRequestParts<S> for Options {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(&parts.uri))
    }
}

impl Options {
    fn of(uri: &Uri) -> Self {
        // The JavaScript SDK joins options with `?`, which would make them part of a name.
        let repair =
            |query: String, name| query.replace(&format!("?{name}="), &format!("&{name}="));
        let query = uri.query().unwrap_or_default().to_owned();
        let query = OPTIONS.into_iter().fold(query, repair);
        Self(serde_urlencoded::from_str(&query).unwrap_or_default())
    }

    /// The Python SDK capitalises its booleans.
    fn get<T: FromStr + PartialOrd>(
        &self,
        name: &str,
        range: RangeInclusive<T>,
        expected: &str,
    ) -> Result<Option<T>> {
        let text = self.0.get(name).filter(|text| !text.is_empty());
        let parse = |text: &String| {
            let value = text.to_lowercase().parse().ok();
            (value.filter(|value| range.contains(value)))
                .ok_or_else(|| Code::InvalidQuery.because(format!("{name} must be {expected}")))
        };
        text.map(parse).transpose()
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.get(name, false..=true, "true or false")
    }

    pub fn count(&self, name: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let expected = format!("from {} to {}", range.start(), range.end());
        self.get(name, range, &expected)
    }

    pub fn det_prob_threshold(&self) -> Result<Option<f32>> {
        self.get("det_prob_threshold", 0.0..=1.0, "from 0 to 1")
    }

    pub fn has_plugin(&self, plugin: &str) -> bool {
        let plugins = self.0.get("face_plugins");
        plugins.is_some_and(|list| list.split(',').any(|name| name.trim() == plugin))
    }

    pub fn subject(&self) -> Result<Option<Name>> {
        let name = self.0.get("subject").filter(|name| !name.is_empty());
        name.map(|name| name.parse()).transpose()
    }

    pub fn required_subject(&self) -> Result<Name, ErrorResponse> {
        match self.0.get("subject") {
            Some(name) => Ok(name.parse()?),
            None => Err(Number::MissingParameter.because("the query must name a `subject`")),
        }
    }
}

/// A call with images, in a multipart form or in JSON.
pub struct Upload {
    pub options: Options,
    pub started: Instant,
    images: Images,
    _memory: Reservation,
}

enum Images {
    Parts(Vec<(String, Bytes)>),
    Base64(Vec<(&'static str, Result<Bytes>)>),
}

#[derive(Deserialize)]
struct Encoded {
    file: Option<String>,
    source_image: Option<String>,
    target_image: Option<String>,
}

impl FromRequest<Arc<Service>> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self> {
        let (started, mut options) = (Instant::now(), Options::of(request.uri()));
        let payload = Payload::from_request(request, service).await?;
        let ((images, fields), _memory) = payload.parse(contents).await?;
        options.0.extend(fields);
        Ok(Self {
            options,
            started,
            images,
            _memory,
        })
    }
}

/// The images, and the form's other fields, which count as options.
fn contents(content: Content<'_>) -> Result<(Images, Vec<(String, String)>)> {
    let encoded: Encoded = match content {
        Content::Form(form) => return Ok((Images::Parts(form.files), form.fields)),
        Content::Raw(_) => return Ok((Images::Parts(Vec::new()), Vec::new())),
        Content::Json(text) => parse_json(text)?,
    };
    let fields = [
        ("file", encoded.file),
        ("source_image", encoded.source_image),
        ("target_image", encoded.target_image),
    ];
    let decode = |(name, text): (_, Option<String>)| Some((name, decode_base64(&text?)));
    let images = fields.into_iter().filter_map(decode).collect();
    Ok((Images::Base64(images), Vec::new()))
}

impl Upload {
    pub fn image(&self, name: &str) -> Result<Input, ErrorResponse> {
        match &self.images {
            Images::Parts(parts) => {
                match parts.iter().find(|part| part.0 == name) {
                    Some((_, file)) => Ok(Input::Image(file.clone())),
                    None => Err(Number::MissingPart
                        .because(format!("send a multipart file called `{name}`"))),
                }
            }
            Images::Base64(fields) => match fields.iter().find(|field| field.0 == name) {
                Some((_, Ok(file))) => Ok(Input::Image(file.clone())),
                Some((_, Err(error))) => Err(Number::InvalidBase64.because(error)),
                None => Err(Number::MissingField.because(format!("the JSON has no `{name}`"))),
            },
        }
    }
}

pub fn image_id(face: FaceId) -> Uuid {
    Uuid::from_u128(ID_BASE + face.0 as u128)
}

/// None for a UUID that is not one of ours.
pub fn face_id(image: Uuid) -> Option<FaceId> {
    let id = image.as_u128().checked_sub(ID_BASE)?;
    id.try_into().ok().map(FaceId)
}

pub fn no_such_example() -> Error {
    Code::FaceNotFound.because("there is no example with that image_id")
}
