//! Gabor features: how the edges in each small cell of a face are oriented, at several scales.
//!
//! Light changes how strong an edge is far more than which way it runs, so each cell keeps only the
//! balance between orientations.

use std::f32::consts::PI;
use std::sync::{Arc, LazyLock};

use image::GrayImage;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::pixels;

/// The `[width, height]` at which a face is filtered.
pub const CROP: [u32; 2] = [48, 56];

const WIDTH: usize = CROP[0] as usize;
const HEIGHT: usize = CROP[1] as usize;
const WAVELENGTHS: [f32; 4] = [4., 6., 9., 13.];
const ORIENTATIONS: usize = 8;
const CELL: usize = 4;
const CELLS: usize = (WIDTH / CELL) * (HEIGHT / CELL);

static BANK: LazyLock<Bank> = LazyLock::new(Bank::new);

/// The features of an image that is just a face.
pub fn features(face: &GrayImage) -> Vec<f32> {
    let mut spectrum: Vec<Complex32> = pixels::resize(face, CROP)
        .iter()
        .map(|&level| (f32::from(level) / 8.).ln_1p().into())
        .collect();
    BANK.rows.process(&mut spectrum);
    let mut spectrum = transposed(&spectrum, WIDTH);
    BANK.columns.process(&mut spectrum);
    // Mean brightness says nothing of the face.
    spectrum[0] = Complex32::ZERO;

    let mut energies: Vec<f32> = BANK
        .filters
        .iter()
        .flat_map(|filter| cell_energies(&spectrum, filter))
        .collect();
    energies.chunks_mut(ORIENTATIONS * CELLS).for_each(balance);
    energies
}

struct Bank {
    rows: Arc<dyn Fft<f32>>,
    columns: Arc<dyn Fft<f32>>,
    filters: Vec<Vec<f32>>,
}

impl Bank {
    fn new() -> Self {
        let mut planner = FftPlanner::new();
        let filters = WAVELENGTHS.iter().flat_map(|&wavelength| {
            (0..ORIENTATIONS)
                .map(move |turn| filter(wavelength, PI * turn as f32 / ORIENTATIONS as f32))
        });
        Self {
            rows: planner.plan_fft_forward(WIDTH),
            columns: planner.plan_fft_forward(HEIGHT),
            filters: filters.collect(),
        }
    }
}

fn filter(wavelength: f32, angle: f32) -> Vec<f32> {
    let frequency = |bin: usize, bins: usize| (bin as f32 / bins as f32 + 0.5).fract() - 0.5;
    (0..WIDTH * HEIGHT)
        .map(|index| {
            let across = frequency(index / HEIGHT, WIDTH) * wavelength - angle.cos();
            let down = frequency(index % HEIGHT, HEIGHT) * wavelength - angle.sin();
            let gain = (-4.5 * (across * across + down * down)).exp();
            if gain < 1e-6 { 0. } else { gain }
        })
        .collect()
}

fn cell_energies(spectrum: &[Complex32], filter: &[f32]) -> [f32; CELLS] {
    // Transforming the conjugate forwards gives the inverse's magnitudes.
    let mut response: Vec<_> = spectrum
        .iter()
        .zip(filter)
        .map(|(bin, gain)| bin.conj() * gain)
        .collect();
    BANK.columns.process(&mut response);
    let mut response = transposed(&response, HEIGHT);
    BANK.rows.process(&mut response);
    let mut cells = [0.; CELLS];
    for (index, value) in response.iter().enumerate() {
        cells[index / WIDTH / CELL * (WIDTH / CELL) + index % WIDTH / CELL] +=
            value.norm_sqr().sqrt();
    }
    cells
}

fn balance(scale: &mut [f32]) {
    let floor = 0.1 * scale.iter().sum::<f32>() / scale.len() as f32 + f32::MIN_POSITIVE;
    for cell in 0..CELLS {
        let energies: [f32; ORIENTATIONS] = std::array::from_fn(|turn| scale[turn * CELLS + cell]);
        let norm = energies
            .iter()
            .map(|energy| energy * energy)
            .sum::<f32>()
            .sqrt();
        let shares = energies.map(|energy| (energy / (norm + floor)).sqrt());
        let mean = shares.iter().sum::<f32>() / ORIENTATIONS as f32;
        for (turn, share) in shares.into_iter().enumerate() {
            scale[turn * CELLS + cell] = share - mean;
        }
    }
}

fn transposed(values: &[Complex32], width: usize) -> Vec<Complex32> {
    (0..width)
        .flat_map(|x| values[x..].iter().step_by(width).copied())
        .collect()
}
