//! The parts of a request, with refusals in our own format.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header;
use axum::http::request::Parts;
use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::{Stream, TryStreamExt};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tower_http::timeout::{TimeoutBody, TimeoutError};

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::gallery::{Reservation, Service, without_bom};

/// Settings and metadata are small, so they are parsed where they arrive.
const SETTINGS_SIZE: ByteSize = ByteSize::kib(256);

pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|fault| Code::InvalidName.because(fault.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|fault| Code::InvalidQuery.because(fault.body_text()))
    }
}

/// A small JSON object, whatever its content type says. No body at all counts as `{}`.
pub struct Object<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<Service>> for Object<T> {
    type Rejection = Error;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self> {
        let limit =
            (SETTINGS_SIZE + service.config.max_metadata_size).min(service.config.max_request_size);
        let (body, _memory) = receive(request, service, limit).await?;
        match without_bom(&body)?.trim_ascii() {
            [] => parse_json(b"{}").map(Self),
            text @ [b'{', ..] => parse_json(text).map(Self),
            _ => Err(Code::InvalidRequest.because("the body must be a JSON object")),
        }
    }
}

pub fn parse_json<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T> {
    serde_json::from_slice(text).map_err(|fault| {
        // Tracking the path slows parsing, so it is done only to explain a failure.
        let again = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(text),
        );
        let fault = again
            .err()
            .map_or_else(|| fault.to_string(), |fault| fault.to_string());
        Code::InvalidRequest.because(format!("the JSON is not valid here: {fault}"))
    })
}

/// Marks a request whose caller is unknown until its body has been read.
#[derive(Clone)]
pub struct KeyInBody;

/// The whole body, and its share of the memory budget.
pub async fn receive(
    request: Request,
    service: &Service,
    limit: ByteSize,
) -> Result<(Bytes, Reservation)> {
    let config = &service.config;
    let check_size = |size: usize| match size as u64 > limit.0 {
        true if limit < config.max_request_size => Err(Code::RequestTooLarge.because(format!(
            "the body is over the limit of {limit} for settings and metadata"
        ))),
        true => Err(Code::RequestTooLarge.because(format!(
            "the request is over the limit of {limit} (max_request_size)"
        ))),
        false => Ok(()),
    };
    let declared = request.headers().get(header::CONTENT_LENGTH);
    let declared = declared
        .and_then(|length| length.to_str().ok()?.parse().ok())
        .unwrap_or(0);
    check_size(declared)?;

    let reserve = match service.is_closed() && request.extensions().get::<KeyInBody>().is_some() {
        true => Reservation::receive_from_anyone,
        false => Reservation::receive,
    };

    // Reserved as it arrives, so that a promise to send much costs others nothing.
    let read = async {
        let (mut body, mut memory) = (Vec::new(), service.body_reservation());
        let mut chunks = stream(request.into_body(), config);
        while let Some(chunk) = chunks.try_next().await? {
            check_size(body.len() + chunk.len())?;
            reserve(&mut memory, chunk.len())?;
            body.reserve_exact(declared.saturating_sub(body.len()));
            body.extend_from_slice(&chunk);
        }
        Ok((body.into(), memory))
    };
    tokio::time::timeout(config.upload_timeout, read)
        .await
        .map_err(|_| {
            let allowed = config.upload_timeout;
            Code::RequestTimeout.because(format!(
                "the upload took longer than {allowed:?} (upload_timeout)"
            ))
        })?
}

/// The body as it arrives.
pub fn stream(
    body: Body,
    config: &Config,
) -> impl Stream<Item = Result<Bytes>> + Unpin + Send + use<> {
    let allowed = config.stall_timeout;
    let chunks = Box::pin(TimeoutBody::new(allowed, body).into_data_stream());
    chunks.map_err(move |fault| match fault.is::<TimeoutError>() {
        true => Code::RequestTimeout.because(format!(
            "the upload stalled for {allowed:?} (stall_timeout)"
        )),
        false => Code::InvalidRequest.because(format!("the upload broke off: {fault}")),
    })
}
