//! The score of a probe against one subject.

use super::WhitenedProbe;
use crate::recognition::subject::Subject;

/// The mean of varied faces is short, and dividing by its length to this power makes up a part of
/// that. Making up all of it would let subjects with many faces attract the most strangers.
const LENGTH_POWER: f32 = 0.25;

/// What the score needs of a subject, beside its faces.
pub struct Template {
    /// These bring each whitened face to unit length.
    factors: Box<[f32]>,
    /// Turns a sum of cosines into a score.
    scale: f32,
    /// Stretches the distance to the nearest face, which more faces shorten by chance.
    handicap: f32,
}

impl Template {
    /// `sum_length` is that of the sum of the whitened, unit-length faces.
    pub(super) fn new(factors: &[f32], sum_length: f32) -> Self {
        let count = factors.len() as f32;
        Self {
            factors: factors.into(),
            scale: (sum_length / count).max(0.01).powf(-LENGTH_POWER) / count,
            handicap: 1.0 + count.ln() / 2.0,
        }
    }

    pub fn score(&self, subject: &Subject, probe: &WhitenedProbe) -> f32 {
        let dots = subject.dots(&probe.carried_back);
        self.score_from(dots.iter().map(|dot| dot - probe.centre_dot))
    }

    /// `products` are those of the whitened probe, at unit length, with each whitened face.
    ///
    /// The mean cosine nearly always decides. The nearest face takes over for a probe that is almost
    /// one of the faces, however unlike it the others are.
    pub(super) fn score_from(&self, products: impl Iterator<Item = f32>) -> f32 {
        let (mut sum, mut nearest) = (0.0, f32::MIN);
        for (product, factor) in products.zip(&self.factors) {
            sum += product * factor;
            nearest = nearest.max(product * factor);
        }
        let alone = 1.0 - (1.0 - nearest) * self.handicap;
        (sum * self.scale).max(alone).clamp(-1.0, 1.0)
    }
}
