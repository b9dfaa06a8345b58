//! Heavy products and factorisations: faer, working in place on nalgebra's storage.
//!
//! faer is slow to compile, so no other module calls it.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{
    LltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::linalg::matmul::triangular::BlockStructure::{
    Rectangular, TriangularLower, TriangularUpper,
};
use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, MatMut, MatRef, Par, Side, Spec};
use nalgebra::{DMatrix, DMatrixView};

use super::TrainError;

/// Up to this size, faer takes longer to set up than plain loops take to finish.
const SMALL: usize = 12;

pub type Matrix = DMatrix<f64>;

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

fn lower<T: Real>(a: MatRef<T>, b: MatRef<T>) -> DMatrix<T> {
    let mut result = DMatrix::zeros(a.nrows(), b.ncols());
    triangular::matmul(
        view_mut(&mut result),
        TriangularLower,
        Accum::Replace,
        a,
        Rectangular,
        b,
        Rectangular,
        T::from(1.0),
        Par::Seq,
    );
    result
}

/// Copies the lower triangle into the upper, in strips that stay in the cache.
fn mirrored<T: Real>(mut matrix: DMatrix<T>) -> DMatrix<T> {
    let size = matrix.nrows();
    let values = matrix.as_mut_slice();
    for top in (0..size).step_by(16) {
        for column in top..size {
            for row in top..column.min(top + 16) {
                values[column * size + row] = values[row * size + column];
            }
        }
    }
    matrix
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
    let a = view(a);
    mirrored(lower(a.transpose(), a))
}

/// A·Aᵀ
pub fn scatter<'a, T: Real>(a: impl Columns<'a, T>) -> DMatrix<T> {
    let a = view(a);
    mirrored(lower(a, a.transpose()))
}

/// The lower triangle of A·B, for a product known to be symmetric. The rest is zero.
pub fn lower_product(a: &Matrix, b: &Matrix) -> Matrix {
    lower(view(a), view(b))
}

/// L, where L·Lᵀ is a positive semi-definite matrix plus a ridge.
pub struct Cholesky(Matrix);

impl Cholesky {
    /// Raises the ridge if rounding has left the sum indefinite.
    pub fn new(mut matrix: Matrix, ridge: f64) -> Self {
        let diagonal = matrix.diagonal();
        let mut ridge = ridge;
        loop {
            matrix.set_diagonal(&diagonal.add_scalar(ridge));
            if factorise(&mut matrix) {
                return Self(matrix);
            }
            // A failed attempt leaves the upper triangle as it was.
            matrix.fill_lower_triangle_with_upper_triangle();
            ridge = (ridge * 10.0).max(1e-12);
            assert!(ridge.is_finite(), "features must be finite");
        }
    }

    pub fn exact(mut matrix: Matrix) -> Option<Self> {
        factorise(&mut matrix).then_some(Self(matrix))
    }

    pub fn factor(&self) -> &Matrix {
        &self.0
    }

    /// L⁻ᵀ
    pub fn inverse_factor(&self) -> Matrix {
        let size = self.0.nrows();
        if size <= SMALL {
            let mut inverse = Matrix::identity(size, size);
            self.0.tr_solve_lower_triangular_unchecked_mut(&mut inverse);
            return inverse;
        }
        let mut inverse = Matrix::zeros(size, size);
        invert_lower_triangular(
            view_mut(&mut inverse).transpose_mut(),
            view(&self.0),
            Par::Seq,
        );
        inverse
    }

    /// (L·Lᵀ)⁻¹
    pub fn inverse(&self) -> Matrix {
        let upper = self.inverse_factor();
        if upper.nrows() <= SMALL {
            return &upper * upper.transpose();
        }
        let mut inverse = Matrix::zeros(upper.nrows(), upper.nrows());
        triangular::matmul(
            view_mut(&mut inverse),
            TriangularLower,
            Accum::Replace,
            view(&upper),
            TriangularUpper,
            view(&upper).transpose(),
            TriangularLower,
            1.0,
            Par::Seq,
        );
        mirrored(inverse)
    }

    /// (L·Lᵀ)⁻¹·b, for one column b.
    pub fn solve(&self, mut b: Matrix) -> Matrix {
        self.0.solve_lower_triangular_unchecked_mut(&mut b);
        self.0.tr_solve_lower_triangular_unchecked_mut(&mut b);
        b
    }
}

/// Replaces a symmetric matrix by its Cholesky factor, if it has one.
fn factorise(matrix: &mut Matrix) -> bool {
    let scratch = cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Spec::default());
    let mut scratch = MemBuffer::new(scratch);
    let (stack, plain) = (MemStack::new(&mut scratch), LltRegularization::default());
    let done = cholesky_in_place(view_mut(matrix), plain, Par::Seq, stack, Spec::default()).is_ok();
    if done {
        matrix.fill_upper_triangle(0.0, 1);
    }
    done
}

/// A symmetric matrix's eigenvalues, largest first, and its eigenvectors as columns.
pub fn eigen<T: Real>(matrix: &DMatrix<T>) -> Result<(Vec<T>, DMatrix<T>), TrainError> {
    let eigen = view(matrix)
        .self_adjoint_eigen(Side::Lower)
        .map_err(|_| TrainError)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    let mut vectors = DMatrix::zeros(matrix.nrows(), matrix.ncols());
    view_mut(&mut vectors).copy_from(eigen.U().reverse_cols());
    Ok((values, vectors))
}
