//! The upper tail of the scores of two different people.
//!
//! Scores are cosines. Their Fisher transform, atanh, is close to normal, and its quantiles are
//! close to a line in √(−ln p). For real faces the line holds further out than the normal does.

use std::f64::consts::LN_2;

/// The slope of a normal distribution whose standard deviation is 1.
const NORMAL_SLOPE: f64 = 1.7;
/// A quantile is trusted if this many scores lie beyond it.
const EXCEEDANCES: f64 = 20.0;

/// A share p of pairs score above tanh(median + slope·(√(−ln p) − √(ln 2))).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub median: f64,
    pub slope: f64,
}

impl Tail {
    /// The line through the median of `scores` and their farthest trusted quantile.
    pub fn fit(scores: &mut [f32]) -> Self {
        let share = (EXCEEDANCES / scores.len() as f64).clamp(1e-4, 0.05);
        let median = exceeded_by(0.5, scores);
        let slope = (exceeded_by(share, scores) - median) / depth(share);
        Self { median, slope }
    }

    pub(super) fn normal(median: f64, deviation: f64) -> Self {
        let slope = NORMAL_SLOPE * deviation;
        Self { median, slope }
    }

    pub(super) fn deviation(self) -> f64 {
        self.slope / NORMAL_SLOPE
    }

    pub(super) fn raised(self, by: f64) -> Self {
        let median = self.median + by;
        Self { median, ..self }
    }

    /// The transformed score that a stranger passes, against any of `subjects`, at `rate`.
    pub fn level(self, rate: f64, subjects: usize) -> f64 {
        let share = (rate / subjects.max(1) as f64).clamp(f64::MIN_POSITIVE, 1.0);
        self.median + self.slope * depth(share)
    }
}

fn depth(share: f64) -> f64 {
    (-share.ln()).sqrt() - LN_2.sqrt()
}

/// The transformed score that `share` of `scores` exceed.
pub fn exceeded_by(share: f64, scores: &mut [f32]) -> f64 {
    let rank = (share * scores.len() as f64) as usize;
    transformed(*scores.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1)
}

pub fn transformed(score: f32) -> f64 {
    f64::from(score).clamp(-0.999_999, 0.999_999).atanh()
}
