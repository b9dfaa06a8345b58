//! Kernel two-stage sparse representation (Zhu, Xu, Wang and Fan): `tptsr` in the space of a
//! Gaussian kernel, where each stage solves w = (KᵀK + μI)⁻¹Kᵀk.

use nalgebra::DMatrix;

use super::dictionary::{Atoms, Solver, restrict};
use super::tptsr::{best_contributors, neighbours};
use crate::recognition::linalg::{Cholesky, gram, lower_product, mul, scatter};
use crate::recognition::params::KtsrcParams;
use crate::recognition::simd::symmetric_product;

pub struct Ktsrc {
    params: KtsrcParams,
    kernel: DMatrix<f32>,
    /// The lower triangle of (KᵀK + μI)⁻¹Kᵀ, which is symmetric because K is.
    first_stage: DMatrix<f32>,
}

impl Ktsrc {
    pub fn new(atoms: &Atoms, params: KtsrcParams) -> Self {
        let mut kernel = gram(&atoms.matrix::<f32>());
        gaussian(kernel.as_mut_slice(), params.sigma);
        let wide = kernel.clone().cast();
        let inverse = Cholesky::new(scatter(&wide), params.mu).inverse();
        Self {
            params,
            kernel,
            first_stage: lower_product(&inverse, &wide).cast(),
        }
    }
}

impl Solver for Ktsrc {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let KtsrcParams { sigma, mu, mu2, .. } = self.params;
        let mut similarities = atoms.dots(probe);
        gaussian(&mut similarities, sigma);
        let weights = symmetric_product(&self.first_stage, &similarities);
        let kept = best_contributors(
            &weights,
            &similarities,
            neighbours(self.params.neighbours, atoms),
        );
        let (kernel, near) = restrict(&self.kernel, &similarities, &kept);
        let near = mul(&kernel, &near);
        let weights = Cholesky::new(scatter(&kernel), mu2.unwrap_or(mu)).solve(near);
        let weights: Vec<_> = kept.into_iter().zip(weights.iter().copied()).collect();
        atoms.share_errors(&self.kernel, &similarities, &weights)
    }
}

/// Turns the cosines of unit vectors into exp(−‖a − b‖²/σ).
fn gaussian(cosines: &mut [f32], sigma: f64) {
    let factor = 2.0 / sigma as f32;
    for cosine in cosines {
        // The floor keeps the products that follow out of the slow, subnormal range.
        *cosine = ((*cosine - 1.0) * factor).clamp(-30.0, 0.0).exp();
    }
}
