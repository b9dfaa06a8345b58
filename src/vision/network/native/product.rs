//! Matrix products, where nearly all of the networks' time goes.
//!
//! Deep ones run on 16-bit integers, at twice the speed of floats. Each pixel and each row of
//! weights is scaled to a length of 2¹⁵, so by Cauchy-Schwarz no sum can overflow 32 bits, and
//! rounding moves a result by a few parts in ten thousand.

use std::array;

use super::simd::{Block, Cpu, Kernel, LANES, Portable, Simd};
use crate::vision::network::layer::Layer;

const LENGTH: f32 = 32_000.0;
/// With fewer inputs, rounding a pixel costs as much as it saves.
const LEAST_INTEGER_INPUTS: usize = 64;

pub struct Product {
    /// For each pass over the input: for each word of a pixel, `pass` blocks of weights.
    weights: Vec<Block>,
    pass: usize,
    /// How many floats, or pairs of integers, a pixel has.
    words: usize,
    /// What one integer step of each output's weights is worth; none for floats.
    units: Option<Vec<Block>>,
    biases: Vec<Block>,
    slopes: Vec<Block>,
}

impl Product {
    /// The layer's inputs are `area` pixels, each with its channels together.
    pub fn new(layer: &Layer, area: usize, cpu: Cpu) -> Self {
        let (inputs, outputs) = (layer.fan_in(), layer.outputs());
        let integers =
            cpu.prefers_integers() && inputs >= LEAST_INTEGER_INPUTS && outputs > inputs.min(64);
        let words = if integers { inputs / 2 } else { inputs };
        let pass = cpu.blocks_per_pass().min(outputs / LANES);
        let mut weights = vec![Block::default(); words * outputs / LANES];
        let mut units = Vec::new();
        let mut row = vec![Block::default(); inputs.div_ceil(LANES)];
        let mut pairs = row.clone();
        for (output, by_channel) in layer.rows().enumerate() {
            let by_pixel: &mut [f32] = bytemuck::cast_slice_mut(&mut row);
            for (channel, pixels) in by_channel.chunks(area).enumerate() {
                for (pixel, &weight) in pixels.iter().enumerate() {
                    by_pixel[pixel * (inputs / area) + channel] = weight;
                }
            }
            if integers {
                units.push(round(Portable, &row, &mut pairs));
            }
            let source: &[f32] = bytemuck::cast_slice(if integers { &pairs } else { &row });
            let block = output / LANES;
            let column = weights[block / pass * pass * words + block % pass..].iter_mut();
            for (target, &word) in column.step_by(pass).zip(&source[..words]) {
                target.0[output % LANES] = word;
            }
        }
        Self {
            weights,
            pass,
            words,
            units: integers.then(|| Block::all(&units)),
            biases: Block::all(&layer.biases),
            slopes: Block::all(&layer.slopes),
        }
    }

    pub fn blocks(&self) -> usize {
        self.biases.len()
    }
}

/// Writes `values` as pairs of integers, and returns what one integer step is worth.
#[inline(always)]
fn round<S: Simd>(simd: S, values: &[Block], pairs: &mut [Block]) -> f32 {
    let mut squares = [simd.splat(0.0); 2];
    for [low, high] in values.as_chunks().0 {
        squares[0] = simd.mul_add(simd.load(low), simd.load(low), squares[0]);
        squares[1] = simd.mul_add(simd.load(high), simd.load(high), squares[1]);
    }
    let squares = simd
        .store(simd.mul_add(squares[0], simd.splat(1.0), squares[1]))
        .0;
    let quarters: [f32; 4] =
        array::from_fn(|i| (squares[i] + squares[i + 4]) + (squares[i + 8] + squares[i + 12]));
    let unit = (quarters.iter().sum::<f32>().sqrt() / LENGTH).max(1e-15);
    let scale = simd.splat(unit.recip());
    for ([low, high], pair) in values.as_chunks().0.iter().zip(pairs) {
        let (low, high) = (
            simd.mul(simd.load(low), scale),
            simd.mul(simd.load(high), scale),
        );
        *pair = simd.store(simd.pair(low, high));
    }
    unit
}

/// Room for the rounded pixels, kept from one product to the next.
#[derive(Default)]
pub struct Rounded {
    pairs: Vec<Block>,
    units: Vec<f32>,
}

