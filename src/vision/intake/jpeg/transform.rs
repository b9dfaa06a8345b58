//! From a block's coefficients to its samples, at any of four sizes, and from samples to RGB.

use std::{array::from_fn, f32::consts::PI};

use libjpeg_turbo_rs::common::quant_table::NATURAL_ORDER as ZIGZAG_INDEX;

/// The inverse cosine transform of a block's lowest `SIDE` × `SIDE` frequencies, which gives the
/// block scaled down to that size.
pub struct Transform<const SIDE: usize> {
    /// By frequency, then by position.
    waves: [[f32; SIDE]; SIDE],
}

impl<const SIDE: usize> Transform<SIDE> {
    /// The last coefficient that it uses, in zigzag order.
    pub const LAST: usize = ZIGZAG_INDEX[(SIDE - 1) * 9];

    pub fn new() -> Self {
        let wave = |frequency: usize, at: usize| match frequency {
            0 => 0.125f32.sqrt(),
            _ => 0.5 * (PI * frequency as f32 * (at as f32 + 0.5) / SIDE as f32).cos(),
        };
        Self {
            waves: from_fn(|frequency| from_fn(|at| wave(frequency, at))),
        }
    }

    /// `steps` are the quantisation steps, row by row.
    #[inline(always)]
    pub fn samples(&self, coefficients: &[i16; 64], steps: &[f32; 64]) -> [[u8; SIDE]; SIDE] {
        // Adding 1.5 · 2²³ rounds a float, and leaves the integer in its lowest bits.
        const ROUNDING: f32 = 12_582_912.0;
        let mut sums = [[128.0f32; SIDE]; SIDE];
        for (down, vertical) in self.waves.iter().enumerate() {
            let mut row = [0.0; SIDE];
            for (across, horizontal) in self.waves.iter().enumerate() {
                let at = down * 8 + across;
                add(
                    &mut row,
                    f32::from(coefficients[ZIGZAG_INDEX[at]]) * steps[at],
                    horizontal,
                );
            }
            for (sums, &share) in sums.iter_mut().zip(vertical) {
                add(sums, share, &row);
            }
        }
        let mut samples = [[0; SIDE]; SIDE];
        for (sample, sum) in samples
            .as_flattened_mut()
            .iter_mut()
            .zip(sums.as_flattened())
        {
            *sample = (sum.clamp(0.0, 255.0) + ROUNDING).to_bits() as u8;
        }
        samples
    }
}

#[inline(always)]
fn add<const SIDE: usize>(sums: &mut [f32; SIDE], share: f32, values: &[f32; SIDE]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += share * value;
    }
}

/// JFIF's conversion of a row of luma and chroma, in 16-bit arithmetic.
#[inline(always)]
pub fn to_rgb([luma, blue, red]: [&[u8]; 3], pixels: &mut [[u8; 3]]) {
    for (((pixel, &luma), &blue), &red) in pixels.iter_mut().zip(luma).zip(blue).zip(red) {
        let (luma, blue, red) = (i16::from(luma), i16::from(blue) - 128, i16::from(red) - 128);
        pixel[0] = (luma + red + ((red * 103 + 128) >> 8)).clamp(0, 255) as u8;
        pixel[1] = (luma - ((blue * 44 + red * 91 + 64) >> 7)).clamp(0, 255) as u8;
        pixel[2] = (luma + blue + ((blue * 198 + 128) >> 8)).clamp(0, 255) as u8;
    }
}
