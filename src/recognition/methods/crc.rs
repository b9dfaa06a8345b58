//! Collaborative representation: w = (XᵀX + μI)⁻¹Xᵀy, and eᵢ = ‖y − Xᵢwᵢ‖²/‖wᵢ‖².

use nalgebra::DMatrix;

use super::dictionary::{Atoms, Solver};
use crate::recognition::linalg::{Cholesky, gram, narrowed, scatter};
use crate::recognition::params::CrcParams;
use crate::recognition::simd::project_upper;

/// The ridge regression of a probe on all the faces.
pub struct Collaboration {
    pub gram: DMatrix<f32>,
    /// U, where U·Uᵀ is (XᵀX + μI)⁻¹, or (XXᵀ + μI)⁻¹ if that is smaller.
    inverse_factor: DMatrix<f32>,
}

impl Collaboration {
    pub fn new(atoms: &Atoms, mu: f64) -> Self {
        let faces = atoms.matrix::<f64>();
        let gram = gram(&faces);
        let smaller = if faces.ncols() > faces.nrows() {
            scatter(&faces)
        } else {
            gram.clone()
        };
        Self {
            gram: narrowed(&gram),
            inverse_factor: narrowed(&Cholesky::new(smaller, mu).inverse_factor()),
        }
    }

    pub fn weights(&self, atoms: &Atoms, probe: &[f32], similarities: &[f32]) -> Vec<f32> {
        if self.inverse_factor.nrows() == similarities.len() {
            project_upper(&self.inverse_factor, similarities)
        } else {
            atoms.dots(&project_upper(&self.inverse_factor, probe))
        }
    }
}

pub struct Crc(Collaboration);

impl Crc {
    pub fn new(atoms: &Atoms, params: CrcParams) -> Self {
        Self(Collaboration::new(atoms, params.mu))
    }
}

impl Solver for Crc {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let similarities = atoms.dots(probe);
        let weights = self.0.weights(atoms, probe, &similarities);
        let numbered: Vec<_> = weights.iter().map(|&w| f64::from(w)).enumerate().collect();
        let errors = atoms.share_errors(&self.0.gram, &similarities, &numbered);
        let residuals = errors
            .into_iter()
            .zip(&atoms.subjects)
            .map(|(error, range)| {
                let size: f32 = weights[range.clone()]
                    .iter()
                    .map(|weight| weight * weight)
                    .sum();
                // A subject orthogonal to the probe has no weight at all.
                error / size.max(1e-30)
            });
        residuals.collect()
    }
}
