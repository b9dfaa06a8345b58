//! The inner loops of serving, on vector instructions chosen at run time.

use std::slice::ChunksExact;

use nalgebra::DMatrix;
use pulp::{Arch, Simd, WithSimd};

/// Defines a function whose body is compiled once for each instruction set.
macro_rules! vectorised {
    ($(#[$doc:meta])* fn $name:ident<$life:lifetime>($simd:ident, $($argument:ident: $kind:ty),*) -> $output:ty $body:block) => {
        $(#[$doc])*
        pub fn $name<$life>($($argument: $kind),*) -> $output {
            struct Call<$life>(($($kind,)*));
            impl<$life> WithSimd for Call<$life> {
                type Output = $output;
                #[inline(always)]
                fn with_simd<S: Simd>(self, $simd: S) -> $output {
                    let ($($argument,)*) = self.0;
                    $body
                }
            }
            Arch::new().dispatch(Call(($($argument,)*)))
        }
    };
}

/// The columns of a matrix, as slices.
pub fn columns(matrix: &DMatrix<f32>) -> ChunksExact<'_, f32> {
    matrix.as_slice().chunks_exact(matrix.nrows().max(1))
}

/// The dot product of `probe` with each of `vectors`.
pub fn dots<'a>(vectors: impl Iterator<Item = &'a [f32]>, probe: &[f32]) -> Vec<f32> {
    struct Dots<'p, I>(I, &'p [f32]);
    impl<'a, I: Iterator<Item = &'a [f32]>> WithSimd for Dots<'_, I> {
        type Output = Vec<f32>;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
            let Self(mut vectors, probe) = self;
            let mut dots = Vec::with_capacity(vectors.size_hint().0);
            loop {
                match [(); 4].map(|()| vectors.next()) {
                    [Some(a), Some(b), Some(c), Some(d)] => {
                        dots.extend(four_dots(simd, [a, b, c, d], probe));
                    }
                    last => {
                        for vector in last.into_iter().flatten() {
                            dots.push(four_dots(simd, [vector; 4], probe)[0]);
                        }
                        return dots;
                    }
                }
            }
        }
    }
    Arch::new().dispatch(Dots(vectors, probe))
}

vectorised! {
    fn dot<'a>(simd, a: &'a [f32], b: &'a [f32]) -> f32 {
        dot_with(simd, a, b)
    }
}

vectorised! {
    /// Adds `weight` times `vector` to `sum`.
    fn add_scaled<'a>(simd, sum: &'a mut [f32], weight: f32, vector: &'a [f32]) -> () {
        add_scaled_with(simd, sum, weight, vector)
    }
}

vectorised! {
    /// The columns from `first` on, each times its weight, summed.
    fn combine<'a>(simd, matrix: &'a DMatrix<f32>, first: usize, weights: &'a [f32]) -> Vec<f32> {
        let mut sum = vec![0.0; matrix.nrows()];
        for (column, &weight) in columns(matrix).skip(first).zip(weights) {
            add_scaled_with(simd, &mut sum, weight, column);
        }
        sum
    }
}

vectorised! {
    /// The columns that `weights` name, each times its weight, summed in `f64`.
    fn combine_some<'a>(_simd, matrix: &'a DMatrix<f32>, weights: &'a [(usize, f64)]) -> Vec<f64> {
        let rows = matrix.nrows();
        let mut sum = vec![0.0; rows];
        // Four at a time, so that the sum is read and written less often.
        for group in weights.chunks(4) {
            let terms: [_; 4] = std::array::from_fn(|place| {
                let (index, weight) = group.get(place).copied().unwrap_or_default();
                (&matrix.as_slice()[index * rows..][..rows], weight)
            });
            let [(a, wa), (b, wb), (c, wc), (d, wd)] = terms;
            for ((((sum, &a), &b), &c), &d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum += wa * f64::from(a) + wb * f64::from(b) + wc * f64::from(c) + wd * f64::from(d);
            }
        }
        sum
    }
}

vectorised! {
    /// Uᵀy and U·Uᵀy, reading U once.
    fn project<'a>(simd, matrix: &'a DMatrix<f32>, probe: &'a [f32]) -> (Vec<f32>, Vec<f32>) {
        project_with(simd, matrix, probe, |_| probe.len())
    }
}

