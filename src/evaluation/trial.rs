//! Trains each variant on each split, and asks it about the probes.

use std::time::Instant;

use super::{
    Dataset, Error, Monitor, Options,
    split::Split,
    sweep::Variant,
    tally::{Closed, RANKS, Tally},
};
use crate::recognition::{Model, Query, Ranking, Recipe};

/// The standing curves only show a trend, which a few splits are enough for.
const CURVE_SPLITS: usize = 3;

pub struct Trials<'a> {
    pub dataset: &'a Dataset,
    pub options: &'a Options,
    pub monitor: Monitor<'a>,
}

/// A variant, and what it has scored so far.
pub type Row = (Variant, Tally);

impl Trials<'_> {
    /// Measures `rows` in full, and the rank errors of `curves`.
    pub fn run(&self, splits: usize, rows: &mut [Row], curves: &mut [Row]) -> Result<(), Error> {
        let total = splits * rows.len() + splits.min(CURVE_SPLITS) * curves.len();
        let mut done = 0;
        let mut advance = || {
            done += 1;
            (self.monitor.progress)(done, total);
        };
        for index in 0..splits {
            let whole = Gallery::new(self.dataset.split(self.options, index));
            let half = (!self.dataset.has_strangers())
                .then(|| Gallery::new(self.dataset.half_split(self.options, index)));
            for (variant, tally) in rows.iter_mut() {
                let closed = self.ask(&whole, variant, half.is_none().then_some(tally))?;
                tally.closed.push(closed);
                if let Some(half) = &half {
                    self.ask(half, variant, Some(tally))?;
                }
                advance();
            }
            for (variant, tally) in curves.iter_mut().filter(|_| index < CURVE_SPLITS) {
                tally.closed.push(self.ask(&whole, variant, None)?);
                advance();
            }
        }
        Ok(())
    }

    /// Ranks the probes. With `decisions`, also notes there who would be named, strangers included.
    fn ask(
        &self,
        gallery: &Gallery,
        variant: &Variant,
        decisions: Option<&mut Tally>,
    ) -> Result<Closed, Error> {
        self.monitor.check()?;
        let mut closed = Closed::default();
        let started = Instant::now();
        let mut model = gallery.untrained.clone();
        model.set_recipe(variant.recipe.clone());
        let model = model.train(&[variant.method])?;
        closed.training = started.elapsed();

        let query = Query {
            method: variant.method,
            top: RANKS,
            false_match_rate: self.options.rate(),
        };
        let identify = |probe| self.monitor.check().map(|()| model.identify(probe, &query));
        let started = Instant::now();
        let mut margins = Vec::new();
        for &(subject, probe) in &gallery.split.probes {
            let ranking = identify(probe)?;
            let rank = (ranking.candidates.iter()).position(|it| it.subject == subject);
            closed.ranks[rank.unwrap_or(RANKS)] += 1;
            margins.push(match rank {
                Some(0) => margin(&ranking),
                _ => f32::NEG_INFINITY,
            });
        }
        closed.ranking = started.elapsed();

        if let Some(tally) = decisions {
            tally.mates.extend(margins);
            for stranger in &gallery.split.strangers {
                tally.strangers.push(margin(&identify(stranger)?));
            }
        }
        Ok(closed)
    }
}

/// How far the first candidate's score is above the threshold, which differs from split to split.
fn margin(ranking: &Ranking) -> f32 {
    let first = ranking.candidates.first();
    first.map_or(f32::NEG_INFINITY, |it| it.score - ranking.threshold)
}

struct Gallery<'a> {
    split: Split<'a>,
    untrained: Model,
}

impl<'a> Gallery<'a> {
    fn new(split: Split<'a>) -> Self {
        let mut untrained = Model::new(Recipe::default());
        let subjects = split.enrolled.iter();
        let owned = subjects.map(|(id, faces)| (*id, faces.iter().copied().cloned().collect()));
        untrained.update(owned.collect());
        Self { split, untrained }
    }
}
