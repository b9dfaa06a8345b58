//! What training learns for the decision: the whitening, and how strangers score under it.

use super::strangers::Strangers;
use super::{Tail, Whitening};
use crate::recognition::Recipe;
use crate::recognition::batch::{Batch, prefix_holding, shuffled};
use crate::recognition::linalg::{Cholesky, gram};
use crate::recognition::subject::{Subject, SubjectId};

/// Fewer subjects than this give neither a mean face nor a tail worth having.
pub const FEWEST_SUBJECTS: usize = 12;
const FACES_PER_SUBJECT: usize = 10;
/// Each fold in turn plays the strangers. With fewer, the rest is too unlike the whole gallery.
const FOLDS: usize = 5;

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
        let fit = |subjects: &[&Subject]| {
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
                let compact = compacted(sample);
                for fold in 0..FOLDS {
                    let [start, end] = [fold, fold + 1].map(|it| it * compact.len() / FOLDS);
                    let mut enrolled: Vec<_> = compact.iter().collect();
                    let probes: Vec<_> = enrolled.drain(start..end).collect();
                    strangers.add(&fit(&enrolled), [&probes, &enrolled], FACES_PER_SUBJECT);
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

/// The subjects with the faces that are sampled, in no more dimensions than there are such faces.
/// Every inner product stays as it was.
fn compacted(subjects: &[&Subject]) -> Vec<Subject> {
    let mut batch = Batch::gather(subjects, FACES_PER_SUBJECT);
    if batch.faces.ncols() < batch.faces.nrows() {
        batch.faces = Cholesky::new(gram(&batch.faces), 1e-6).factor().transpose();
    }
    let compact = subjects.iter().zip(batch.each_subject());
    let compact = compact.map(|(subject, faces)| Subject {
        id: subject.id,
        face_ids: vec![0; faces.ncols()],
        faces: faces.into_owned(),
    });
    compact.collect()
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
