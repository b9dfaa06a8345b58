//! Matrix products, where nearly all of the networks' time goes.

use super::{
    rounding::{GROUP, Levels, RUN, round_pixel, round_weights},
    simd::{Block, Cpu, Kernel, LANES, Simd},
};
use crate::vision::network::layer::Layer;

/// Narrower layers gain little, and they are the detector's, whose landmarks rounding would move.
const LEAST_INTEGER_OUTPUTS: usize = 128;

pub struct Product {
    /// For each pass over the input: for each word of a pixel, `pass` blocks of weights.
    weights: Vec<Block>,
    pass: usize,
    /// How many floats, or words of four bytes, a pixel has.
    words: usize,
    /// The units and the totals of rounded weights; none for floats.
    rounded: Option<[Vec<Block>; 2]>,
    biases: Vec<Block>,
    slopes: Vec<Block>,
}

impl Product {
    /// The layer's inputs are `area` pixels, each with its channels together.
    pub fn new(layer: &Layer, area: usize, cpu: Cpu) -> Self {
        let (inputs, outputs) = (layer.fan_in(), layer.outputs());
        let integers = cpu.prefers_integers()
            && outputs >= LEAST_INTEGER_OUTPUTS
            && inputs.is_multiple_of(GROUP);
        let words = if integers { inputs / 4 } else { inputs };
        let pass = cpu.blocks_per_pass().min(outputs / LANES);
        let mut weights = vec![Block::default(); words * outputs / LANES];
        let (mut units, mut totals) = (Vec::new(), Vec::new());
        let mut by_pixel = vec![0.0; inputs];
        for (output, by_channel) in layer.rows().enumerate() {
            for (channel, pixels) in by_channel.chunks(area).enumerate() {
                for (pixel, &weight) in pixels.iter().enumerate() {
                    by_pixel[pixel * (inputs / area) + channel] = weight;
                }
            }
            let rounded = integers.then(|| round_weights(&by_pixel));
            units.extend(rounded.iter().map(|row| row.unit));
            totals.extend(rounded.iter().map(|row| row.total));
            let source = rounded.as_ref().map_or(&by_pixel, |row| &row.words);
            let block = output / LANES;
            let column = weights[block / pass * pass * words + block % pass..].iter_mut();
            for (target, &word) in column.step_by(pass).zip(source) {
                target.0[output % LANES] = word;
            }
        }
        Self {
            weights,
            pass,
            words,
            rounded: integers.then(|| [Block::all(&units), Block::all(&totals)]),
            biases: Block::all(&layer.biases),
            slopes: Block::all(&layer.slopes),
        }
    }

    pub fn blocks(&self) -> usize {
        self.biases.len()
    }
}

/// Room for the rounded pixels, kept from one product to the next.
#[derive(Default)]
pub struct Rounded {
    words: Vec<Block>,
    levels: Vec<Levels>,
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
        if product.rounded.is_some() {
            let depth = words / LANES;
            if rounded.words.len() < pixels * depth {
                rounded.words.resize(pixels * depth, Block::default());
            }
            rounded.levels.clear();
            for (values, words) in input.chunks(4 * depth).zip(rounded.words.chunks_mut(depth)) {
                rounded.levels.push(round_pixel(simd, values, words));
            }
            input = &rounded.words[..pixels * depth];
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
                let (mut tile, mut rows) = ([0; PIXELS], [input; PIXELS]);
                for i in 0..PIXELS {
                    // The last tile repeats the last pixel.
                    tile[i] = (start + i).min(pixels - 1);
                    rows[i] = &input[tile[i] * stride..][..panel.len()];
                }
                let mut sums = [[simd.splat(0.0); PASS]; PIXELS];
                if let Some([units, totals]) = &product.rounded {
                    for (run, weights) in panel.chunks(RUN).enumerate() {
                        let mut partial = [[simd.splat(0.0); PASS]; PIXELS];
                        // SAFETY: each row is as long as the panel.
                        unsafe {
                            accumulate::<S, PIXELS, PASS, true>(
                                simd,
                                rows,
                                run * RUN,
                                weights,
                                &mut partial,
                            )
                        };
                        for i in 0..PIXELS {
                            for j in 0..PASS {
                                sums[i][j] = simd.add_partial(partial[i][j], sums[i][j]);
                            }
                        }
                    }
                    let (units, totals) = (&units[first..][..PASS], &totals[first..][..PASS]);
                    for i in 0..PIXELS {
                        let Levels { lowest, unit } = rounded.levels[tile[i]];
                        for j in 0..PASS {
                            let floor = simd.mul(simd.splat(lowest), simd.load(&totals[j]));
                            let sum = simd.mul_add(
                                simd.integers_to_floats(sums[i][j]),
                                simd.splat(unit),
                                floor,
                            );
                            sums[i][j] =
                                simd.mul_add(sum, simd.load(&units[j]), simd.load(&biases[j]));
                        }
                    }
                } else {
                    for j in 0..PASS {
                        sums.iter_mut()
                            .for_each(|sums| sums[j] = simd.load(&biases[j]));
                    }
                    // SAFETY: as above.
                    unsafe {
                        accumulate::<S, PIXELS, PASS, false>(simd, rows, 0, panel, &mut sums)
                    };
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

/// Adds the products of `weights` with each row's words from `start` on.
///
/// # Safety
///
/// Each row must have that many words. A check here would halve the speed.
#[inline(always)]
unsafe fn accumulate<S: Simd, const PIXELS: usize, const PASS: usize, const INTEGERS: bool>(
    simd: S,
    rows: [&[f32]; PIXELS],
    start: usize,
    weights: &[[Block; PASS]],
    sums: &mut [[S::Vector; PASS]; PIXELS],
) {
    for (word, weights) in (start..).zip(weights) {
        for i in 0..PIXELS {
            let value = simd.splat(unsafe { *rows[i].get_unchecked(word) });
            for j in 0..PASS {
                let weights = simd.load(&weights[j]);
                sums[i][j] = if INTEGERS {
                    simd.bytes_mul_add(value, weights, sums[i][j])
                } else {
                    simd.mul_add(value, weights, sums[i][j])
                };
            }
        }
    }
}