vectorised! {
    /// U·Uᵀy for an upper triangle U, reading little more than that triangle.
    fn project_upper<'a>(simd, upper: &'a DMatrix<f32>, probe: &'a [f32]) -> Vec<f32> {
        project_with(simd, upper, probe, |columns| columns.next_multiple_of(16).min(probe.len())).1
    }
}

vectorised! {
    /// Replaces x by (L·Lᵀ)⁻¹·x, for a lower triangle L.
    fn solve_factored<'a>(simd, lower: &'a DMatrix<f32>, vector: &'a mut [f32]) -> () {
        for (index, column) in columns(lower).enumerate() {
            let (known, below) = vector.split_at_mut(index + 1);
            known[index] /= column[index];
            add_scaled_with(simd, below, -known[index], &column[index + 1..]);
        }
        for (index, column) in columns(lower).enumerate().rev() {
            let known = dot_with(simd, &column[index + 1..], &vector[index + 1..]);
            vector[index] = (vector[index] - known) / column[index];
        }
    }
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

/// Four streams keep the memory busier than one, and share the loads of the probe.
#[inline(always)]
fn four_dots<S: Simd>(simd: S, vectors: [&[f32]; 4], probe: &[f32]) -> [f32; 4] {
    let (whole, tail) = S::as_simd_f32s(probe);
    let [a, b, c, d] = vectors.map(|vector| S::as_simd_f32s(vector));
    let mut sums = [simd.splat_f32s(0.0); 4];
    for ((((&y, &a), &b), &c), &d) in whole.iter().zip(a.0).zip(b.0).zip(c.0).zip(d.0) {
        for (sum, x) in sums.iter_mut().zip([a, b, c, d]) {
            *sum = simd.mul_add_e_f32s(x, y, *sum);
        }
    }
    let mut dots = [0.0; 4];
    for ((dot, sum), (_, rest)) in dots.iter_mut().zip(sums).zip([a, b, c, d]) {
        *dot = simd.reduce_sum_f32s(sum) + rest.iter().zip(tail).map(|(x, y)| x * y).sum::<f32>();
    }
    dots
}

/// `height` gives how many rows it takes to hold all that is not zero in so many first columns.
#[inline(always)]
fn project_with<S: Simd>(
    simd: S,
    matrix: &DMatrix<f32>,
    probe: &[f32],
    height: impl Fn(usize) -> usize,
) -> (Vec<f32>, Vec<f32>) {
    let (mut weights, mut sum) = (vec![0.0; matrix.ncols()], vec![0.0; probe.len()]);
    for (first, weights) in (0..).step_by(4).zip(weights.chunks_mut(4)) {
        let (count, rows) = (weights.len(), height(first + weights.len()));
        // A last group of fewer repeats a column, with no weight.
        let start = |place: usize| (first + place.min(count - 1)) * probe.len();
        let four = std::array::from_fn(|place| &matrix.as_slice()[start(place)..][..rows]);
        let mut dots = four_dots(simd, four, &probe[..rows]);
        dots[count..].fill(0.0);
        weights.copy_from_slice(&dots[..count]);
        let ([a, b, c, d], [wa, wb, wc, wd]) = (four, dots);
        for ((((sum, a), b), c), d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *sum += (wa * a + wb * b) + (wc * c + wd * d);
        }
    }
    (weights, sum)
}

/// The compiler vectorises this by itself, for the instructions of the caller.
#[inline(always)]
fn add_scaled_with<S: Simd>(_: S, sum: &mut [f32], weight: f32, vector: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(vector) {
        *sum += weight * value;
    }
}

pub fn scale(vector: &mut [f32], factor: f32) {
    vector.iter_mut().for_each(|value| *value *= factor);
}

/// What brings a vector of this squared length to unit length; zero if it is too short to have a
/// direction.
pub fn unit_factor(square: f32) -> f32 {
    if square > 1e-12 {
        square.sqrt().recip()
    } else {
        0.0
    }
}

/// Scales each column to unit length, and returns the factors.
pub fn normalise_columns(matrix: &mut DMatrix<f32>) -> Vec<f32> {
    let rows = matrix.nrows();
    let factors = matrix.as_mut_slice().chunks_exact_mut(rows).map(|column| {
        let factor = unit_factor(dot(column, column));
        scale(column, factor);
        factor
    });
    factors.collect()
}
