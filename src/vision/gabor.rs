//! Gabor features: which way the edges run in each small cell of a face, at several scales.
//!
//! Light changes how strong an edge is far more than which way it runs, so each cell keeps only the
//! balance between its orientations.

use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use image::GrayImage;
use nalgebra::SVector;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::pixels;

/// The `[width, height]` at which a face is filtered.
pub const CROP: [u32; 2] = [48, 56];

/// Each scale's wavelength and the side of its cells, in pixels.
const SCALES: [(f32, usize); 5] = [(4., 4), (6., 4), (9., 8), (13., 8), (20., 8)];
const ORIENTATIONS: usize = 8;
/// A filter's standard deviation in frequency, as a share of its centre frequency.
const BANDWIDTH: f32 = 0.25;
/// Cells much weaker than this share of the face's mean energy are noise, and count for less.
const NOISE_FLOOR: f32 = 0.5;
/// How much of its mirror image a face takes on: one half stands in for the other, turned away or in shadow.
const SYMMETRY: f32 = 0.25;

const WIDTH: usize = CROP[0] as usize;
const HEIGHT: usize = CROP[1] as usize;
/// A reflected border, without which the transform would join the chin to the hair.
const BORDER: usize = 8;
const PADDED: [usize; 2] = [WIDTH + 2 * BORDER, HEIGHT + 2 * BORDER];
/// A response's magnitude varies slowly, so it is computed at every second pixel only.
const STEP: usize = 2;
const SAMPLED: [usize; 2] = [PADDED[0] / STEP, PADDED[1] / STEP];

/// The energy of each orientation at one place.
type Energies = SVector<f32, ORIENTATIONS>;

static BANK: LazyLock<Bank> = LazyLock::new(Bank::new);

/// The features of an image that is just a face.
pub fn features(face: &GrayImage) -> Vec<f32> {
    let spectrum = BANK.spectrum(&pixels::resize(face, CROP));
    let mut features = Vec::new();
    for (filters, (_, cell)) in BANK.filters.iter().zip(SCALES) {
        let cells = pooled(&BANK.energies(&spectrum, filters), cell);
        for row in normalised(cells).chunks(WIDTH / cell) {
            for (cell, opposite) in row.iter().zip(row.iter().rev()) {
                let shares = cell + SYMMETRY * mirrored(opposite);
                features.extend(shares.add_scalar(-shares.mean()).iter());
            }
        }
    }
    features
}

/// Everything that does not depend on the face.
struct Bank {
    forward: Transform,
    inverse: Transform,
    filters: [[Vec<Tap>; ORIENTATIONS]; SCALES.len()],
}

/// A frequency that a filter passes, and where sampling at `STEP` folds it to.
struct Tap {
    bin: usize,
    folded: usize,
    gain: f32,
}

impl Bank {
    fn new() -> Self {
        let mut planner = FftPlanner::new();
        Self {
            forward: Transform(PADDED.map(|side| planner.plan_fft_forward(side))),
            inverse: Transform([SAMPLED[1], SAMPLED[0]].map(|side| planner.plan_fft_inverse(side))),
            filters: SCALES.map(|(wavelength, _)| {
                std::array::from_fn(|turn| {
                    filter(wavelength, PI * turn as f32 / ORIENTATIONS as f32)
                })
            }),
        }
    }

    /// The padded face's spectrum, column by column.
    fn spectrum(&self, face: &GrayImage) -> Vec<Complex32> {
        // The logarithm turns light, which multiplies, into an offset, which the filters ignore.
        let levels: Vec<f32> = face
            .iter()
            .map(|&level| (f32::from(level) / 8.).ln_1p())
            .collect();
        let reflected = |side: usize| {
            (0..BORDER)
                .rev()
                .chain(0..side)
                .chain((side - BORDER..side).rev())
        };
        let rows = reflected(HEIGHT).map(|y| &levels[y * WIDTH..]);
        let padded = rows.flat_map(|row| reflected(WIDTH).map(|x| row[x].into()));
        let mut spectrum = self.forward.apply(padded.collect());
        spectrum[0] = Complex32::ZERO;
        spectrum
    }

    /// One scale's response magnitudes over the face, row by row.
    fn energies(&self, spectrum: &[Complex32], filters: &[Vec<Tap>]) -> Vec<Energies> {
        let mut energies = vec![Energies::zeros(); WIDTH / STEP * HEIGHT / STEP];
        for (turn, taps) in filters.iter().enumerate() {
            let mut band = vec![Complex32::ZERO; SAMPLED[0] * SAMPLED[1]];
            for tap in taps {
                band[tap.folded] += spectrum[tap.bin] * tap.gain;
            }
            let response = self.inverse.apply(band);
            let rows = response.chunks(SAMPLED[0]).skip(BORDER / STEP);
            for (energies, row) in energies.chunks_mut(WIDTH / STEP).zip(rows) {
                for (energy, value) in energies.iter_mut().zip(&row[BORDER / STEP..]) {
                    energy[turn] = value.norm_sqr();
                }
            }
        }
        energies
            .iter()
            .map(|squares| squares.map(f32::sqrt))
            .collect()
    }
}

/// A Fourier transform in two dimensions, which leaves its result transposed.
struct Transform([Arc<dyn Fft<f32>>; 2]);

