//! Heavy products and factorisations: faer, working in place on nalgebra's storage.
//!
//! faer is slow to compile, so no other module calls it.

mod factors;
mod products;

use faer::{MatMut, MatRef};
use nalgebra::{DMatrix, DMatrixView};

pub use factors::{Cholesky, eigen};
pub use products::{congruence, gram, mul, mul_tr, scatter, tr_mul, upper_mul};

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

/// nalgebra's own `cast` indexes every element, and takes ten times as long.
pub fn widened(matrix: &DMatrix<f32>) -> Matrix {
    converted(matrix, f64::from)
}

pub fn narrowed(matrix: &Matrix) -> DMatrix<f32> {
    converted(matrix, |value| value as f32)
}

fn converted<A: Real, B: Real>(matrix: &DMatrix<A>, convert: impl Fn(A) -> B) -> DMatrix<B> {
    let values = matrix.as_slice().iter().map(|&value| convert(value));
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), values.collect())
}

/// Wraps every call to faer. Its kernels leave the upper halves of the AVX registers in use, and
/// until those are cleared, code built without AVX is slow: `exp` takes sixty times as long.
fn tidily<T>(call: impl FnOnce() -> T) -> T {
    let result = call();
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the processor has the instruction.
        unsafe { std::arch::x86_64::_mm256_zeroupper() }
    }
    result
}
