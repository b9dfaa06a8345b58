//! Two-phase test sample sparse representation: regress on all the faces, keep those that
//! contribute most, and regress again on them alone.

use super::crc::Collaboration;
use super::dictionary::{Atoms, Solver, restrict};
use crate::recognition::linalg::{Cholesky, widened};
use crate::recognition::params::TptsrParams;

pub struct Tptsr {
    params: TptsrParams,
    first_stage: Collaboration,
}

impl Tptsr {
    pub fn new(atoms: &Atoms, params: TptsrParams) -> Self {
        Self {
            params,
            first_stage: Collaboration::new(atoms, params.mu),
        }
    }
}

impl Solver for Tptsr {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let similarities = atoms.dots(probe);
        let weights = self.first_stage.weights(atoms, probe, &similarities);
        let kept = best_contributors(
            &weights,
            &similarities,
            neighbours(self.params.neighbours, atoms),
        );
        let (gram, near) = restrict(&self.first_stage.gram, &similarities, &kept);
        let mu = self.params.mu2.unwrap_or(self.params.mu);
        let weights = Cholesky::new(widened(&gram), mu).solve(near);
        let weights: Vec<_> = kept.into_iter().zip(weights.iter().copied()).collect();
        atoms.share_errors(&self.first_stage.gram, &similarities, &weights)
    }
}

/// How many faces the second stage keeps: as set, or else a quarter of them, from 30 to 100.
pub fn neighbours(setting: Option<usize>, atoms: &Atoms) -> usize {
    setting
        .unwrap_or((atoms.count() / 4).clamp(30, 100))
        .min(atoms.count())
}

/// The `count` faces that alone, at their weight, come closest to the probe; in rising order.
pub fn best_contributors(weights: &[f32], similarities: &[f32], count: usize) -> Vec<usize> {
    // The squared distance is 1 + w² − 2wk. Leaving out the 1 keeps small weights apart in f32.
    let distances = (weights.iter().zip(similarities)).map(|(w, k)| w * (w - 2.0 * k));
    let mut faces: Vec<_> = distances.zip(0..).collect();
    faces.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut kept: Vec<_> = faces[..count].iter().map(|&(_, face)| face).collect();
    kept.sort_unstable();
    kept
}
