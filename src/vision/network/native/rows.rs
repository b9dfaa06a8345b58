//! The operations that make one row of a map from a few rows of another.

use image::RgbImage;

use super::simd::{Block, Kernel, LANES, Simd};
use crate::vision::network::layer::Layer;

/// The 3×3 filters of sixteen channels.
pub struct Filters {
    /// By column, then by row.
    taps: [[Block; 3]; 3],
    bias: Block,
    slope: Block,
}

impl Filters {
    pub fn of(layer: &Layer) -> Vec<Self> {
        use std::array::from_fn;
        let filters = |first: usize| Self {
            taps: from_fn(|x| {
                from_fn(|y| {
                    Block(from_fn(|lane| {
                        layer.weights[(first + lane) * 9 + y * 3 + x]
                    }))
                })
            }),
            bias: Block(from_fn(|lane| layer.biases[first + lane])),
            slope: Block(from_fn(|lane| layer.slopes[first + lane])),
        };
        (0..layer.outputs()).step_by(LANES).map(filters).collect()
    }
}

pub struct Depthwise<'a> {
    pub filters: &'a [Filters],
    /// Of an even width, if the stride is 2.
    pub rows: [&'a [Block]; 3],
    pub output: &'a mut [Block],
}

impl Kernel for Depthwise<'_> {
    #[inline(always)]
    fn run<S: Simd, const PIXELS: usize>(self, simd: S) {
        let (blocks, length) = (self.filters.len(), self.rows[0].len());
        let rows = self.rows.map(|row| &row[..length]);
        for (first, filters) in self.filters.iter().enumerate() {
            let [left, middle, right] = filters.taps;
            let (bias, slope) = (simd.load(&filters.bias), simd.load(&filters.slope));
            // Each column is read once, and added to the sums of all the pixels that it touches.
            let mut next = bias;
            if self.output.len() == length {
                let mut current = add_column(simd, rows, first, &middle, bias);
                next = add_column(simd, rows, first, &left, bias);
                let mut at = first + blocks;
                while at < length {
                    let sum = add_column(simd, rows, at, &right, current);
                    current = add_column(simd, rows, at, &middle, next);
                    next = add_column(simd, rows, at, &left, bias);
                    self.output[at - blocks] = simd.store(simd.activate(sum, slope));
                    at += blocks;
                }
                self.output[at - blocks] = simd.store(simd.activate(current, slope));
            } else {
                for (x, output) in self.output.chunks_exact_mut(blocks).enumerate() {
                    let at = 2 * x * blocks + first;
                    let sum = add_column(simd, rows, at, &middle, next);
                    let sum = add_column(simd, rows, at + blocks, &right, sum);
                    next = add_column(simd, rows, at + blocks, &left, bias);
                    output[first] = simd.store(simd.activate(sum, slope));
                }
            }
        }
    }
}

#[inline(always)]
fn add_column<S: Simd>(
    simd: S,
    rows: [&[Block]; 3],
    at: usize,
    taps: &[Block; 3],
    mut sum: S::Vector,
) -> S::Vector {
    for y in 0..3 {
        sum = simd.mul_add(simd.load(&rows[y][at]), simd.load(&taps[y]), sum);
    }
    sum
}

pub struct MaxPool<'a> {
    pub blocks: usize,
    pub rows: [&'a [Block]; 2],
    pub output: &'a mut [Block],
}

impl Kernel for MaxPool<'_> {
    #[inline(always)]
    fn run<S: Simd, const PIXELS: usize>(self, simd: S) {
        let [upper, lower] = self.rows.map(|row| row.chunks_exact(2 * self.blocks));
        for ((output, upper), lower) in self
            .output
            .chunks_exact_mut(self.blocks)
            .zip(upper)
            .zip(lower)
        {
            for (left, output) in output.iter_mut().enumerate() {
                let right = left + self.blocks;
                let upper = simd.max(simd.load(&upper[left]), simd.load(&upper[right]));
                let lower = simd.max(simd.load(&lower[left]), simd.load(&lower[right]));
                *output = simd.store(simd.max(upper, lower));
            }
        }
    }
}

pub struct AddEnlarged<'a> {
    pub blocks: usize,
    pub fine: &'a [Block],
    pub coarse: &'a [Block],
    pub output: &'a mut [Block],
}

impl Kernel for AddEnlarged<'_> {
    #[inline(always)]
    fn run<S: Simd, const PIXELS: usize>(self, simd: S) {
        let pixels = self
            .output
            .chunks_exact_mut(self.blocks)
            .zip(self.fine.chunks_exact(self.blocks));
        for (x, (output, fine)) in pixels.enumerate() {
            let coarse = &self.coarse[x / 2 * self.blocks..];
            for ((output, fine), coarse) in output.iter_mut().zip(fine).zip(coarse) {
                *output =
                    simd.store(simd.mul_add(simd.load(fine), simd.splat(1.0), simd.load(coarse)));
            }
        }
    }
}

/// Lays out the 3×3 RGB patch around every `stride`th pixel of row `y`, in two blocks each.
pub struct Patches<'a> {
    pub image: &'a RgbImage,
    pub y: usize,
    pub stride: usize,
    pub black: f32,
    pub gain: f32,
    /// Room for a row of the image as floats.
    pub levels: &'a mut Vec<f32>,
    pub output: &'a mut [Block],
}

impl Patches<'_> {
    pub const BLOCKS: usize = 2;
}

impl Kernel for Patches<'_> {
    #[inline(always)]
    fn run<S: Simd, const PIXELS: usize>(self, _: S) {
        // Twelve floats are quicker to copy than nine; the next row overwrites the extra three.
        const COPIED: usize = 12;
        let length = self.image.width() as usize * 3;
        self.levels.resize(length + COPIED, 0.0);
        let patches: &mut [[f32; 2 * LANES]] = bytemuck::cast_slice_mut(self.output);
        for tap in 0..3 {
            let levels = &mut self.levels[3..][..length];
            let row = (self.y + tap).checked_sub(1);
            match row.and_then(|y| self.image.as_raw().get(y * length..(y + 1) * length)) {
                Some(row) => {
                    for (level, &byte) in levels.iter_mut().zip(row) {
                        *level = (f32::from(byte) - self.black) * self.gain;
                    }
                }
                None => levels.fill(0.0),
            }
            for (x, patch) in patches.iter_mut().enumerate() {
                patch[tap * 9..][..COPIED]
                    .copy_from_slice(&self.levels[x * self.stride * 3..][..COPIED]);
            }
        }
    }
}
