//! One image's way through a network.
//!
//! A step makes a band of rows only when the next one asks for it, and forgets the rows that have
//! been used. The maps of a large image thus stay in the processor's cache, and take little memory.

use std::{mem, ops::Range};

use image::RgbImage;

use super::{
    Native, Prepared,
    product::{Multiply, Rounded},
    rows::{AddEnlarged, Depthwise, MaxPool, Patches},
    simd::Block,
};

/// Enough pixels to repay fetching a layer's weights.
const BAND_PIXELS: usize = 224;

/// A step's result, of which the latest `capacity` rows are held.
struct Map {
    height: usize,
    width: usize,
    row_length: usize,
    band: usize,
    capacity: usize,
    made: usize,
    blocks: Vec<Block>,
}

impl Map {
    fn new([width, height]: [usize; 2], blocks: usize, kept: bool) -> Self {
        let band = (BAND_PIXELS / width).clamp(1, height);
        // A filter looks two rows back, and a band must not wrap around.
        let ring = (band + 2).next_multiple_of(band).min(height);
        Self {
            height,
            width,
            row_length: width * blocks,
            band,
            capacity: if kept { height } else { ring },
            made: 0,
            blocks: Vec::new(),
        }
    }

    fn span(&self, rows: Range<usize>) -> Range<usize> {
        let start = rows.start % self.capacity * self.row_length;
        start..start + rows.len() * self.row_length
    }

    fn rows(&self, rows: Range<usize>) -> &[Block] {
        &self.blocks[self.span(rows)]
    }

    fn row(&self, y: usize) -> &[Block] {
        self.rows(y..y + 1)
    }
}

pub struct Pass<'a> {
    network: &'a Native,
    image: &'a RgbImage,
    maps: Vec<Map>,
    /// The memory of finished maps, which is still in the cache.
    spare: Vec<Vec<Block>>,
    zeros: Vec<Block>,
    patches: Vec<Block>,
    levels: Vec<f32>,
    rounded: Rounded,
}

impl<'a> Pass<'a> {
    pub fn new(network: &'a Native, image: &'a RgbImage) -> Self {
        let mut maps = Vec::<Map>::new();
        for step in &network.steps {
            let size = maps
                .get(step.input)
                .map_or([image.width() as usize, image.height() as usize], |input| {
                    [input.width, input.height]
                });
            let size = match step.operation {
                Prepared::Stem { stride, .. } | Prepared::Depthwise { stride, .. } => {
                    size.map(|side| side / stride)
                }
                Prepared::MaxPool => size.map(|side| side / 2),
                Prepared::Pointwise(_) | Prepared::AddEnlarged(_) => size,
                Prepared::Dense(_) => [1, 1],
            };
            maps.push(Map::new(size, step.blocks, step.kept));
        }
        let longest_row = maps.iter().map(|map| map.row_length).max();
        Self {
            network,
            image,
            zeros: vec![Block::default(); longest_row.unwrap_or(0)],
            maps,
            spare: Vec::new(),
            patches: Vec::new(),
            levels: Vec::new(),
            rounded: Rounded::default(),
        }
    }

    /// The whole result of a step that is kept.
    pub fn result(&mut self, step: usize) -> Vec<f32> {
        let height = self.maps[step].height;
        self.advance(step, height);
        bytemuck::cast_slice(self.maps[step].rows(0..height)).to_vec()
    }

    /// Makes sure that a step has made its first `rows` rows.
    fn advance(&mut self, index: usize, rows: usize) {
        let step = &self.network.steps[index];
        let Map { height, band, .. } = self.maps[index];
        while self.maps[index].made < rows.min(height) {
            let start = self.maps[index].made;
            let band = start..height.min(start + band);
            match step.operation {
                Prepared::Stem { .. } | Prepared::Pointwise(_) | Prepared::Dense(_) => {
                    self.make(index, band)
                }
                _ => band.for_each(|y| self.make(index, y..y + 1)),
            }
            if self.maps[index].made == height && index > 0 && !self.network.steps[step.input].kept
            {
                self.spare
                    .push(mem::take(&mut self.maps[step.input].blocks));
            }
        }
    }

    fn make(&mut self, index: usize, rows: Range<usize>) {
        let step = &self.network.steps[index];
        match step.operation {
            Prepared::Stem { .. } => {}
            Prepared::Pointwise(_) => self.advance(step.input, rows.end),
            Prepared::Depthwise { stride, .. } => self.advance(step.input, rows.start * stride + 2),
            Prepared::MaxPool => self.advance(step.input, rows.end * 2),
            Prepared::AddEnlarged(coarse) => {
                self.advance(step.input, rows.end);
                self.advance(coarse, rows.end.div_ceil(2));
            }
            Prepared::Dense(_) => self.advance(step.input, usize::MAX),
        }
        let map = &mut self.maps[index];
        let mut blocks = mem::take(&mut map.blocks);
        if rows.start == 0 {
            let length = map.capacity * map.row_length;
            let fitting = self.spare.iter().rposition(|spare| spare.len() >= length);
            blocks = fitting.map_or_else(
                || vec![Block::default(); length],
                |at| self.spare.remove(at),
            );
        }
        map.made = rows.end;
        let span = map.span(rows.clone());
        self.compute(index, rows, &mut blocks[span]);
        self.maps[index].blocks = blocks;
    }

    fn compute(&mut self, index: usize, rows: Range<usize>, output: &mut [Block]) {
        let Native {
            cpu, black, gain, ..
        } = *self.network;
        let step = &self.network.steps[index];
        let (input, blocks, y) = (&self.maps[step.input], step.blocks, rows.start);
        let (product, input) = match &step.operation {
            &Prepared::Stem {
                ref product,
                stride,
            } => {
                let row_length = self.maps[index].width * Patches::BLOCKS;
                self.patches
                    .resize(rows.len() * row_length, Block::default());
                for (y, output) in rows.zip(self.patches.chunks_mut(row_length)) {
                    cpu.run(Patches {
                        image: self.image,
                        y: y * stride,
                        stride,
                        black,
                        gain,
                        levels: &mut self.levels,
                        output,
                    });
                }
                (product, &*self.patches)
            }
            Prepared::Pointwise(product) => (product, input.rows(rows)),
            Prepared::Dense(product) => (product, input.rows(0..input.height)),
            Prepared::Depthwise { filters, stride } => {
                let rows = [0, 1, 2].map(|tap| match (y * stride + tap).checked_sub(1) {
                    Some(y) if y < input.height => input.row(y),
                    _ => &self.zeros[..input.row_length],
                });
                return cpu.run(Depthwise {
                    filters,
                    rows,
                    output,
                });
            }
            Prepared::MaxPool => {
                let rows = [input.row(2 * y), input.row(2 * y + 1)];
                return cpu.run(MaxPool {
                    blocks,
                    rows,
                    output,
                });
            }
            &Prepared::AddEnlarged(coarse) => {
                let (fine, coarse) = (input.row(y), self.maps[coarse].row(y / 2));
                return cpu.run(AddEnlarged {
                    blocks,
                    fine,
                    coarse,
                    output,
                });
            }
        };
        cpu.run(Multiply {
            product,
            input,
            output,
            rounded: &mut self.rounded,
        });
    }
}