/// Applies a product to each pixel of `input`.
pub struct Multiply<'a> {
    pub product: &'a Product,
    pub input: &'a [Block],
    pub output: &'a mut [Block],
    pub rounded: &'a mut Rounded,
}

impl Kernel for Multiply<'_> {
    #[inline(always)]
    fn run<S: Simd, const PIXELS: usize>(self, simd: S) {
        match (self.output.len() / self.product.blocks(), self.product.pass) {
            (1, 1) => self.in_tiles::<S, 1, 1>(simd),
            (1, _) => self.in_tiles::<S, 1, 2>(simd),
            (_, 1) => self.in_tiles::<S, PIXELS, 1>(simd),
            _ => self.in_tiles::<S, PIXELS, 2>(simd),
        }
    }
}

impl Multiply<'_> {
    #[inline(always)]
    fn in_tiles<S: Simd, const PIXELS: usize, const PASS: usize>(self, simd: S) {
        let Self {
            product,
            mut input,
            output,
            rounded,
        } = self;
        let (blocks, words) = (product.blocks(), product.words);
        let pixels = output.len() / blocks;
        if product.units.is_some() {
            let depth = words / LANES;
            if rounded.pairs.len() < pixels * depth {
                rounded.pairs.resize(pixels * depth, Block::default());
            }
            rounded.units.clear();
            for (values, pairs) in input.chunks(2 * depth).zip(rounded.pairs.chunks_mut(depth)) {
                rounded.units.push(round(simd, values, pairs));
            }
            input = &rounded.pairs[..pixels * depth];
        }
        let input: &[f32] = bytemuck::cast_slice(input);
        let stride = input.len() / pixels;
        let panels = product.weights.as_chunks::<PASS>().0.chunks(words);
        for (first, panel) in (0..).step_by(PASS).zip(panels) {
            let (biases, slopes) = (
                &product.biases[first..][..PASS],
                &product.slopes[first..][..PASS],
            );
            for start in (0..pixels).step_by(PIXELS) {
                // The last tile repeats the last pixel.
                let tile: [usize; PIXELS] = array::from_fn(|i| (start + i).min(pixels - 1));
                let rows = tile.map(|pixel| &input[pixel * stride..][..panel.len()]);
                let mut sums = [[simd.splat(0.0); PASS]; PIXELS];
                if let Some(units) = &product.units {
                    accumulate::<S, PIXELS, PASS, true>(simd, rows, panel, &mut sums);
                    for i in 0..PIXELS {
                        let pixel_unit = simd.splat(rounded.units[tile[i]]);
                        for j in 0..PASS {
                            let unit = simd.mul(pixel_unit, simd.load(&units[first + j]));
                            let sum = simd.integers_to_floats(sums[i][j]);
                            sums[i][j] = simd.mul_add(sum, unit, simd.load(&biases[j]));
                        }
                    }
                } else {
                    for j in 0..PASS {
                        sums.iter_mut()
                            .for_each(|sums| sums[j] = simd.load(&biases[j]));
                    }
                    accumulate::<S, PIXELS, PASS, false>(simd, rows, panel, &mut sums);
                }
                for i in 0..PIXELS {
                    let output = &mut output[tile[i] * blocks + first..][..PASS];
                    for j in 0..PASS {
                        output[j] = simd.store(simd.activate(sums[i][j], simd.load(&slopes[j])));
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd, const PIXELS: usize, const PASS: usize, const INTEGERS: bool>(
    simd: S,
    rows: [&[f32]; PIXELS],
    panel: &[[Block; PASS]],
    sums: &mut [[S::Vector; PASS]; PIXELS],
) {
    for row in rows {
        assert!(row.len() == panel.len());
    }
    for (word, weights) in panel.iter().enumerate() {
        for i in 0..PIXELS {
            // SAFETY: each row is as long as the panel. The compiler does not see it for all
            // rows, and a check here would halve the speed.
            let value = simd.splat(unsafe { *rows[i].get_unchecked(word) });
            for j in 0..PASS {
                let weights = simd.load(&weights[j]);
                sums[i][j] = if INTEGERS {
                    simd.pair_mul_add(value, weights, sums[i][j])
                } else {
                    simd.mul_add(value, weights, sums[i][j])
                };
            }
        }
    }
}
