//! What training learns for the decision: the whitening, and how strangers score under it.

use super::strangers::Strangers;
use super::{Tail, Whitening};
use crate::recognition::Recipe;
use crate::recognition::batch::{Batch, prefix_holding, shuffled};
use crate::recognition::subject::{Subject, SubjectId};

/// Fewer subjects than this give neither a mean face nor a tail worth having.
pub const FEWEST_SUBJECTS: usize = 12;
const FACES_PER_SUBJECT: usize = 10;

/// The default has learnt nothing.
#[derive(Default)]
pub struct Calibration {
    pub whitening: Whitening,
    pub(super) census: Option<Census>,
}

/// What is known of a gallery that was large enough to be centred.
#[derive(Clone, Copy)]
pub(super) struct Census {
    pub strangers: Tail,
    pub subjects: usize,
    /// How many subjects gave the mean face.
    pub sampled: usize,
    pub last: SubjectId,
}

impl Calibration {
    /// `subjects` must be in order of id.
    pub fn fit(subjects: &[&Subject], recipe: &Recipe) -> Self {
        let Some(last) = subjects.last() else {
            return Self::default();
        };
        let centred = subjects.len() >= FEWEST_SUBJECTS;
        let fit = |subjects| {
            let batch = Batch::gather(subjects, FACES_PER_SUBJECT);
            Whitening::fit(batch, recipe.score_shrinkage, centred)
        };
        let shuffled = shuffled(subjects);
        // Long features cost more to fit, and every face sampled slows each probe.
        let budget = if last.faces.nrows() <= 512 { 2048 } else { 384 };
        let (sample, rest) = split_off(&shuffled, budget);
        let whitening = fit(sample);

        // A stranger had no part in the whitening, so those who stand in for one must have none.
        let census = centred.then(|| {
            let mut strangers = Strangers::default();
            if rest.len() >= 4 * sample.len() {
                let (first, second) = rest.split_at(rest.len() / 2);
                let sides = [first, second].map(|side| split_off(side, 2048).0);
                strangers.add(&whitening, sides, FACES_PER_SUBJECT);
            } else {
                let (first, second) = sample.split_at(sample.len() / 2);
                for [probes, enrolled] in [[first, second], [second, first]] {
                    strangers.add(&fit(enrolled), [probes, enrolled], FACES_PER_SUBJECT);
                }
            }
            Census {
                strangers: strangers.tail(),
                subjects: subjects.len(),
                sampled: sample.len(),
                last: last.id,
            }
        });
        Self { whitening, census }
    }
}

/// The first subjects, which give about `faces` faces, and the others.
fn split_off<'a, 'b>(
    subjects: &'a [&'b Subject],
    faces: usize,
) -> (&'a [&'b Subject], &'a [&'b Subject]) {
    subjects.split_at(prefix_holding(subjects, faces, |subject| {
        subject.count().min(FACES_PER_SUBJECT)
    }))
}
