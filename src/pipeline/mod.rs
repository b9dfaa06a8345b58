//! The four pipelines: what each takes from `vision`, its version, and its default recipe.

mod choice;
mod extractor;
mod recipe;

use std::sync::LazyLock;

use image::GrayImage;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    choice::{FaceChoice, InvalidFaceChoice},
    extractor::{Enrolment, Extractor, Input, Limits, Sighting},
};
pub use crate::vision::Error;
use crate::vision::{EMBEDDING_VALUES, gabor};

/// What a gallery takes as input.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schema(as = Pipeline)]
pub enum Kind {
    /// Any photo: faces are detected, aligned and embedded.
    #[default]
    Photo,
    /// An image that is already just a face, described by Gabor features.
    Crop,
    /// An image that is already just a face, described by its grey pixels.
    Pixels,
    /// The caller's own embeddings.
    Vector,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pipeline {
    Photo,
    Crop,
    Pixels { size: [u32; 2] },
    Vector,
}

impl Pipeline {
    /// `size` is `[width, height]`, and matters to `pixels` alone.
    pub fn new(kind: Kind, size: Option<[u32; 2]>) -> Self {
        match kind {
            Kind::Photo => Self::Photo,
            Kind::Crop => Self::Crop,
            Kind::Pixels => Self::Pixels {
                size: size.unwrap_or([32, 32]),
            },
            Kind::Vector => Self::Vector,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Photo => Kind::Photo,
            Self::Crop => Kind::Crop,
            Self::Pixels { .. } => Kind::Pixels,
            Self::Vector => Kind::Vector,
        }
    }

    pub fn size(self) -> Option<[u32; 2]> {
        match self {
            Self::Pixels { size } => Some(size),
            _ => None,
        }
    }

    /// How many values its features have; a `vector` gallery's first face decides.
    pub fn dimensions(self) -> Option<usize> {
        static GABOR: LazyLock<usize> =
            LazyLock::new(|| gabor::features(&GrayImage::new(1, 1)).len());
        match self {
            Self::Photo => Some(EMBEDDING_VALUES),
            Self::Crop => Some(*GABOR),
            Self::Pixels {
                size: [width, height],
            } => Some(width as usize * height as usize),
            Self::Vector => None,
        }
    }

    /// Raise a pipeline's version whenever its features change: stored faces are then computed
    /// again from their crops.
    pub fn version(self) -> i64 {
        match self {
            Self::Photo | Self::Crop | Self::Pixels { .. } | Self::Vector => 1,
        }
    }
}
