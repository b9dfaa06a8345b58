//! A copy of the faces at four bits a value, scanned to find a probe's nearest subjects.
//!
//! The scan is bound by memory, so an eighth of the bytes is most of the speed.

use std::ops::Range;

use super::decision::WhitenedBatch;
use super::simd;

const LANES: usize = 32;
const BLOCK_VALUES: usize = 2 * LANES;

/// 64 values, offset by 8: the first 32 in the low nibbles, the others in the high.
type Block = [u8; LANES];

#[derive(Default)]
pub struct Codes {
    blocks: Vec<Block>,
    /// One for each face: what brings its codes to unit length after whitening.
    scales: Vec<f32>,
}

/// A probe rounded to whole numbers, in the order of a [`Block`].
pub struct CodedProbe {
    blocks: Vec<[[i8; LANES]; 2]>,
    /// What the codes' offset adds to every product.
    excess: i32,
}

impl Codes {
    pub fn encode(batch: &WhitenedBatch) -> Self {
        let faces = &batch.centred.faces;
        let width = faces.nrows().div_ceil(BLOCK_VALUES);
        let mut blocks = vec![[0; LANES]; width * faces.ncols()];
        let mut scales = batch.factors.clone();
        let mut levels = vec![0.0; width * BLOCK_VALUES];
        let each = simd::columns(faces).zip(blocks.chunks_exact_mut(width));
        for ((face, blocks), scale) in each.zip(&mut scales) {
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    round(face, 7.49, &mut levels);
                    let halves = levels.as_chunks::<LANES>().0.as_chunks::<2>().0;
                    for (block, [low, high]) in blocks.iter_mut().zip(halves) {
                        for lane in 0..LANES {
                            block[lane] = byte(low[lane] + 8.0 + 16.0 * (high[lane] + 8.0));
                        }
                    }
                },
            );
            *scale *= (simd::dot(face, face) / simd::dot(&levels, &levels).max(1.0)).sqrt();
        }
        Self { blocks, scales }
    }

    /// The codes of some faces of each source, end to end.
    pub fn join<'a>(parts: impl Iterator<Item = (&'a Codes, Range<usize>)>) -> Self {
        let mut codes = Self::default();
        for (source, faces) in parts {
            let width = source.blocks.len() / source.scales.len();
            codes
                .blocks
                .extend_from_slice(&source.blocks[faces.start * width..faces.end * width]);
            codes.scales.extend_from_slice(&source.scales[faces]);
        }
        codes.blocks.shrink_to_fit();
        codes.scales.shrink_to_fit();
        codes
    }

    /// Replaces `similarities` by a number for each face that rises with its cosine to the probe,
    /// and says whether any is above `cutoff`.
    pub fn scan(&self, probe: &CodedProbe, cutoff: f32, similarities: &mut Vec<f32>) -> bool {
        similarities.resize(self.scales.len(), 0.0);
        let done = avx2::products(&self.blocks, probe, similarities);
        let faces = self.blocks.chunks_exact(probe.blocks.len());
        for (face, similarity) in faces.zip(similarities.iter_mut()).skip(done) {
            *similarity = product(face, probe) as f32;
        }
        let mut any = false;
        for (similarity, scale) in similarities.iter_mut().zip(&self.scales) {
            *similarity = (*similarity - probe.excess as f32) * scale;
            any |= *similarity > cutoff;
        }
        any
    }
}

impl CodedProbe {
    pub fn new(probe: &[f32]) -> Self {
        let mut levels = vec![0.0; probe.len().next_multiple_of(BLOCK_VALUES)];
        round(probe, 127.0, &mut levels);
        let levels: Vec<_> = levels.into_iter().map(|level| level as i8).collect();
        Self {
            excess: 8 * levels.iter().copied().map(i32::from).sum::<i32>(),
            blocks: levels.as_chunks().0.as_chunks().0.to_vec(),
        }
    }
}

/// Adding this leaves a number's nearest integer in its low bits. Unlike a cast, that vectorises.
const ROUNDER: f32 = 12_582_912.0;

