//! Cholesky factors and eigenvectors.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{
    LltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Par, Side, Spec};
use nalgebra::DMatrix;

use super::products::upper_scatter;
use super::{Matrix, Real, tidily, view, view_mut};
use crate::recognition::TrainError;

/// Up to this size, faer takes longer to set up than plain loops take to finish.
const SMALL: usize = 12;

/// L, where L·Lᵀ is a positive semi-definite matrix plus a ridge.
pub struct Cholesky<T = f64>(DMatrix<T>);

impl<T: Real> Cholesky<T> {
    /// Raises the ridge if rounding has left the sum indefinite.
    pub fn new(mut matrix: DMatrix<T>, ridge: f64) -> Self {
        let diagonal = matrix.diagonal();
        let mut ridge = ridge;
        loop {
            matrix.set_diagonal(&diagonal.add_scalar(nalgebra::convert(ridge)));
            if factorise(&mut matrix) {
                return Self(matrix);
            }
            // A failed attempt leaves the upper triangle as it was.
            matrix.fill_lower_triangle_with_upper_triangle();
            ridge = (ridge * 10.0).max(1e-12);
            assert!(ridge.is_finite(), "features must be finite");
        }
    }

    pub fn exact(mut matrix: DMatrix<T>) -> Option<Self> {
        factorise(&mut matrix).then_some(Self(matrix))
    }

    pub fn factor(&self) -> &DMatrix<T> {
        &self.0
    }
}

impl Cholesky {
    /// L⁻ᵀ
    pub fn inverse_factor(&self) -> Matrix {
        let size = self.0.nrows();
        if size <= SMALL {
            let mut inverse = Matrix::identity(size, size);
            self.0.tr_solve_lower_triangular_unchecked_mut(&mut inverse);
            return inverse;
        }
        let mut inverse = Matrix::zeros(size, size);
        let transposed = view_mut(&mut inverse).transpose_mut();
        tidily(|| invert_lower_triangular(transposed, view(&self.0), Par::Seq));
        inverse
    }

    /// (L·Lᵀ)⁻¹
    pub fn inverse(&self) -> Matrix {
        let upper = self.inverse_factor();
        if upper.nrows() <= SMALL {
            return &upper * upper.transpose();
        }
        upper_scatter(&upper)
    }

    /// (L·Lᵀ)⁻¹·b, for one column b.
    pub fn solve(&self, mut b: Matrix) -> Matrix {
        self.0.solve_lower_triangular_unchecked_mut(&mut b);
        self.0.tr_solve_lower_triangular_unchecked_mut(&mut b);
        b
    }
}

/// Replaces a symmetric matrix by its Cholesky factor, if it has one.
fn factorise<T: Real>(matrix: &mut DMatrix<T>) -> bool {
    let scratch = cholesky_in_place_scratch::<T>(matrix.nrows(), Par::Seq, Spec::default());
    let mut scratch = MemBuffer::new(scratch);
    let (stack, plain) = (MemStack::new(&mut scratch), LltRegularization::default());
    let lower = view_mut(matrix);
    let done = tidily(|| cholesky_in_place(lower, plain, Par::Seq, stack, Spec::default()).is_ok());
    if done {
        matrix.fill_upper_triangle(T::from(0.0), 1);
    }
    done
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors as columns.
pub fn eigen<T: Real>(matrix: &DMatrix<T>) -> Result<(Vec<T>, DMatrix<T>), TrainError> {
    let eigen = tidily(|| view(matrix).self_adjoint_eigen(Side::Lower)).map_err(|_| TrainError)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    let mut vectors = DMatrix::zeros(matrix.nrows(), matrix.ncols());
    view_mut(&mut vectors).copy_from(eigen.U().reverse_cols());
    Ok((values, vectors))
}
