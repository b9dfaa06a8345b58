//! Why a call was refused: a stable code for programs, and a detail for people.

use std::fmt::Display;

use serde::Serialize;
use utoipa::ToSchema;

use crate::vision::Rect;
use crate::{evaluation, pipeline, store};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    pub code: Code,
    pub detail: String,
    /// The faces to choose from, with [`Code::SeveralFaces`].
    pub boxes: Vec<Rect>,
}

/// What went wrong. Codes are stable; the wording of `detail` is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    InvalidQuery,
    InvalidName,
    InvalidSettings,
    InvalidImport,
    Unauthorized,
    Forbidden,
    ForeignRequest,
    NotFound,
    GalleryNotFound,
    SubjectNotFound,
    FaceNotFound,
    KeyNotFound,
    MethodNotAllowed,
    RequestTimeout,
    PipelineConflict,
    DuplicateFace,
    SubjectExists,
    GalleryNotEmpty,
    RevisionAhead,
    RequestTooLarge,
    ImageTooLarge,
    UnsupportedFormat,
    LimitExceeded,
    UndecodableImage,
    BlankImage,
    NoFace,
    SeveralFaces,
    FaceTooSmall,
    FaceTooBlurred,
    WrongInput,
    InvalidVector,
    CannotEvaluate,
    Internal,
    TrainingFailed,
    Overloaded,
    ModelsUnavailable,
    GalleryUnavailable,
    DatabaseUnavailable,
    DiskFull,
    MemoryFull,
}

impl Code {
    pub fn because(self, detail: impl Display) -> Error {
        Error {
            code: self,
            detail: detail.to_string(),
            boxes: Vec::new(),
        }
    }
}

impl Error {
    /// Says where in a larger request the fault lies.
    pub fn at(mut self, place: impl Display) -> Self {
        self.detail = format!("{place}: {}", self.detail);
        self
    }

    /// Logs the cause, which is the operator's business and not the caller's.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::Internal.because("the server failed; its log has the cause")
    }
}

impl From<pipeline::Error> for Error {
    fn from(error: pipeline::Error) -> Self {
        use pipeline::Error::*;
        let code = match &error {
            UnsupportedFormat { .. } => Code::UnsupportedFormat,
            Undecodable { .. } => Code::UndecodableImage,
            TooManyPixels { .. } | TooLong { .. } => Code::ImageTooLarge,
            TooManyFaces { .. } | VectorTooLong { .. } => Code::LimitExceeded,
            Blank => Code::BlankImage,
            NoFace | NoSuchFace { .. } => Code::NoFace,
            SeveralFaces { boxes } => {
                let boxes = boxes.clone();
                return Self {
                    boxes,
                    ..Code::SeveralFaces.because(error)
                };
            }
            FaceTooSmall { .. } => Code::FaceTooSmall,
            FaceTooBlurred => Code::FaceTooBlurred,
            WrongInput { .. } => Code::WrongInput,
            InvalidVector { .. } => Code::InvalidVector,
            Inference { .. } => return Self::internal(error),
        };
        code.because(error)
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Full => Code::DiskFull.because(
                "the database's disk is full, so nothing was written; free some space and retry",
            ),
            store::Error::Unreachable(cause) => {
                tracing::warn!(%cause, "the database is unreachable");
                Code::DatabaseUnavailable.because("the database is unreachable; retry shortly")
            }
            store::Error::Other(cause) => Self::internal(cause),
        }
    }
}

impl From<evaluation::Error> for Error {
    fn from(error: evaluation::Error) -> Self {
        use evaluation::Error::*;
        let code = match error {
            InvalidOptions(_) => Code::InvalidRequest,
            NoFaces | Cancelled => Code::CannotEvaluate,
            Training(_) => Code::TrainingFailed,
        };
        code.because(error)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
