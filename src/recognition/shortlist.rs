//! Finds a probe's nearest subjects by scanning a copy of the faces at four bits a value.
//!
//! The scan is bound by memory, so an eighth of the bytes is most of the speed. The copy is of the
//! whitened faces, whose values are all about the same size and lose little to rounding.

use std::ops::Range;

use nalgebra::DMatrix;

use super::simd;

const LANES: usize = 16;
const NIBBLES: usize = 4;
const BLOCK_VALUES: usize = LANES * NIBBLES;

/// 64 values: the one at `16·nibble + lane` is that nibble of that lane, offset by 8.
type Block = [u16; LANES];

#[derive(Default)]
pub struct Codes {
    blocks: Vec<Block>,
    /// One for each face.
    scales: Vec<f32>,
}

/// A probe rounded to whole numbers, in the order of a [`Block`].
pub struct CodedProbe {
    blocks: Vec<[[i16; LANES]; NIBBLES]>,
    /// What the codes' offset adds to every product.
    excess: i32,
}

impl Codes {
    pub fn encode(faces: &DMatrix<f32>) -> Self {
        let mut codes = Self::default();
        for face in simd::columns(faces) {
            let factor = 7.49 / largest(face);
            let mut square = 0;
            for values in face.chunks(BLOCK_VALUES) {
                let mut padded = [0.0; BLOCK_VALUES];
                padded[..values.len()].copy_from_slice(values);
                let mut block = [0; LANES];
                for (nibble, values) in padded.as_chunks::<LANES>().0.iter().enumerate() {
                    for (lane, value) in block.iter_mut().zip(values) {
                        let code = (value * factor + 8.5) as u16;
                        square += (i32::from(code) - 8).pow(2);
                        *lane |= code << (4 * nibble);
                    }
                }
                codes.blocks.push(block);
            }
            codes.scales.push((square.max(1) as f32).sqrt().recip());
        }
        codes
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

    /// Replaces `similarities` by a number for each face that rises with its cosine to the probe.
    pub fn scan(&self, probe: &CodedProbe, similarities: &mut Vec<f32>) {
        similarities.resize(self.scales.len(), 0.0);
        let faces = self
            .blocks
            .chunks_exact(probe.blocks.len())
            .zip(&self.scales);
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for ((blocks, scale), similarity) in faces.zip(similarities) {
                    let mut sums = [0i32; LANES];
                    for (block, probe) in blocks.iter().zip(&probe.blocks) {
                        for lane in 0..LANES {
                            let term =
                                |n: usize| (block[lane] >> (4 * n) & 15) as i16 * probe[n][lane];
                            sums[lane] += i32::from(term(0) + term(1) + term(2) + term(3));
                        }
                    }
                    *similarity = (sums.iter().sum::<i32>() - probe.excess) as f32 * scale;
                }
            },
        );
    }
}

impl CodedProbe {
    pub fn new(probe: &[f32]) -> Self {
        let factor = 127.0 / largest(probe);
        let mut blocks = vec![[[0; LANES]; NIBBLES]; probe.len().div_ceil(BLOCK_VALUES)];
        let mut excess = 0;
        for (code, value) in blocks
            .as_flattened_mut()
            .as_flattened_mut()
            .iter_mut()
            .zip(probe)
        {
            *code = (value * factor).round() as i16;
            excess += 8 * i32::from(*code);
        }
        Self { blocks, excess }
    }
}

fn largest(values: &[f32]) -> f32 {
    values
        .iter()
        .fold(1e-6, |largest, value| value.abs().max(largest))
}

/// Keeps the items with the highest similarity, in time linear in the number offered. Of equals,
/// the first offered wins.
pub struct Best<T> {
    wanted: usize,
    items: Vec<(f32, T)>,
    /// An offer must beat this to matter.
    pub cutoff: f32,
}

impl<T> Best<T> {
    pub fn new(wanted: usize) -> Self {
        Self {
            wanted,
            items: Vec::new(),
            cutoff: f32::NEG_INFINITY,
        }
    }

    pub fn offer(&mut self, similarity: f32, item: T) {
        if similarity > self.cutoff {
            self.items.push((similarity, item));
            if self.items.len() / 2 >= self.wanted {
                self.prune();
                self.cutoff = self
                    .items
                    .last()
                    .map_or(f32::INFINITY, |(similarity, _)| *similarity);
            }
        }
    }

    fn prune(&mut self) {
        self.items.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.items.truncate(self.wanted);
    }

    /// Best first.
    pub fn finish(mut self) -> Vec<(f32, T)> {
        self.prune();
        self.items
    }
}
