//! The ranking methods, in two families.
//!
//! `lrc`, `ldrc` and `lcdrc` regress the probe on one subject at a time, so a new subject changes
//! nothing for the others. `ktsrc`, `tptsr`, `crc` and `src` regress it on everyone's faces at
//! once, through a [`Dictionary`] that any change makes stale.

mod crc;
mod dictionary;
mod ktsrc;
mod lcdrc;
mod ldrc;
pub mod lrc;
pub mod nn;
mod projection;
mod regression;
pub mod sample;
mod src;
mod tptsr;

use serde::{Deserialize, Serialize};

pub use dictionary::Dictionary;
pub use projection::Projection;

use super::subject::Subject;
use super::{Recipe, TrainError};

/// How subjects are ranked.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
    strum::EnumIter,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    /// Linear collaborative discriminant regression classification
    #[default]
    Lcdrc,
    /// Kernel two-stage sparse representation classification
    Ktsrc,
    /// Linear regression classification
    Lrc,
    /// Linear discriminant regression classification
    Ldrc,
    /// Two-phase test sample sparse representation
    Tptsr,
    /// Collaborative representation classification
    Crc,
    /// Sparse representation classification
    Src,
    /// Nearest neighbour
    Nn,
}

impl Method {
    pub(super) fn uses_dictionary(self) -> bool {
        matches!(self, Self::Ktsrc | Self::Tptsr | Self::Crc | Self::Src)
    }

    /// The ridge of a method that regresses on one subject at a time.
    pub(super) fn ridge(self, recipe: &Recipe) -> Option<f64> {
        match self {
            Self::Lcdrc => Some(recipe.params.lcdrc.ridge),
            Self::Ldrc => Some(recipe.params.ldrc.ridge),
            Self::Lrc => Some(recipe.params.lrc.ridge),
            _ => None,
        }
    }

    pub(super) fn learns_projection(self) -> bool {
        matches!(self, Self::Lcdrc | Self::Ldrc)
    }

    pub(super) fn projection(
        self,
        recipe: &Recipe,
        subjects: &[&Subject],
    ) -> Result<Projection, TrainError> {
        match self {
            Self::Lcdrc => lcdrc::projection(recipe, subjects),
            Self::Ldrc => ldrc::projection(recipe, subjects),
            _ => Ok(Projection::IDENTITY),
        }
    }
}
