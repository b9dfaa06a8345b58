//! Leave-out regression errors from one inverse, where the definitions need one for each face.

use std::ops::Range;

use nalgebra::DMatrixView;

use crate::recognition::batch::Batch;
use crate::recognition::linalg::{Cholesky, Matrix, gram, mul, scatter, tr_mul};

/// The ridge of a regression on `faces` faces. Its floor stands in for a rank-revealing
/// factorisation: it hides only directions that are below the resolution of `f32` features.
pub fn scaled_ridge(ridge: f64, faces: usize) -> f64 {
    ridge.max(2e-8) * faces as f64
}

/// What is left of each group of faces after regressing it on all the faces outside the group.
pub fn leave_out_errors(faces: DMatrixView<f64>, groups: &[Range<usize>], ridge: f64) -> Matrix {
    if faces.ncols() > faces.nrows() {
        let inverse = Cholesky::new(scatter(faces), ridge).inverse();
        return leave_out_errors_given(&inverse, faces, groups, ridge);
    }
    // With G = (XᵀX + λI)⁻¹, group i's errors are X·G[:, i]·G[i, i]⁻¹.
    let mut weights = Cholesky::new(gram(faces), ridge).inverse();
    for group in groups {
        let block = weights
            .view_range(group.clone(), group.clone())
            .into_owned();
        divide_columns(&mut weights, group, block);
    }
    mul(faces, &weights)
}

/// The same from C = (XXᵀ + λI)⁻¹, where X may hold more than `faces`: group i's errors are
/// λ·C·Xᵢ·(I − XᵢᵀCXᵢ)⁻¹.
pub fn leave_out_errors_given(
    inverse: &Matrix,
    faces: DMatrixView<f64>,
    groups: &[Range<usize>],
    ridge: f64,
) -> Matrix {
    let mut errors = mul(inverse, faces);
    for group in groups {
        let (start, count) = (group.start, group.len());
        let leverage = tr_mul(faces.columns(start, count), errors.columns(start, count));
        divide_columns(
            &mut errors,
            group,
            Matrix::identity(count, count) - leverage,
        );
    }
    errors * ridge
}

fn divide_columns(matrix: &mut Matrix, group: &Range<usize>, divisor: Matrix) {
    let (start, count) = (group.start, group.len());
    if count == 1 {
        matrix
            .column_mut(start)
            .unscale_mut(divisor[0].max(f64::EPSILON));
    } else {
        let quotient = mul(
            matrix.columns(start, count),
            &Cholesky::new(divisor, 0.0).inverse(),
        );
        matrix.columns_mut(start, count).copy_from(&quotient);
    }
}

/// What is left of each face after regressing it on its subject's other faces. A subject's only
/// face gives no column.
pub fn within_class_errors(batch: &Batch<f64>, ridge: f64) -> Matrix {
    let mut errors = Vec::with_capacity(batch.faces.len());
    for faces in batch.each_subject().filter(|faces| faces.ncols() > 1) {
        let alone: Vec<_> = (0..faces.ncols()).map(|face| face..face + 1).collect();
        let ridge = scaled_ridge(ridge, faces.ncols() - 1);
        errors.extend_from_slice(leave_out_errors(faces, &alone, ridge).as_slice());
    }
    let dimensions = batch.faces.nrows();
    Matrix::from_vec(dimensions, errors.len() / dimensions, errors)
}
