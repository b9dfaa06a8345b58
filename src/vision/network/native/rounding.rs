//! Bytes in place of floats, of which a processor multiplies four times as many at once.
//!
//! Each pixel is rounded to 128 levels of its own range, and each output's weights to a scale of
//! their own. Over a whole network that moves an embedding to a cosine of about 0.999.
//!
//! A word holds four bytes: those of one lane in four consecutive blocks.

use super::simd::{Block, LANES, Simd};

const TOP_LEVEL: f32 = 127.0;
/// AVX2 sums each half of this many words in 16 bits, before it widens the sums.
pub const RUN: usize = 8;
/// A pixel's values are rounded in groups of this many.
pub const GROUP: usize = 4 * LANES;

/// A pixel's values are `lowest + level * unit`.
#[derive(Clone, Copy)]
pub struct Levels {
    pub lowest: f32,
    pub unit: f32,
}

#[inline(always)]
pub fn round_pixel<S: Simd>(simd: S, values: &[Block], words: &mut [Block]) -> Levels {
    let (mut lowest, mut highest) = (simd.splat(0.0), simd.splat(0.0));
    for values in values {
        lowest = simd.min(lowest, simd.load(values));
        highest = simd.max(highest, simd.load(values));
    }
    let lowest = -simd.largest(simd.mul(lowest, simd.splat(-1.0)));
    let unit = ((simd.largest(highest) - lowest) / TOP_LEVEL).max(1e-15);
    let (scale, shift) = (simd.splat(unit.recip()), simd.splat(-lowest / unit));
    for ([a, b, c, d], words) in values.as_chunks().0.iter().zip(words) {
        *words = simd.store(simd.bytes(
            simd.mul_add(simd.load(a), scale, shift),
            simd.mul_add(simd.load(b), scale, shift),
            simd.mul_add(simd.load(c), scale, shift),
            simd.mul_add(simd.load(d), scale, shift),
        ));
    }
    Levels { lowest, unit }
}

/// One output's weights, which are `unit` times the bytes of `words`.
pub struct RoundedWeights {
    pub words: Vec<f32>,
    pub unit: f32,
    /// The sum of the bytes.
    pub total: f32,
}

/// Takes the finest unit at which no pixel can overflow the 16-bit sums of a run.
pub fn round_weights(weights: &[f32]) -> RoundedWeights {
    let groups = weights.as_chunks::<GROUP>().0.iter();
    let words: Vec<[f32; 4]> = groups
        .flat_map(|group| {
            (0..LANES).map(|lane| std::array::from_fn(|byte| group[byte * LANES + lane]))
        })
        .collect();
    // Rounding adds at most a half to each of a sum's weights.
    let room = f32::from(i16::MAX) / TOP_LEVEL - RUN as f32;
    let mut unit = 1e-15f32;
    for run in words.chunks(RUN) {
        let (mut above, mut below, mut largest) = ([0f32; 4], [0f32; 4], [0f32; 4]);
        for word in run {
            for byte in 0..4 {
                above[byte] += word[byte].max(0.0);
                below[byte] -= word[byte].min(0.0);
                largest[byte] = largest[byte].max(word[byte].abs());
            }
        }
        let sums = [above, below]
            .into_iter()
            .flat_map(|[a, b, c, d]| [(a + b) / room, (c + d) / room]);
        unit = sums
            .chain(largest.map(|weight| weight / f32::from(i8::MAX)))
            .fold(unit, f32::max);
    }
    let round = |weight: f32| (weight / unit + 0.5f32.copysign(weight)) as i8;
    let bytes: Vec<i8> = words.as_flattened().iter().copied().map(round).collect();
    RoundedWeights {
        total: bytes.iter().copied().map(i32::from).sum::<i32>() as f32,
        words: bytes
            .as_chunks::<4>()
            .0
            .iter()
            .copied()
            .map(bytemuck::cast)
            .collect(),
        unit,
    }
}
