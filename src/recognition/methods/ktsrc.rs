//! Kernel two-stage sparse representation (Zhu, Xu, Wang and Fan): `tptsr` in the space of a
//! Gaussian kernel, where each stage solves w = (KᵀK + μI)⁻¹Kᵀk.

use nalgebra::DMatrix;

use super::dictionary::{Atoms, Solver, restrict};
use super::tptsr::{best_contributors, neighbours};
use crate::recognition::linalg::{Cholesky, Matrix, gram, narrowed, tr_mul, widened};
use crate::recognition::params::KtsrcParams;
use crate::recognition::simd::{project_upper, solve_factored};

/// Added to K to invert it, as repeated faces make it singular. It is about the rounding of K.
const JITTER: f64 = 1e-6;
/// The second stage stops at this relative error, which takes eight steps or so.
const TOLERANCE: f64 = 1e-6;
const MOST_STEPS: usize = 50;

pub struct Ktsrc {
    params: KtsrcParams,
    kernel: DMatrix<f32>,
    /// U, where U·Uᵀ is (KᵀK + μI)⁻¹Kᵀ, which is symmetric because K is.
    first_stage: DMatrix<f32>,
}

impl Ktsrc {
    pub fn new(atoms: &Atoms, params: KtsrcParams) -> Self {
        let mut kernel = gram(&atoms.matrix::<f32>());
        gaussian(kernel.as_mut_slice(), params.sigma);
        // That is (K + μK⁻¹)⁻¹: two inverses cost less than the square, its inverse and a product.
        let mut sum = Cholesky::new(widened(&kernel), JITTER).inverse();
        sum.zip_apply(&kernel, |sum, it| *sum = params.mu * *sum + f64::from(it));
        Self {
            params,
            kernel,
            first_stage: narrowed(&Cholesky::new(sum, 0.0).inverse_factor()),
        }
    }
}

impl Solver for Ktsrc {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let KtsrcParams { sigma, mu, mu2, .. } = self.params;
        let mut similarities = atoms.dots(probe);
        gaussian(&mut similarities, sigma);
        let weights = project_upper(&self.first_stage, &similarities);
        let kept = best_contributors(
            &weights,
            &similarities,
            neighbours(self.params.neighbours, atoms),
        );
        let (kernel, near) = restrict(&self.kernel, &similarities, &kept);
        let weights = second_stage(kernel, &near, mu2.unwrap_or(mu));
        let weights: Vec<_> = kept.into_iter().zip(weights.iter().copied()).collect();
        atoms.share_errors(&self.kernel, &similarities, &weights)
    }
}

/// Solves (K² + μI)·w = K·k by conjugate gradients, without forming K².
///
/// The preconditioner (K + √μ·I)² is within a factor of two of that matrix whatever K is, so each
/// step divides the error by six. It needs no precision, so it is factored in `f32`.
fn second_stage(kernel: DMatrix<f32>, near: &Matrix, mu: f64) -> Matrix {
    let (wide, rough) = (widened(&kernel), Cholesky::new(kernel, mu.sqrt()));
    let mut residual = tr_mul(&wide, near);
    // At unit length, however far the probe is, nothing vanishes in `f32`.
    let length = residual.normalize_mut();
    let mut weights = Matrix::zeros(near.nrows(), 1);
    let mut direction = weights.clone();
    let (mut first_error, mut last_error) = (None, 1.0);
    for _ in 0..MOST_STEPS {
        let mut guess = narrowed(&residual);
        solve_factored(rough.factor(), guess.as_mut_slice());
        solve_factored(rough.factor(), guess.as_mut_slice());
        let guess = widened(&guess);
        let error = guess.dot(&residual);
        if error <= TOLERANCE.powi(2) * *first_error.get_or_insert(error) {
            break;
        }
        direction = guess + direction * (error / last_error);
        last_error = error;
        let image = tr_mul(&wide, &tr_mul(&wide, &direction)) + &direction * mu;
        let step = error / image.dot(&direction);
        weights += &direction * step;
        residual -= image * step;
    }
    weights * length
}

/// Turns the cosines of unit vectors into exp(−‖a − b‖²/σ).
fn gaussian(cosines: &mut [f32], sigma: f64) {
    let factor = 2.0 / sigma as f32;
    for cosine in cosines {
        // The floor keeps the products that follow out of the slow, subnormal range.
        *cosine = ((*cosine - 1.0) * factor).clamp(-30.0, 0.0).exp();
    }
}
