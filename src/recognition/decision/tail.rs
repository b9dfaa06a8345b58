//! The upper tail of the scores of two different people.

/// A line: one pair in 1/p scores above tanh(offset + slope·√(−ln p)).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tail {
    pub offset: f64,
    pub slope: f64,
}

impl Tail {
    pub fn fit(scores: &mut [f32]) -> Self {
        scores.sort_unstable_by(|a, b| b.total_cmp(a));
        let point = |share: f64| {
            let score = f64::from(scores[(share * scores.len() as f64) as usize]);
            (
                (-share.ln()).sqrt(),
                score.clamp(-0.999_999, 0.999_999).atanh(),
            )
        };
        let (near, far) = (
            point(0.3),
            point((10.0 / scores.len() as f64).clamp(0.002, 0.05)),
        );
        let slope = (far.1 - near.1) / (far.0 - near.0);
        Self {
            offset: near.1 - slope * near.0,
            slope,
        }
    }

    /// The score that a stranger passes, against any of `subjects`, at `rate`.
    pub fn threshold(self, rate: f64, subjects: usize) -> f32 {
        let pair_rate = (rate / subjects.max(1) as f64).clamp(f64::MIN_POSITIVE, 1.0);
        (self.offset + self.slope * (-pair_rate.ln()).sqrt()).tanh() as f32
    }
}
