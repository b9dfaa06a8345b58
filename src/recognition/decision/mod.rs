//! Whether to name a face: one score for every method, and the threshold that it must reach.

mod calibration;
mod strangers;
mod tail;
mod template;
mod threshold;
mod whitening;

pub use calibration::Calibration;
pub use tail::Tail;
pub use template::Template;
pub use threshold::Threshold;
pub use whitening::{WhitenedBatch, WhitenedProbe, Whitening};

use super::subject::{Face, Subject, unit};
use super::{Recipe, simd};

/// How strangers score on public data. A gallery's own estimate can only be stricter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// In a gallery too small to speak for itself, for faces whose values average zero.
    pub plain: Tail,
    /// Once the gallery's mean face is taken away.
    pub centred: Tail,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub score: f32,
    pub threshold: f32,
}

/// Whether two faces show one person: the answer of a gallery that holds `a` alone.
pub fn compare(recipe: &Recipe, a: &[f32], b: &[f32], false_match_rate: f64) -> Comparison {
    let features = a.to_vec();
    let alone = Subject::new(0, vec![Face { id: 0, features }]);
    let threshold = Threshold::new(recipe, &Calibration::default(), [&alone].into_iter(), 1);
    Comparison {
        score: simd::dot(alone.face(0), &unit(b).collect::<Vec<_>>()).clamp(-1.0, 1.0),
        threshold: threshold.one_to_one(false_match_rate),
    }
}
