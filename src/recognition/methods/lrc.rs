//! Linear regression classification: eᵢ = min over α of ‖y − Xᵢα‖² + ridge·nᵢ·‖α‖².
//!
//! A subject keeps only a small triangular factor. Its faces are never stored projected: the probe
//! is carried back to their space instead, since (Uᵀx)·(Uᵀy) = x·(UUᵀy).

use nalgebra::{DMatrix, DMatrixView};

use super::projection::{ProjectedProbe, Projection};
use super::regression::scaled_ridge;
use crate::recognition::batch::Batch;
use crate::recognition::linalg::{Cholesky, gram, scatter};
use crate::recognition::simd;
use crate::recognition::subject::Subject;

/// One subject's regression, solved ahead of any probe.
pub enum Span {
    /// No more faces than dimensions: F with e = 1 − ‖FᵀXᵀy‖².
    OverFaces(DMatrix<f32>),
    /// More faces than dimensions: F with e = ‖Fᵀy‖².
    OverDimensions(DMatrix<f32>),
}

impl Span {
    /// The span of each subject of `batch`, under `projection`.
    pub fn of_each(batch: &Batch<f32>, projection: &Projection, ridge: f64) -> Vec<Self> {
        let mut faces = projection.apply(&batch.faces);
        let factors = simd::normalise_columns(&mut faces);
        let faces = faces.cast::<f64>();
        let spans = batch.subjects.iter().map(|range| {
            Self::new(
                faces.columns(range.start, range.len()),
                &factors[range.clone()],
                ridge,
            )
        });
        spans.collect()
    }

    /// `factors` brought the projected faces to unit length.
    fn new(faces: DMatrixView<f64>, factors: &[f32], ridge: f64) -> Self {
        let ridge = scaled_ridge(ridge, faces.ncols());
        if faces.ncols() > faces.nrows() {
            let factor = Cholesky::new(scatter(faces), ridge).inverse_factor();
            return Self::OverDimensions((factor * ridge.sqrt()).cast());
        }
        let factor = Cholesky::new(gram(faces), ridge).inverse_factor();
        Self::OverFaces(factor.map_with_location(|face, _, value| value as f32 * factors[face]))
    }

    pub fn residual(&self, subject: &Subject, probe: &ProjectedProbe) -> f32 {
        let square = |factor, vector: &[f32]| -> f32 {
            simd::columns(factor)
                .map(|column| simd::dot(column, vector).powi(2))
                .sum()
        };
        match self {
            Self::OverFaces(factor) => {
                (1.0 - square(factor, &subject.dots(&probe.carried_back))).max(0.0)
            }
            Self::OverDimensions(factor) => square(factor, &probe.projected),
        }
    }
}
