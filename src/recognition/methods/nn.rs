//! Nearest neighbour, the baseline.

use crate::recognition::subject::Subject;

/// The index of the subject's face nearest to a unit-length probe, and its squared distance.
pub fn nearest(subject: &Subject, probe: &[f32]) -> (usize, f32) {
    let distances = subject
        .dots(probe)
        .into_iter()
        .map(|cosine| (2.0 - 2.0 * cosine).max(0.0));
    distances
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("a subject has a face")
}
