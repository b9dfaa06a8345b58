//! A baseline JPEG, read once for a small overview and then only where the faces are.
//!
//! Most of the time that a large photo takes goes on Huffman codes, which have no index. The first
//! reading leaps over the fine detail and marks where each coding unit begins, so that any part can
//! then be read by itself.

use std::ops::Range;

use image::RgbImage;
use libjpeg_turbo_rs::{
    common::{huffman_table::std_huffman_tables, types::FrameHeader},
    decode::marker::{JpegMetadata, MarkerReader},
};

use super::{
    entropy::{Codes, Stream},
    refusal,
    transform::{Transform, to_rgb},
};
use crate::vision::Error;

struct Component {
    codes: Codes,
    steps: [f32; 64],
    /// How many blocks a unit has, across and down.
    blocks: [usize; 2],
}

/// All that is needed to start reading at a unit.
#[derive(Clone, Copy, Default)]
struct Mark {
    position: usize,
    /// Each component's previous DC coefficient.
    levels: [i16; 3],
}

pub struct Scan {
    stream: Stream,
    components: Vec<Component>,
    size: [usize; 2],
    /// A unit's size in pixels.
    unit: [usize; 2],
    /// How many units lie between restarts.
    interval: usize,
    marks: Vec<Mark>,
}

/// The luma blocks of a unit, across and down; none for the rare samplings that are not read here.
pub fn unit_blocks(frame: &FrameHeader) -> Option<[usize; 2]> {
    let samplings = frame
        .components
        .iter()
        .map(|each| [each.horizontal_sampling, each.vertical_sampling]);
    match samplings.collect::<Vec<_>>()[..] {
        [_] => Some([1, 1]),
        [luma @ [1 | 2, 1 | 2], [1, 1], [1, 1]] => Some(luma.map(usize::from)),
        _ => None,
    }
}

