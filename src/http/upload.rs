//! Images and vectors, however they are sent. The bytes decide what a body is, never its label.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::header;
use bytes::Bytes;
use futures_util::{FutureExt, stream};
use serde::Deserialize;
use utoipa::ToSchema;

use super::extract::{parse_json, receive};
use crate::error::{Code, Error, Result};
use crate::gallery::{Reservation, Service, decode_base64, without_bom};
use crate::pipeline::Input;

/// Up to this size, parsing costs less than handing it to a worker.
const PARSE_IN_PLACE: usize = 48 << 10;

/// Far more than any call takes; it only keeps a body of empty parts cheap.
const MAX_PARTS: usize = 4096;

/// A body that has arrived, and is yet to be understood.
pub struct Payload {
    body: Bytes,
    content_type: String,
    service: Arc<Service>,
    memory: Reservation,
}

pub enum Content<'a> {
    Json(&'a [u8]),
    Form(Form),
    Raw(Bytes),
}

/// The parts of a multipart body, with their names.
#[derive(Default)]
pub struct Form {
    pub files: Vec<(String, Bytes)>,
    pub fields: Vec<(String, String)>,
}

impl FromRequest<Arc<Service>> for Payload {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self> {
        let content_type = request
            .headers()
            .get(header::CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default().to_owned();
        let (body, memory) = receive(request, service, service.config.max_request_size).await?;
        Ok(Self {
            body,
            content_type,
            service: service.clone(),
            memory,
        })
    }
}

impl Payload {
    /// Keep the reservation for as long as what `interpret` made.
    pub async fn parse<T: Send + 'static>(
        self,
        interpret: impl FnOnce(Content<'_>) -> Result<T> + Send + 'static,
    ) -> Result<(T, Reservation)> {
        let Self {
            body,
            content_type,
            service,
            memory,
        } = self;
        let boundary = boundary(&content_type, &body);
        let is_json = without_bom(&body)?.trim_ascii_start().starts_with(b"{");
        if boundary.is_none() && !is_json {
            return Ok((interpret(Content::Raw(body))?, memory));
        }
        let (in_place, budget) = (body.len() <= PARSE_IN_PLACE, service.clone());
        let parse = move || {
            let _copies = budget.reserve_to_decode(2 * body.len())?;
            let parsed = match boundary {
                Some(boundary) => interpret(Content::Form(Form::parse(body, boundary)?)),
                None => interpret(Content::Json(without_bom(&body)?)),
            };
            Ok((parsed?, memory))
        };
        if in_place {
            parse()
        } else {
            service.compute(parse).await
        }
    }
}

/// A multipart body starts with its boundary. The content type matters only if a preamble comes first.
fn boundary(content_type: &str, body: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&body[..body.len().min(1024)]);
    let declared = multer::parse_boundary(content_type).ok();
    let opening = || Some(start.strip_prefix("--")?.split_once("\r\n")?.0.to_owned());
    declared
        .filter(|boundary| start.contains(&format!("--{boundary}")))
        .or_else(opening)
}

impl Form {
    fn parse(body: Bytes, boundary: String) -> Result<Self> {
        let invalid = |fault| {
            Code::InvalidRequest.because(format!("the multipart body is not valid: {fault}"))
        };
        let read = async {
            let mut parts =
                multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
            let mut form = Self::default();
            while let Some(part) = parts.next_field().await.map_err(invalid)? {
                if part.index() >= MAX_PARTS {
                    return Err(Code::LimitExceeded
                        .because(format!("the body has more than {MAX_PARTS} parts")));
                }
                let (name, is_file) = (
                    part.name().unwrap_or_default().to_owned(),
                    part.file_name().is_some(),
                );
                let bytes = part.bytes().await.map_err(invalid)?;
                // Some clients give a file no name.
                match str::from_utf8(&bytes) {
                    Ok(text) if !is_file => form.fields.push((name, text.into())),
                    _ => form.files.push((name, bytes)),
                }
            }
            Ok(form)
        };
        // The whole body is here, so nothing can be pending but a part that never ends.
        read.now_or_never()
            .unwrap_or_else(|| Err(invalid(multer::Error::IncompleteStream)))
    }
}

/// One image or vector, or several.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Inputs {
    /// The file in base64, with or without a `data:` prefix.
    image: Option<String>,
    images: Option<Vec<String>>,
    vector: Option<Vec<f32>>,
    vectors: Option<Vec<Vec<f32>>>,
}

/// A call's inputs, of which there is at least one, and the memory that they take.
pub struct Upload(pub Vec<Input>, pub Reservation);

impl FromRequest<Arc<Service>> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self> {
        let (inputs, memory) = Payload::from_request(request, service)
            .await?
            .parse(inputs)
            .await?;
        if inputs.is_empty() {
            return Err(Code::InvalidRequest.because(
                "no image or vector was sent; send a file as the body or as a multipart part, \
                 or JSON with `image` or `vector`",
            ));
        }
        Ok(Self(inputs, memory))
    }
}

fn inputs(content: Content<'_>) -> Result<Vec<Input>> {
    match content {
        Content::Raw(body) => Ok(Vec::from_iter((!body.is_empty()).then_some(Input::Image(body)))),
        Content::Form(Form { files, fields }) => match fields.first() {
            Some((name, _)) => Err(Code::InvalidRequest.because(format!(
                "the form field `{name}` is text, not a file; options go in the query, and curl needs `@` before a file's name"
            ))),
            None => Ok(files.into_iter().map(|(_, bytes)| Input::Image(bytes)).collect()),
        },
        Content::Json(text) => {
            let Inputs { image, images, vector, vectors } = parse_json(text)?;
            let images = image.into_iter().chain(images.into_iter().flatten());
            let vectors = vector.into_iter().chain(vectors.into_iter().flatten());
            let images = images.map(|text| decode_base64(&text).map(Input::Image));
            images.chain(vectors.map(|values| Ok(Input::Vector(values)))).collect()
        }
    }
}
