//! Matrix products. A large one is shared between two threads.

use faer::linalg::matmul::triangular::BlockStructure::{
    self, Rectangular, TriangularLower, TriangularUpper,
};
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::DMatrix;

use super::{Columns, Real, tidily, view, view_mut};
use crate::recognition::parallel::both;

/// A product of this many multiplications takes milliseconds, and repays starting a thread.
const LARGE: usize = 1 << 27;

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
    symmetric(a.transpose(), a)
}

/// A·Aᵀ
pub fn scatter<'a, T: Real>(a: impl Columns<'a, T>) -> DMatrix<T> {
    let a = view(a);
    symmetric(a, a.transpose())
}

/// U·B, for an upper triangle U.
pub fn upper_mul<T: Real>(upper: &DMatrix<T>, b: &DMatrix<T>) -> DMatrix<T> {
    shaped_product((view(upper), TriangularUpper), view(b))
}

/// Uᵀ·S·U, for an upper triangle U and a symmetric S.
pub fn congruence<T: Real>(upper: &DMatrix<T>, symmetric: &DMatrix<T>) -> DMatrix<T> {
    let lower = (view(upper).transpose(), TriangularLower);
    let half = shaped_product(lower, view(symmetric));
    lower_of(lower, (view(&half).transpose(), Rectangular))
}

/// U·Uᵀ, for an upper triangle U.
pub(super) fn upper_scatter<T: Real>(upper: &DMatrix<T>) -> DMatrix<T> {
    let upper = view(upper);
    lower_of(
        (upper, TriangularUpper),
        (upper.transpose(), TriangularLower),
    )
}

/// A matrix, and the part of it that is not zero or that is wanted.
type Shaped<M> = (M, BlockStructure);

fn write<T: Real>(result: Shaped<MatMut<T>>, a: Shaped<MatRef<T>>, b: Shaped<MatRef<T>>) {
    let one = T::from(1.0);
    tidily(|| match [result.1, a.1, b.1] {
        [Rectangular, Rectangular, Rectangular] => {
            matmul(result.0, Accum::Replace, a.0, b.0, one, Par::Seq);
        }
        [shape, ..] => {
            let replace = Accum::Replace;
            triangular::matmul(result.0, shape, replace, a.0, a.1, b.0, b.1, one, Par::Seq);
        }
    });
}

fn product<T: Real>(a: MatRef<T>, b: MatRef<T>) -> DMatrix<T> {
    shaped_product((a, Rectangular), b)
}

fn shaped_product<T: Real>(a: Shaped<MatRef<T>>, b: MatRef<T>) -> DMatrix<T> {
    let mut result = DMatrix::zeros(a.0.nrows(), b.ncols());
    let fill = |part: MatMut<T>, b: MatRef<T>| write((part, Rectangular), a, (b, Rectangular));
    if result.len() * b.nrows() < LARGE {
        fill(view_mut(&mut result), b);
    } else {
        let middle = b.ncols() / 2;
        let (parts, b) = (
            view_mut(&mut result).split_at_col_mut(middle),
            b.split_at_col(middle),
        );
        both(|| fill(parts.0, b.0), || fill(parts.1, b.1));
    }
    result
}

/// A·B, known to be symmetric.
fn symmetric<T: Real>(a: MatRef<T>, b: MatRef<T>) -> DMatrix<T> {
    let (size, depth) = a.shape();
    if size * size / 2 * depth < LARGE {
        return lower_of((a, Rectangular), (b, Rectangular));
    }
    // Two triangles on the diagonal are as much work as the square below them.
    let mut result = DMatrix::zeros(size, size);
    let (first, _, square, second) = view_mut(&mut result).split_at_mut(size / 2, size / 2);
    let ((top, bottom), (left, right)) = (a.split_at_row(size / 2), b.split_at_col(size / 2));
    let [top, bottom, left, right] = [top, bottom, left, right].map(|it| (it, Rectangular));
    let triangles = || {
        write((first, TriangularLower), top, left);
        write((second, TriangularLower), bottom, right);
    };
    both(triangles, || write((square, Rectangular), bottom, left));
    mirrored(result)
}

/// A·B from its lower triangle alone.
fn lower_of<T: Real>(a: Shaped<MatRef<T>>, b: Shaped<MatRef<T>>) -> DMatrix<T> {
    let mut result = DMatrix::zeros(a.0.nrows(), b.0.ncols());
    write((view_mut(&mut result), TriangularLower), a, b);
    mirrored(result)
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