impl Scan {
    /// Also gives the whole image, `reduction` times smaller: 1, 2, 4 or 8.
    pub fn open(bytes: &[u8], reduction: usize) -> Result<(Self, RgbImage), Error> {
        let file = MarkerReader::new(bytes).read_markers().map_err(refusal)?;
        let components = components(&file).ok_or_else(|| Error::undecodable("it lacks a table"))?;
        let size = [file.frame.width, file.frame.height].map(usize::from);
        let unit = components[0].blocks.map(|blocks| blocks * 8);
        let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(unit[axis]));
        let interval = match file.restart_interval {
            0 => across * down,
            units => units.into(),
        };
        let coded = bytes.get(file.entropy_data_offset..).unwrap_or_default();
        let stream = Stream::new(coded, (across * down).div_ceil(interval));
        let mut scan = Self {
            stream,
            components,
            size,
            unit,
            interval,
            marks: Vec::new(),
        };
        let mut marks = Vec::with_capacity(across * down);
        let overview = scan.read(reduction, [0..across, 0..down], &mut marks)?;
        scan.marks = marks;
        Ok((scan, overview))
    }

    /// The units that hold the pixels from `low` to `high`, or the nearest ones, and the pixel at
    /// which they begin.
    pub fn part(
        &self,
        reduction: usize,
        [low, high]: [[usize; 2]; 2],
    ) -> Result<(RgbImage, [usize; 2]), Error> {
        let units = [0, 1].map(|axis| {
            let [first, last] =
                [low, high].map(|at| at[axis].min(self.size[axis] - 1) / self.unit[axis]);
            first..last.max(first) + 1
        });
        let origin = [0, 1].map(|axis| units[axis].start * self.unit[axis]);
        Ok((self.read(reduction, units, &mut Vec::new())?, origin))
    }

    fn read(
        &self,
        reduction: usize,
        units: [Range<usize>; 2],
        marks: &mut Vec<Mark>,
    ) -> Result<RgbImage, Error> {
        let image = pulp::Arch::new().dispatch(
            #[inline(always)]
            || match reduction {
                1 => self.read_blocks_as::<8>(units, marks),
                2 => self.read_blocks_as::<4>(units, marks),
                4 => self.read_blocks_as::<2>(units, marks),
                _ => self.read_blocks_as::<1>(units, marks),
            },
        );
        image.ok_or_else(|| Error::undecodable("its pixel data is cut short or corrupt"))
    }

    /// Makes `SIDE` × `SIDE` pixels of each block, and adds each unit's mark to `marks`.
    #[inline(always)]
    fn read_blocks_as<const SIDE: usize>(
        &self,
        units: [Range<usize>; 2],
        marks: &mut Vec<Mark>,
    ) -> Option<RgbImage> {
        let [width, height] = [0, 1].map(|axis| {
            let [start, end] = [units[axis].start, units[axis].end].map(|at| at * self.unit[axis]);
            ((end.min(self.size[axis]) - start) * SIDE).div_ceil(8)
        });
        let [columns, rows] = units;
        let [across, down] = self.components[0].blocks;
        let stride = columns.len() * across * SIDE;
        // A row of units. A grey image leaves its chroma neutral.
        let mut planes = [(); 3].map(|()| vec![128; stride * down * SIDE]);
        let mut image = RgbImage::new(width as u32, height as u32);
        let mut lines = image.as_chunks_mut().0.chunks_mut(width);
        let transform = Transform::<SIDE>::new();
        let mut mark = Mark::default();
        for row in rows {
            let first = row * self.size[0].div_ceil(self.unit[0]) + columns.start;
            mark = self.marks.get(first).copied().unwrap_or(mark);
            for column in 0..columns.len() {
                marks.push(mark);
                mark = self.read_unit(
                    first + column,
                    mark,
                    #[inline(always)]
                    |component, [x, y], coefficients| {
                        let Component { steps, blocks, .. } = &self.components[component];
                        let samples = transform.samples(coefficients, steps);
                        let corner = (y * stride + column * across + x) * SIDE;
                        for (y, samples) in samples.iter().enumerate() {
                            let line = &mut planes[component][corner + y * stride..];
                            if blocks[0] == across {
                                line[..SIDE].copy_from_slice(samples);
                            } else {
                                line[..2 * SIDE].copy_from_slice(
                                    samples.map(|sample| [sample; 2]).as_flattened(),
                                );
                            }
                        }
                    },
                    Transform::<SIDE>::LAST,
                )?;
            }
            for (y, line) in (0..down * SIDE).zip(&mut lines) {
                let [luma, blue, red] = &planes;
                let chroma = y / down * stride;
                to_rgb([&luma[y * stride..], &blue[chroma..], &red[chroma..]], line);
            }
        }
        Some(image)
    }

    /// Gives `take` each block of a unit with its component and place, and returns the next mark.
    #[inline(always)]
    fn read_unit(
        &self,
        index: usize,
        mut mark: Mark,
        mut take: impl FnMut(usize, [usize; 2], &[i16; 64]),
        last: usize,
    ) -> Option<Mark> {
        let &[start, end] = self
            .stream
            .bounds
            .get(index / self.interval..)?
            .first_chunk()?;
        if index.is_multiple_of(self.interval) {
            mark = Mark {
                position: start,
                levels: [0; 3],
            };
        }
        let mut bits = self.stream.at(mark.position);
        for (index, (component, level)) in self.components.iter().zip(&mut mark.levels).enumerate()
        {
            for y in 0..component.blocks[1] {
                for x in 0..component.blocks[0] {
                    let mut coefficients = [0; 64];
                    component
                        .codes
                        .read(&mut bits, level, last, &mut coefficients)?;
                    take(index, [x, y], &coefficients);
                }
            }
        }
        mark.position = bits.position();
        (mark.position <= end).then_some(mark)
    }
}

fn components(file: &JpegMetadata) -> Option<Vec<Component>> {
    let luma = unit_blocks(&file.frame)?;
    // Frames from webcams leave out the standard Huffman tables.
    let (standard_dc, standard_ac) = std_huffman_tables().split_at(2);
    let table = |own: &[Option<_>], standard: &[_], index: u8| {
        let index = usize::from(index);
        own.get(index)?.as_ref().or(standard.get(index)).cloned()
    };
    let mut components = Vec::<Component>::new();
    for (index, framed) in file.frame.components.iter().enumerate() {
        let scanned = file.scan.components.get(index)?;
        let steps = file
            .quant_tables
            .get(usize::from(framed.quant_table_index))?
            .as_ref()?;
        components.push(Component {
            codes: Codes::new(
                table(&file.dc_huffman_tables, standard_dc, scanned.dc_table_index)?,
                table(&file.ac_huffman_tables, standard_ac, scanned.ac_table_index)?,
                components.last().map(|previous| &previous.codes),
            ),
            steps: steps.values.map(f32::from),
            blocks: if index == 0 { luma } else { [1, 1] },
        });
    }
    Some(components)
}
