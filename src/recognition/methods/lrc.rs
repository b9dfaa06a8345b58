//! Linear regression classification: eᵢ = min over α of ‖y − Xᵢα‖² + ridge·nᵢ·‖α‖².
//!
//! A subject keeps only a small triangular factor. Its faces are never stored projected: the probe
//! is carried back to their space instead, since (Uᵀx)·(Uᵀy) = x·(UUᵀy).

use nalgebra::DMatrixView;

use super::nn::nearest_faces;
use super::projection::{ProjectedProbe, Projection};
use super::regression::scaled_ridge;
use crate::recognition::batch::{Batch, matrix_of};
use crate::recognition::linalg::{Cholesky, gram, scatter, widened};
use crate::recognition::simd;
use crate::recognition::subject::{Subject, dots_by_subject};

/// Solving for one probe takes at most this many of a subject's faces: the nearest.
const UNPREPARED_FACES: usize = 32;

/// One subject's regression, solved ahead of any probe: an upper triangle F, column by column.
pub enum Span {
    /// No more faces than dimensions: e = 1 − ‖FᵀXᵀy‖².
    OverFaces(Box<[f32]>),
    /// More faces than dimensions: e = ‖Fᵀy‖².
    OverDimensions(Box<[f32]>),
}

impl Span {
    /// The span of each subject of `batch`, under `projection`.
    pub fn of_each(batch: &Batch<f32>, projection: &Projection, ridge: f64) -> Vec<Self> {
        let mut faces = projection.apply(&batch.faces);
        let factors = simd::normalise_columns(&mut faces);
        let faces = widened(&faces);
        let spans = batch.subjects.iter().map(|range| {
            let own = faces.columns(range.start, range.len());
            Self::new(own, &factors[range.clone()], ridge)
        });
        spans.collect()
    }

    /// `factors` brought the projected faces to unit length.
    fn new(faces: DMatrixView<f64>, factors: &[f32], ridge: f64) -> Self {
        let ridge = scaled_ridge(ridge, faces.ncols());
        let triangle = |square, row_factor: &dyn Fn(usize) -> f32| {
            let inverse = Cholesky::new(square, ridge).inverse_factor();
            let size = inverse.nrows();
            let mut values = Vec::with_capacity(size * (size + 1) / 2);
            for column in 0..size {
                values.extend(
                    (0..=column).map(|row| inverse[(row, column)] as f32 * row_factor(row)),
                );
            }
            values.into_boxed_slice()
        };
        if faces.ncols() > faces.nrows() {
            Self::OverDimensions(triangle(scatter(faces), &|_| ridge.sqrt() as f32))
        } else {
            Self::OverFaces(triangle(gram(faces), &|face| factors[face]))
        }
    }

    /// `dots` are those of the faces with the probe carried back.
    fn residual(&self, dots: &[f32], projected: &[f32]) -> f32 {
        match self {
            Self::OverFaces(triangle) => (1.0 - square(triangle, dots)).max(0.0),
            Self::OverDimensions(triangle) => square(triangle, projected),
        }
    }
}

/// ‖Fᵀv‖²
fn square(mut triangle: &[f32], vector: &[f32]) -> f32 {
    let terms = (1..=vector.len()).map(|length| {
        let column;
        (column, triangle) = triangle.split_at(length);
        // Vector instructions do not pay for a short column.
        match length {
            ..16 => column.iter().zip(vector).map(|(a, b)| a * b).sum(),
            _ => simd::dot(column, &vector[..length]),
        }
    });
    terms.map(|term: f32| term * term).sum()
}

pub fn residuals<'a>(
    spans: impl Iterator<Item = (&'a Subject, &'a Span)> + Clone,
    probe: &ProjectedProbe,
) -> Vec<f32> {
    dots_by_subject(spans, &probe.carried_back, |span, dots| {
        span.residual(dots, &probe.projected)
    })
}

/// The residuals with no spans at hand and no projection, and whether every face took part.
pub fn residuals_unprepared<'a>(
    subjects: impl Iterator<Item = &'a Subject>,
    probe: &[f32],
    ridge: f64,
) -> (Vec<f32>, bool) {
    let mut whole = true;
    let residuals = subjects.map(|subject| {
        whole &= subject.count() <= UNPREPARED_FACES;
        let nearest = nearest_faces(subject, probe, UNPREPARED_FACES);
        let (cosines, faces): (Vec<_>, Vec<_>) = nearest.into_iter().unzip();
        let faces = matrix_of(faces.into_iter().map(|face| subject.face(face)).collect());
        Span::new(faces.as_view(), &[1.0; UNPREPARED_FACES], ridge).residual(&cosines, probe)
    });
    (residuals.collect(), whole)
}
