//! Kernel two-stage sparse representation (Zhu, Xu, Wang and Fan): `tptsr` in the space of a
//! Gaussian kernel, where each stage solves w = (KᵀK + μI)⁻¹Kᵀk.

use nalgebra::DMatrix;

use super::dictionary::{Atoms, Solver, restrict};
use super::tptsr::{best_contributors, neighbours};
use crate::recognition::linalg::{Cholesky, Matrix, gram, mul, scatter};
use crate::recognition::params::KtsrcParams;
use crate::recognition::simd::{columns, dots};

pub struct Ktsrc {
    params: KtsrcParams,
    kernel: DMatrix<f32>,
    /// (KᵀK + μI)⁻¹Kᵀ
    first_stage: DMatrix<f32>,
}

impl Ktsrc {
    pub fn new(atoms: &Atoms, params: KtsrcParams) -> Self {
        let kernel =
            gram(&atoms.matrix()).map(|cosine| f64::from(gaussian(cosine as f32, params.sigma)));
        let first_stage = Cholesky::new(scatter(&kernel), params.mu).solve(kernel.clone());
        Self {
            params,
            kernel: kernel.cast(),
            first_stage: first_stage.cast(),
        }
    }
}

impl Solver for Ktsrc {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let KtsrcParams { sigma, mu, mu2, .. } = self.params;
        let mut similarities = atoms.dots(probe);
        similarities
            .iter_mut()
            .for_each(|cosine| *cosine = gaussian(*cosine, sigma));
        let weights = dots(columns(&self.first_stage), &similarities);
        let kept = best_contributors(
            &weights,
            &similarities,
            neighbours(self.params.neighbours, atoms),
        );
        let (kernel, near) = restrict(&self.kernel, &similarities, &kept);
        let near = mul(
            &kernel,
            &Matrix::from_column_slice(kept.len(), 1, near.as_slice()),
        );
        let weights = Cholesky::new(scatter(&kernel), mu2.unwrap_or(mu)).solve(near);
        let weights: Vec<_> = kept.into_iter().zip(weights.iter().copied()).collect();
        atoms.share_errors(&self.kernel, &similarities, &weights)
    }
}

/// exp(−‖a − b‖²/σ) for unit vectors with this cosine.
fn gaussian(cosine: f32, sigma: f64) -> f32 {
    ((2.0 * cosine - 2.0).min(0.0) / sigma as f32).exp()
}
