//! Nearest neighbour, the baseline.

use crate::recognition::best::Best;
use crate::recognition::subject::{Subject, dots_by_subject};

/// Each subject's least squared distance to a unit-length probe.
pub fn residuals<'a>(
    subjects: impl Iterator<Item = &'a Subject> + Clone,
    probe: &[f32],
) -> Vec<f32> {
    dots_by_subject(
        subjects.map(|subject| (subject, ())),
        probe,
        |(), cosines| {
            let nearest = cosines.iter().copied().fold(-1.0, f32::max);
            (2.0 - 2.0 * nearest).max(0.0)
        },
    )
}

/// The cosines and indices of the subject's `count` faces nearest to the probe, nearest first.
pub fn nearest_faces(subject: &Subject, probe: &[f32], count: usize) -> Vec<(f32, usize)> {
    let mut best = Best::new(count);
    for (index, cosine) in subject.dots(probe).into_iter().enumerate() {
        best.offer(cosine, index);
    }
    best.finish()
}
