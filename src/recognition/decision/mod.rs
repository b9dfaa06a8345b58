//! Whether to name a face: one score for every method, and the threshold that it must reach.

mod calibration;
mod tail;
mod whitening;

pub use calibration::Calibration;
pub use tail::Tail;
pub use whitening::{Template, WhitenedProbe, Whitening};

use super::subject::unit;
use super::{Recipe, simd};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoreSettings {
    /// Ridge of the regressions that give the within-class errors.
    pub ridge: f64,
    /// How far their scatter is pulled towards a sphere before whitening by it.
    pub shrinkage: f64,
}

impl Default for ScoreSettings {
    fn default() -> Self {
        Self {
            ridge: 1.0,
            shrinkage: 1.0,
        }
    }
}

/// How strangers score on public data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// Before anything is fitted on the gallery.
    pub plain: Tail,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub score: f32,
    pub threshold: f32,
}

/// Whether two faces show one person, with no gallery to learn from.
pub fn compare(recipe: &Recipe, a: &[f32], b: &[f32], false_match_rate: f64) -> Comparison {
    let (a, b): (Vec<_>, Vec<_>) = (unit(a).collect(), unit(b).collect());
    Comparison {
        score: simd::dot(&a, &b).clamp(-1.0, 1.0),
        threshold: Calibration::default().threshold(recipe, false_match_rate, 1),
    }
}
