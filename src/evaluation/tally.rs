//! From ranks and scores to error rates.

use std::time::Duration;

use super::{OpenSet, Outcome, Spread, sweep::Variant};

/// How far down a ranking the right subject is looked for.
pub const RANKS: usize = 10;

/// One variant's answers, over all splits.
#[derive(Default)]
pub struct Tally {
    pub closed: Vec<Closed>,
    /// Scores less the threshold, of enrolled subjects' probes; −∞ where another was ranked first.
    pub mates: Vec<f32>,
    /// The same for strangers.
    pub strangers: Vec<f32>,
}

/// One split's rankings.
#[derive(Default)]
pub struct Closed {
    /// How many probes had their subject at each rank, and last how many had it lower.
    pub ranks: [usize; RANKS + 1],
    pub training: Duration,
    pub ranking: Duration,
}

impl Closed {
    fn beyond(&self, rank: usize) -> usize {
        self.ranks[rank..].iter().sum()
    }
}

impl Tally {
    pub fn outcome(&self, variant: &Variant) -> Outcome {
        let probes = self.closed.iter().map(|split| split.beyond(0)).sum();
        let milliseconds = |part: fn(&Closed) -> Duration| {
            self.closed.iter().map(part).sum::<Duration>().as_secs_f64() * 1e3
        };
        Outcome {
            method: variant.method,
            params: variant.settings.clone(),
            probes,
            rank1_error: self.error(1),
            rank5_error: self.error(5),
            open_set: self.open_set(),
            probe_ms: milliseconds(|split| split.ranking) / probes as f64,
            train_ms: milliseconds(|split| split.training) / self.closed.len() as f64,
        }
    }

    /// The share of probes whose subject is not among the first `rank`.
    pub fn error(&self, rank: usize) -> Spread {
        let splits = self.closed.iter();
        let errors = splits.map(|split| split.beyond(rank) as f64 / split.beyond(0) as f64);
        let count = self.closed.len() as f64;
        let mean = errors.clone().sum::<f64>() / count;
        let squares: f64 = errors.map(|error| (error - mean).powi(2)).sum();
        Spread {
            mean,
            deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()),
        }
    }

    fn open_set(&self) -> OpenSet {
        OpenSet {
            strangers: self.strangers.len(),
            fpir: share(&self.strangers, |margin| margin >= 0.0),
            fnir: share(&self.mates, |margin| margin < 0.0),
            fnir_at_fpir_1: self.fnir_at(0.01),
            fnir_at_fpir_0_3: self.fnir_at(0.003),
        }
    }

    /// At the lowest threshold that names at most `fpir` of the strangers, if they are enough to tell.
    pub fn fnir_at(&self, fpir: f64) -> Option<f64> {
        let named = (fpir * self.strangers.len() as f64 + 1e-9) as usize;
        if named == 0 {
            return None;
        }
        let mut strangers = self.strangers.clone();
        let mut best_refused = f32::MIN;
        if named < strangers.len() {
            best_refused = *(strangers.select_nth_unstable_by(named, |a, b| b.total_cmp(a))).1;
        }
        Some(share(&self.mates, |margin| margin <= best_refused))
    }
}

fn share(margins: &[f32], counts: impl Fn(f32) -> bool) -> f64 {
    margins.iter().filter(|&&margin| counts(margin)).count() as f64 / margins.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_errors_have_the_mean_and_deviation_of_their_splits() {
        let split = |ranks| Closed {
            ranks,
            ..Closed::default()
        };
        let tally = Tally {
            closed: vec![
                split([9, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0]),
                split([7, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1]),
            ],
            ..Tally::default()
        };
        for (rank, mean) in [(1, 0.2), (5, 0.1)] {
            let error = tally.error(rank);
            assert!((error.mean - mean).abs() < 1e-12);
            assert!((error.deviation.unwrap() - 0.02f64.sqrt()).abs() < 1e-12);
        }
    }

    #[test]
    fn a_miss_is_a_low_score_or_a_wrong_name() {
        let tally = Tally {
            mates: vec![f32::NEG_INFINITY, -3.0, 0.0, 2.0, 2.5],
            strangers: (-195..5).map(|margin| margin as f32).collect(),
            ..Tally::default()
        };
        let expected = OpenSet {
            strangers: 200,
            fpir: 0.025,
            fnir: 0.4,
            // Strangers at 4 and 3 are named. The one at 2 is not, nor the mate that ties with it.
            fnir_at_fpir_1: Some(0.8),
            fnir_at_fpir_0_3: None,
        };
        assert_eq!(tally.open_set(), expected);
        assert_eq!(tally.fnir_at(1.0), Some(0.2));
    }
}
