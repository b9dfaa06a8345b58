//! Heavy products and factorisations: faer, working in place on nalgebra's storage.
//!
//! faer is slow to compile, so no other module calls it.

use faer::linalg::matmul::{matmul, triangular, triangular::BlockStructure};
use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, MatMut, MatRef, Par, Side};
use nalgebra::{DMatrix, DMatrixView, DVector};

use super::TrainError;

pub type Matrix = DMatrix<f64>;
pub type Vector = DVector<f64>;

/// `f64` to train, `f32` to serve.
pub trait Real: faer::traits::RealField + nalgebra::RealField + Copy + From<f32> {}
impl Real for f32 {}
impl Real for f64 {}

/// A whole matrix, or a run of its columns.
pub trait Columns<'a, T: Real>: Into<DMatrixView<'a, T>> {}
impl<'a, T: Real, M: Into<DMatrixView<'a, T>>> Columns<'a, T> for M {}

fn view<'a, T: Real>(matrix: impl Columns<'a, T>) -> MatRef<'a, T> {
    let matrix: DMatrixView<'a, T> = matrix.into();
    let ((rows, columns), (_, stride)) = (matrix.shape(), matrix.strides());
    // SAFETY: the same elements, at the same strides, borrowed for the same lifetime as `matrix`.
    unsafe { MatRef::from_raw_parts(matrix.as_ptr(), rows, columns, 1, stride as isize) }
}

fn view_mut<T: Real>(matrix: &mut DMatrix<T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

fn owned(matrix: MatRef<f64>) -> Matrix {
    let mut copy = Matrix::zeros(matrix.nrows(), matrix.ncols());
    view_mut(&mut copy).copy_from(matrix);
    copy
}

fn product<T: Real>(a: MatRef<T>, b: MatRef<T>) -> DMatrix<T> {
    let mut result = DMatrix::zeros(a.nrows(), b.ncols());
    matmul(
        view_mut(&mut result),
        Accum::Replace,
        a,
        b,
        T::from(1.0),
        Par::Seq,
    );
    result
}

fn times_own_transpose<T: Real>(a: MatRef<T>) -> DMatrix<T> {
    use BlockStructure::{Rectangular, TriangularLower};
    let mut result = DMatrix::zeros(a.nrows(), a.nrows());
    triangular::matmul(
        view_mut(&mut result),
        TriangularLower,
        Accum::Replace,
        a,
        Rectangular,
        a.transpose(),
        Rectangular,
        T::from(1.0),
        Par::Seq,
    );
    result.fill_upper_triangle_with_lower_triangle();
    result
}

/// A·B
pub fn mul<'a, 'b, T: Real>(a: impl Columns<'a, T>, b: impl Columns<'b, T>) -> DMatrix<T> {
    product(view(a), view(b))
}

/// Aᵀ·B
pub fn tr_mul<'a, 'b, T: Real>(a: impl Columns<'a, T>, b: impl Columns<'b, T>) -> DMatrix<T> {
    product(view(a).transpose(), view(b))
}

/// A·Bᵀ
pub fn mul_tr<'a, 'b, T: Real>(a: impl Columns<'a, T>, b: impl Columns<'b, T>) -> DMatrix<T> {
    product(view(a), view(b).transpose())
}

/// Aᵀ·A
pub fn gram<'a, T: Real>(a: impl Columns<'a, T>) -> DMatrix<T> {
    times_own_transpose(view(a).transpose())
}

/// A·Aᵀ
pub fn scatter<'a, T: Real>(a: impl Columns<'a, T>) -> DMatrix<T> {
    times_own_transpose(view(a))
}

/// L, where L·Lᵀ is a positive semi-definite matrix plus a ridge.
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Raises the ridge if rounding has left the sum indefinite.
    pub fn new(mut matrix: Matrix, ridge: f64) -> Self {
        let mut step = ridge;
        loop {
            for index in 0..matrix.nrows() {
                matrix[(index, index)] += step;
            }
            if let Some(factor) = Self::exact(&matrix) {
                return factor;
            }
            step = (step * 10.0).max(1e-12);
            assert!(step.is_finite(), "features must be finite");
        }
    }

    pub fn exact(matrix: &Matrix) -> Option<Self> {
        view(matrix).llt(Side::Lower).ok().map(Self)
    }

    pub fn factor(&self) -> Matrix {
        owned(self.0.L())
    }

    /// L⁻ᵀ
    pub fn inverse_factor(&self) -> Matrix {
        let size = self.0.L().nrows();
        let mut inverse = Matrix::zeros(size, size);
        invert_lower_triangular(view_mut(&mut inverse).transpose_mut(), self.0.L(), Par::Seq);
        inverse
    }

    /// (L·Lᵀ)⁻¹
    pub fn inverse(&self) -> Matrix {
        owned(self.0.inverse().as_ref())
    }

    /// (L·Lᵀ)⁻¹·B
    pub fn solve(&self, mut b: Matrix) -> Matrix {
        self.0.solve_in_place(view_mut(&mut b));
        b
    }
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors as columns.
pub fn eigen(matrix: &Matrix) -> Result<(Vec<f64>, Matrix), TrainError> {
    let eigen = view(matrix)
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| TrainError)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    Ok((values, owned(eigen.U().reverse_cols())))
}
