//! A gallery's subjects scored against each other, as stand-ins for strangers.

use super::tail::{Tail, exceeded_by, transformed};
use super::whitening::Whitening;
use crate::recognition::batch::Batch;
use crate::recognition::simd;
use crate::recognition::subject::Subject;

/// A subject's closest few may be the same person under other names. More than that are a crowd of
/// look-alikes, which must raise the threshold.
const MOST_ALIASES: usize = 3;
/// An alias lies this many standard deviations above the median pair.
const ALIAS_DEVIATIONS: f64 = 5.0;

#[derive(Default)]
pub struct Strangers {
    /// One for each face of a probing subject and each other subject.
    scores: Vec<f32>,
    /// The pairs that may be aliases: their mean score, and their scores.
    closest: Vec<(f32, Vec<f32>)>,
    subjects: usize,
}

/// Of transformed scores.
pub struct Spread {
    pub median: f64,
    pub deviation: f64,
}

impl Strangers {
    /// Scores `probes` against the other subjects of `enrolled`, taking `faces` faces of each.
    pub fn add(
        &mut self,
        whitening: &Whitening,
        [probes, enrolled]: [&[&Subject]; 2],
        faces: usize,
    ) {
        let whiten = |subjects| whitening.apply(Batch::gather(subjects, faces));
        let (asking, known) = (whiten(probes), whiten(enrolled));
        let templates: Vec<_> = known.templates().collect();
        let products = known.products(&asking);
        let products: Vec<_> = simd::columns(&products).collect();
        let mut scores = Vec::new();
        for (probe, columns) in probes.iter().zip(&asking.centred.subjects) {
            scores.clear();
            let others = enrolled.iter().zip(&templates).zip(&known.centred.subjects);
            for ((_, template), rows) in others.filter(|((other, _), _)| other.id != probe.id) {
                let own = products[columns.clone()].iter();
                scores.extend(own.map(|it| template.score_from(it[rows.clone()].iter().copied())));
            }
            self.add_pairs(scores.chunks_exact(columns.len()));
        }
        self.subjects += probes.len();
    }

    fn add_pairs<'a>(&mut self, pairs: impl Iterator<Item = &'a [f32]>) {
        let mean = |pair: &[f32]| pair.iter().sum::<f32>() / pair.len() as f32;
        let mut pairs: Vec<_> = pairs.map(|pair| (mean(pair), pair)).collect();
        if pairs.len() > MOST_ALIASES {
            pairs.select_nth_unstable_by(MOST_ALIASES, |a, b| b.0.total_cmp(&a.0));
        }
        for (place, (mean, pair)) in pairs.into_iter().enumerate() {
            if place < MOST_ALIASES {
                self.closest.push((mean, pair.to_vec()));
            } else {
                self.scores.extend_from_slice(pair);
            }
        }
    }

    fn all(&self) -> Vec<f32> {
        let closest = self.closest.iter().flat_map(|(_, pair)| pair);
        self.scores.iter().chain(closest).copied().collect()
    }

    /// Needs two subjects.
    pub fn spread(&self) -> Spread {
        let mut all = self.all();
        let median = exceeded_by(0.5, &mut all);
        let squares = all.iter().map(|&it| (transformed(it) - median).powi(2));
        let deviation = (squares.sum::<f64>() / all.len() as f64).sqrt();
        Spread { median, deviation }
    }

    /// The tail without aliases, steepened to allow for the error of a small sample.
    pub fn tail(mut self) -> Tail {
        let mut all = self.all();
        let [upper, median, lower] = [0.25, 0.5, 0.75].map(|share| exceeded_by(share, &mut all));
        // The quartiles of a normal distribution are 1.349 standard deviations apart.
        let ceiling = (median + ALIAS_DEVIATIONS * (upper - lower) / 1.349).tanh() as f32;
        self.closest.retain(|(mean, _)| *mean <= ceiling);
        let Tail { median, slope } = Tail::fit(&mut self.all());
        let slope = slope * (1.04 + 1.0 / self.subjects as f64);
        Tail { median, slope }
    }
}
