//! The score that names a face, for the subjects enrolled at this moment.
//!
//! Three things speak for it, and the strictest wins: the pipeline's prior, what training measured,
//! and a quick look at the subjects that training has not seen.

use super::calibration::{Census, FEWEST_SUBJECTS};
use super::strangers::{Spread, Strangers};
use super::tail::transformed;
use super::{Calibration, Tail, Whitening};
use crate::recognition::Recipe;
use crate::recognition::subject::Subject;

/// The quick look is taken at every write, so it takes few subjects, and few faces of each.
const NEWEST_SUBJECTS: usize = 48;
const NEWEST_FACES: usize = 2;
/// Whatever the estimates say, an enrolled face itself is named.
const HIGHEST: f32 = 0.9999;
/// The median assumed for one vector of unknown origin: its strangers may well have a cosine of 0.6.
const UNKNOWN_MEDIAN: f64 = 0.7;
/// The spread assumed for a few such vectors: from that of grey pixels to that of eight dimensions.
const UNKNOWN_DEVIATION: (f64, f64) = (0.25, 0.4);
/// However long its vectors, an embedding is not assumed to use more directions than this.
const MOST_FREE_DIMENSIONS: usize = 128;

/// Tails, each with the number of subjects that it speaks for.
#[derive(Clone)]
pub struct Threshold(Vec<(Tail, usize)>);

impl Threshold {
    /// `newest` gives the gallery's `subjects`, by falling id.
    pub fn new<'a>(
        recipe: &Recipe,
        Calibration { whitening, census }: &Calibration,
        newest: impl Iterator<Item = &'a Subject>,
        subjects: usize,
    ) -> Self {
        let mut newest = newest.take(NEWEST_SUBJECTS).peekable();
        let dimensions = newest.peek().map_or(usize::MAX, |it| it.faces.nrows());
        let unseen = newest.take_while(|it| census.is_none_or(|census| it.id > census.last));
        let unseen: Vec<_> = unseen.collect();
        let measured = (unseen.len() >= FEWEST_SUBJECTS).then(|| among(&unseen, whitening).tail());

        let centred = |sampled: usize| match recipe.prior {
            // The mean of a few faces is itself uncertain.
            Some(prior) => prior.centred.raised(0.5 / sampled as f64),
            None => spherical(dimensions, sampled),
        };

        let Some(census) = census else {
            let expected = match (measured, recipe.prior) {
                (Some(tail), _) => centred(subjects).raised(tail.median),
                (None, Some(prior)) => few_known(prior.plain, &unseen, whitening),
                (None, None) => few_unknown(dimensions, &unseen, whitening),
            };
            let tails = [expected].into_iter().chain(measured);
            return Self(tails.map(|tail| (tail, subjects)).collect());
        };
        let Census { sampled, .. } = *census;
        let trained = [centred(sampled), census.strangers];
        let mut tails = trained.map(|tail| (tail, subjects)).to_vec();
        let newcomers = unseen.len().max(subjects.saturating_sub(census.subjects));
        if newcomers > 0 {
            // A newcomer and a stranger share the error of a mean face that neither had a part in.
            let biased = trained.map(|tail| tail.raised(1.0 / sampled as f64));
            tails.extend(biased.into_iter().chain(measured).map(|it| (it, newcomers)));
        }
        Self(tails)
    }

    /// The score that a share `rate` of strangers reach against some subject.
    pub fn one_to_many(&self, rate: f64) -> f32 {
        self.strictest(rate, usize::MAX)
    }

    /// The score that a share `rate` of strangers reach against a given subject.
    pub fn one_to_one(&self, rate: f64) -> f32 {
        self.strictest(rate, 1)
    }

    fn strictest(&self, rate: f64, most: usize) -> f32 {
        let levels = (self.0.iter()).map(|&(tail, subjects)| tail.level(rate, subjects.min(most)));
        (levels.fold(f64::MIN, f64::max).tanh() as f32).min(HIGHEST)
    }
}

fn among(subjects: &[&Subject], whitening: &Whitening) -> Strangers {
    let mut strangers = Strangers::default();
    strangers.add(whitening, [subjects; 2], NEWEST_FACES);
    strangers
}

/// How a few subjects score against each other. Two that reach `alias` are taken for one person.
fn spread(subjects: &[&Subject], whitening: &Whitening, alias: f64) -> Option<Spread> {
    let spread = (subjects.len() > 1).then(|| among(subjects, whitening).spread());
    spread.filter(|spread| subjects.len() > 2 || spread.median < alias)
}

/// The prior, raised as far as the subjects are more alike than chance explains.
fn few_known(prior: Tail, subjects: &[&Subject], whitening: &Whitening) -> Tail {
    let prior = prior.raised(offset(subjects));
    let error = prior.deviation() * (2.0 / subjects.len() as f64).sqrt();
    let spread = spread(subjects, whitening, prior.level(0.01, 1));
    prior.raised(spread.map_or(0.0, |it| (it.median - error - prior.median).max(0.0)))
}

/// A few vectors show roughly where strangers' scores lie. How widely they spread is assumed at
/// first, and the assumption gives way as more pairs agree on less.
fn few_unknown(dimensions: usize, subjects: &[&Subject], whitening: &Whitening) -> Tail {
    let count = subjects.len().max(1) as f64;
    let (least, most) = UNKNOWN_DEVIATION;
    let assumed = spherical_deviation(dimensions).clamp(least, most);
    let (median, deviation) = match spread(subjects, whitening, transformed(HIGHEST)) {
        Some(Spread { median, deviation }) => {
            let floor = spherical_deviation(dimensions.min(MOST_FREE_DIMENSIONS));
            // About what Student's t adds to the normal distribution, this far out.
            let doubt = 1.0 + 3.0 / (count - 1.0);
            (median, assumed.min(doubt * deviation.max(floor)))
        }
        None => (offset(subjects).max(UNKNOWN_MEDIAN), assumed),
    };
    // Where all share a component, some share more of it, and a few pairs say less of the median.
    let median = median.max(0.0);
    let error = (1.0 + 2.0 * median.tanh()) * deviation / count.sqrt();
    Tail::normal(median + error, deviation)
}

/// What a level common to all of a face's values, such as brightness, adds to its transformed
/// scores. Its cosine with its own values shuffled shows that, unless they are very few.
fn offset(subjects: &[&Subject]) -> f64 {
    let faces = subjects.iter().map(|subject| subject.face(0));
    let offsets = faces.filter(|face| face.len() >= 16).map(|face| {
        let sum: f32 = face.iter().sum();
        transformed(sum * sum / face.len() as f32)
    });
    offsets.sum::<f64>() / subjects.len().max(1) as f64
}

/// Vectors spread evenly over a sphere, which is the best case; widened while `subjects` are few.
fn spherical(dimensions: usize, subjects: usize) -> Tail {
    Tail::normal(0.0, spherical_deviation(dimensions) + 1.0 / subjects as f64)
}

fn spherical_deviation(dimensions: usize) -> f64 {
    (dimensions.max(3) as f64 - 2.0).sqrt().recip()
}
