use super::{Rect, intake::ACCEPTED_FORMATS};

/// Why an input gave no features. Each message says what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not supported; send one of {ACCEPTED_FORMATS}")]
    UnsupportedFormat(String),
    #[error("the image is damaged or incomplete ({0}); send the whole file again")]
    Undecodable(String),
    #[error(
        "the image is {width}×{height} pixels, over the limit of {limit} megapixels; scale it down"
    )]
    TooManyPixels { width: u32, height: u32, limit: u32 },
    #[error(
        "the image is {width}×{height} pixels, over the limit of {limit} pixels a side; scale it down"
    )]
    TooLong { width: u32, height: u32, limit: u32 },
    #[error(
        "the photo shows {found} faces, over the limit of {limit} faces a photo; crop it, or choose one with `face`"
    )]
    TooManyFaces { found: usize, limit: usize },
    #[error("the image is blank; send one that shows a face")]
    Blank,
    #[error("no face was found in the photo; send one in which a face is clearly visible")]
    NoFace,
    #[error("the photo shows {} faces; crop it, or set `face` to `largest`, `central` or an index", boxes.len())]
    SeveralFaces { boxes: Vec<Rect> },
    #[error("there is no face {index}: {found} were found, counted from 0, largest first")]
    NoSuchFace { index: usize, found: usize },
    #[error(
        "the face is too small: {pixels} pixels across, and {minimum} are needed; send a closer or larger photo"
    )]
    FaceTooSmall { pixels: u32, minimum: u32 },
    #[error("the face is too blurred to be recognised later; send a sharper photo")]
    FaceTooBlurred,
    #[error("this pipeline takes {expected}; send that, or use a gallery with another pipeline")]
    WrongInput { expected: &'static str },
    #[error("the vector {0}; send finite values that are not all zero")]
    InvalidVector(&'static str),
    #[error("the vector has {values} values, over the limit of {limit} values a vector")]
    VectorTooLong { values: usize, limit: usize },
    #[error("the face networks failed: {0}")]
    Inference(String),
}

impl Error {
    pub(super) fn undecodable(cause: impl ToString) -> Self {
        Self::Undecodable(cause.to_string())
    }
}
