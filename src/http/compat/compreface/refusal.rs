//! Errors as CompreFace numbers them.

use std::fmt::Display;

use axum::Extension;
use axum::http::StatusCode;
use axum::http::response::Parts;
use axum::response::ErrorResponse;
use serde_json::{Value, json};

use crate::error::{Code, Error};

#[derive(Clone, Copy)]
pub enum Number {
    Other = 0,
    MissingField = 5,
    UnknownKey = 10,
    MissingKey = 20,
    InvalidBase64 = 21,
    InvalidArgument = 26,
    NoFace = 28,
    SeveralFaces = 31,
    MissingParameter = 33,
    MissingPart = 34,
    WrongEmbeddings = 37,
    ServerFailed = 41,
    UnknownSubject = 42,
    SubjectExists = 43,
    UnknownExample = 44,
}

impl Number {
    /// A refusal for which our own codes make no distinction.
    pub fn because(self, detail: impl Display) -> ErrorResponse {
        (Extension(self), Code::InvalidRequest.because(detail)).into()
    }
}

/// Faults of the server and its limits keep their status, so that `Retry-After` still applies.
pub fn refusal(error: Error, response: &mut Parts) -> Value {
    use Code::*;
    let (invalid, missing, ours) = (
        StatusCode::BAD_REQUEST,
        StatusCode::NOT_FOUND,
        response.status,
    );
    let (status, number) = match error.code {
        Unauthorized | Forbidden => (missing, Number::UnknownKey),
        InvalidName | InvalidQuery => (invalid, Number::InvalidArgument),
        NoFace | BlankImage | FaceTooSmall | FaceTooBlurred | UndecodableImage
        | UnsupportedFormat => (invalid, Number::NoFace),
        SeveralFaces => (invalid, Number::SeveralFaces),
        InvalidVector => (invalid, Number::WrongEmbeddings),
        GalleryNotFound | SubjectNotFound => (missing, Number::UnknownSubject),
        SubjectExists => (invalid, Number::SubjectExists),
        FaceNotFound => (missing, Number::UnknownExample),
        MethodNotAllowed => (missing, Number::Other),
        _ if ours.is_server_error() => (ours, Number::ServerFailed),
        _ => (ours, response.extensions.remove().unwrap_or(Number::Other)),
    };
    response.status = status;
    let message = match error.code {
        NoFace => "No face is found in the given image",
        GalleryNotFound | SubjectNotFound => "there is no subject of that name",
        _ => &error.detail,
    };
    json!({"message": message, "code": number as u8})
}
