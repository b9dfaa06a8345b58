//! Errors as RFC 9457 problems.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Code, Error};
use crate::vision::Rect;

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a call was refused, as in RFC 9457.
#[derive(Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`; `code` tells problems apart.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    code: Code,
    /// What went wrong, and what to do about it.
    detail: String,
    /// With `several_faces`, the faces to choose from, largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    boxes: Vec<Rect>,
}

pub fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        InvalidRequest | InvalidQuery | InvalidName | InvalidSettings | InvalidImport => {
            StatusCode::BAD_REQUEST
        }
        Unauthorized => StatusCode::UNAUTHORIZED,
        Forbidden | ForeignRequest => StatusCode::FORBIDDEN,
        NotFound | GalleryNotFound | SubjectNotFound | FaceNotFound | KeyNotFound => {
            StatusCode::NOT_FOUND
        }
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        PipelineConflict | DuplicateFace | SubjectExists | GalleryNotEmpty | RevisionAhead => {
            StatusCode::CONFLICT
        }
        RequestTooLarge | ImageTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        UnsupportedFormat => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        LimitExceeded | UndecodableImage | BlankImage | NoFace | SeveralFaces | FaceTooSmall
        | FaceTooBlurred | WrongInput | InvalidVector | CannotEvaluate => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        Internal | TrainingFailed => StatusCode::INTERNAL_SERVER_ERROR,
        Overloaded | ModelsUnavailable | GalleryUnavailable | DatabaseUnavailable => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        DiskFull | MemoryFull => StatusCode::INSUFFICIENT_STORAGE,
    }
}

/// The error itself travels along, for the log and for other products' protocols.
pub fn response(error: Error) -> Response {
    let Error {
        code,
        detail,
        boxes,
    } = error.clone();
    let status = status(code);
    let problem = Problem {
        r#type: "about:blank",
        title: status.canonical_reason().unwrap_or_default(),
        status: status.as_u16(),
        code,
        detail,
        boxes,
    };
    let mut response =
        (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response();
    let advice = match status {
        StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        _ => None,
    };
    response
        .headers_mut()
        .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response.extensions_mut().insert(error);
    response
}

pub fn method_not_allowed() -> Error {
    Code::MethodNotAllowed
        .because("this path does not take that method; the Allow header lists those it does")
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        response(self)
    }
}