impl Transform {
    fn apply(&self, mut values: Vec<Complex32>) -> Vec<Complex32> {
        let [along, across] = &self.0;
        along.process(&mut values);
        let mut transposed = Vec::with_capacity(values.len());
        for start in 0..along.len() {
            transposed.extend(values.chunks_exact(along.len()).map(|line| line[start]));
        }
        across.process(&mut transposed);
        transposed
    }
}

/// A Gaussian in frequency, centred on one wave.
fn filter(wavelength: f32, angle: f32) -> Vec<Tap> {
    let frequency = |bin: usize, bins: usize| (bin as f32 / bins as f32 + 0.5).fract() - 0.5;
    let taps = (0..PADDED[0] * PADDED[1]).map(|bin| {
        let (x, y) = (bin / PADDED[1], bin % PADDED[1]);
        let across = frequency(x, PADDED[0]) * wavelength - angle.cos();
        let down = frequency(y, PADDED[1]) * wavelength - angle.sin();
        Tap {
            bin,
            folded: x % SAMPLED[0] * SAMPLED[1] + y % SAMPLED[1],
            gain: (-(across * across + down * down) / (2. * BANDWIDTH * BANDWIDTH)).exp(),
        }
    });
    taps.filter(|tap| tap.gain > 1e-3).collect()
}

/// Each cell's mean energies. Cells overlap, so that a small shift makes a small change.
fn pooled(energies: &[Energies], cell: usize) -> Vec<Energies> {
    let (columns, rows) = (tents(WIDTH, cell), tents(HEIGHT, cell));
    let mean = |row: &[(usize, f32)], column: &[(usize, f32)]| {
        let along = |y: usize| {
            column
                .iter()
                .map(|&(x, weight)| energies[y * WIDTH / STEP + x] * weight)
                .sum::<Energies>()
        };
        row.iter().map(|&(y, weight)| along(y) * weight).sum()
    };
    rows.iter()
        .flat_map(|row| columns.iter().map(|column| mean(row, column)))
        .collect()
}

/// For each cell along a side, its samples and their weights, which fall to zero at the next cell's centre.
fn tents(side: usize, cell: usize) -> Vec<Vec<(usize, f32)>> {
    let tent = |index: usize| {
        let centre = (index as f32 + 0.5) * cell as f32 - 0.5;
        let weights = (0..side / STEP)
            .map(|sample| {
                (
                    sample,
                    cell as f32 - ((sample * STEP) as f32 - centre).abs(),
                )
            })
            .filter(|&(_, weight)| weight > 0.);
        let total: f32 = weights.clone().map(|(_, weight)| weight).sum();
        weights
            .map(|(sample, weight)| (sample, weight / total))
            .collect()
    };
    (0..side / cell).map(tent).collect()
}

/// Removes each cell's contrast, and compresses what is left so that no one edge dominates.
fn normalised(cells: Vec<Energies>) -> Vec<Energies> {
    let mean = cells.iter().map(Energies::mean).sum::<f32>() / cells.len() as f32;
    let floor = NOISE_FLOOR * mean + f32::MIN_POSITIVE;
    cells
        .into_iter()
        .map(|cell| (cell / (cell.norm() + floor)).map(f32::sqrt))
        .collect()
}

fn mirrored(cell: &Energies) -> Energies {
    Energies::from_fn(|turn, _| cell[(ORIENTATIONS - turn) % ORIENTATIONS])
}

#[cfg(test)]
mod tests {
    use image::Luma;
    use nalgebra::DVector;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn cosine(a: &GrayImage, b: &GrayImage) -> f32 {
        let [a, b] = [a, b].map(|image| DVector::from_vec(features(image)).normalize());
        a.dot(&b)
    }

    fn noise(seed: u64) -> GrayImage {
        let mut random = StdRng::seed_from_u64(seed);
        GrayImage::from_fn(CROP[0], CROP[1], |_, _| {
            Luma([random.random_range(80..=255)])
        })
    }

    #[test]
    fn stripes_excite_their_own_orientation() {
        for turn in 0..ORIENTATIONS {
            let (sin, cos) = (PI * turn as f32 / ORIENTATIONS as f32).sin_cos();
            let stripes = GrayImage::from_fn(CROP[0], CROP[1], |x, y| {
                let phase = (x as f32 * cos + y as f32 * sin) * 2. * PI / SCALES[0].0;
                Luma([(128. + 60. * phase.sin()) as u8])
            });
            let central_cell = 7 * WIDTH / SCALES[0].1 + 5;
            let shares = &features(&stripes)[central_cell * ORIENTATIONS..][..ORIENTATIONS];
            assert_eq!(Energies::from_column_slice(shares).imax(), turn);
        }
    }

    #[test]
    fn light_matters_far_less_than_content() {
        for seed in 0..5 {
            let image = noise(seed);
            let lit_from_one_side = GrayImage::from_fn(CROP[0], CROP[1], |x, y| {
                Luma([(f32::from(image[(x, y)][0]) * (0.5 + x as f32 / 200.)) as u8])
            });
            assert!(cosine(&image, &lit_from_one_side) > 0.9);
            assert!(cosine(&image, &noise(seed + 100)) < 0.4);
        }
    }

    #[test]
    fn any_image_gives_as_many_finite_values() {
        for (width, height, level) in [(1, 1, 0), (1, 900, 255), (900, 2, 7), (48, 56, 0)] {
            let values = features(&GrayImage::from_pixel(width, height, Luma([level])));
            assert_eq!(values.len(), 3696);
            assert!(values.iter().all(|value| value.is_finite()));
        }
    }
}
