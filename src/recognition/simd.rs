//! The inner loops of serving, on the widest vector instructions that the processor has.

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};

/// The columns of a matrix, as slices.
pub fn columns(matrix: &DMatrix<f32>) -> impl Iterator<Item = &[f32]> {
    matrix.as_slice().chunks_exact(matrix.nrows().max(1))
}

/// The dot product of `probe` with each of `vectors`.
pub fn dots<'a>(vectors: impl Iterator<Item = &'a [f32]>, probe: &[f32]) -> Vec<f32> {
    struct Dots<'p, I>(I, &'p [f32]);
    impl<'a, I: Iterator<Item = &'a [f32]>> WithSimd for Dots<'_, I> {
        type Output = Vec<f32>;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
            let mut dots = Vec::with_capacity(self.0.size_hint().0);
            for vector in self.0 {
                dots.push(dot_with(simd, vector, self.1));
            }
            dots
        }
    }
    Arch::new().dispatch(Dots(vectors, probe))
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    struct Dot<'a>(&'a [f32], &'a [f32]);
    impl WithSimd for Dot<'_> {
        type Output = f32;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            dot_with(simd, self.0, self.1)
        }
    }
    Arch::new().dispatch(Dot(a, b))
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(a), S::as_simd_f32s(b));
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    // Four running sums hide the latency of an addition.
    let mut sums = [simd.splat_f32s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f32s(a[lane], b[lane], sums[lane]);
        }
    }
    let mut sum = simd.add_f32s(
        simd.add_f32s(sums[0], sums[1]),
        simd.add_f32s(sums[2], sums[3]),
    );
    for (a, b) in a_rest.iter().zip(b_rest) {
        sum = simd.mul_add_e_f32s(*a, *b, sum);
    }
    simd.reduce_sum_f32s(sum) + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f32>()
}

/// Adds the columns of `matrix`, each times its weight, to `sum`.
pub fn add_columns(sum: &mut [f32], matrix: &DMatrix<f32>, weights: &[f32]) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (column, weight) in columns(matrix).zip(weights) {
                for (sum, value) in sum.iter_mut().zip(column) {
                    *sum += weight * value;
                }
            }
        },
    );
}

/// Scales `vector` to unit length and returns the factor. One too short to have a direction
/// becomes zero.
pub fn normalise(vector: &mut [f32]) -> f32 {
    let length = dot(vector, vector).sqrt();
    let factor = if length > 1e-6 { length.recip() } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= factor);
    factor
}

/// [`normalise`] for each column.
pub fn normalise_columns(matrix: &mut DMatrix<f32>) -> Vec<f32> {
    let rows = matrix.nrows();
    matrix
        .as_mut_slice()
        .chunks_exact_mut(rows)
        .map(normalise)
        .collect()
}