/// Scales `values` so that the largest is ±`most`, and rounds them into `levels`.
#[inline(always)]
fn round(values: &[f32], most: f32, levels: &mut [f32]) {
    let largest = values.iter().map(|value| value.abs().to_bits()).max();
    let factor = most / f32::from_bits(largest.unwrap_or(0)).max(1e-9);
    for (level, value) in levels.iter_mut().zip(values) {
        *level = value * factor + ROUNDER - ROUNDER;
    }
}

#[inline(always)]
fn byte(level: f32) -> u8 {
    (level + ROUNDER).to_bits() as u8
}

fn product(face: &[Block], probe: &CodedProbe) -> i32 {
    let mut sums = [0; LANES];
    for (block, [low, high]) in face.iter().zip(&probe.blocks) {
        for lane in 0..LANES {
            let term = |code: u8, level: i8| i16::from(code) * i16::from(level);
            sums[lane] +=
                i32::from(term(block[lane] & 15, low[lane]) + term(block[lane] >> 4, high[lane]));
        }
    }
    sums.iter().sum()
}

mod avx2 {
    use super::{Block, CodedProbe};

    /// Writes [`super::product`] for as many faces as it can, and returns how many.
    #[cfg(target_arch = "x86_64")]
    pub fn products(blocks: &[Block], probe: &CodedProbe, products: &mut [f32]) -> usize {
        use pulp::cast;

        let Some(simd) = pulp::x86::V3::try_new() else {
            return 0;
        };
        let (avx, avx2, width) = (simd.avx, simd.avx2, probe.blocks.len());
        let (eights, _) = products.as_chunks_mut::<8>();
        let done = 8 * eights.len();
        simd.vectorize(
            #[inline(always)]
            || {
                let (nibble, ones) = (avx._mm256_set1_epi8(15), avx._mm256_set1_epi16(1));
                for (faces, products) in blocks.chunks_exact(8 * width).zip(eights) {
                    let mut sums = [avx._mm256_setzero_si256(); 8];
                    for (place, &[low, high]) in probe.blocks.iter().enumerate() {
                        for (face, sum) in sums.iter_mut().enumerate() {
                            let block = cast(faces[face * width + place]);
                            let shifted = avx2._mm256_srli_epi16::<4>(block);
                            let low = avx2._mm256_maddubs_epi16(
                                avx2._mm256_and_si256(block, nibble),
                                cast(low),
                            );
                            let high = avx2._mm256_maddubs_epi16(
                                avx2._mm256_and_si256(shifted, nibble),
                                cast(high),
                            );
                            let terms =
                                avx2._mm256_madd_epi16(avx2._mm256_add_epi16(low, high), ones);
                            *sum = avx2._mm256_add_epi32(*sum, terms);
                        }
                    }
                    // Each sum's eight lanes fold into one lane of the result.
                    let [a, b, c, d, e, f, g, h] = sums;
                    let first = avx2._mm256_hadd_epi32(
                        avx2._mm256_hadd_epi32(a, b),
                        avx2._mm256_hadd_epi32(c, d),
                    );
                    let second = avx2._mm256_hadd_epi32(
                        avx2._mm256_hadd_epi32(e, f),
                        avx2._mm256_hadd_epi32(g, h),
                    );
                    let totals = avx2._mm256_add_epi32(
                        avx2._mm256_permute2x128_si256::<0x20>(first, second),
                        avx2._mm256_permute2x128_si256::<0x31>(first, second),
                    );
                    *products = cast(avx._mm256_cvtepi32_ps(totals));
                }
            },
        );
        done
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn products(_: &[Block], _: &CodedProbe, _: &mut [f32]) -> usize {
        0
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_vector_scan_equals_the_plain_one() {
        let mut random = StdRng::seed_from_u64(0);
        for length in [1, 64, 65, 128, 3696] {
            let probe: Vec<f32> = (0..length)
                .map(|_| random.random_range(-1.0..1.0))
                .collect();
            let probe = CodedProbe::new(&probe);
            let codes = Codes {
                blocks: (0..19 * probe.blocks.len())
                    .map(|_| random.random())
                    .collect(),
                scales: vec![1.0; 19],
            };
            let mut scanned = Vec::new();
            codes.scan(&probe, 0.0, &mut scanned);
            let faces = codes.blocks.chunks(probe.blocks.len());
            let plain = faces.map(|face| (product(face, &probe) - probe.excess) as f32);
            assert_eq!(scanned, plain.collect::<Vec<_>>());
        }
    }
}
