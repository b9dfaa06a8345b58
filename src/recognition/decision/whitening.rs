//! The space in which faces are scored: the mean face is taken away, and the directions in which
//! one person's faces vary are damped. No direction is dropped.
//!
//! With E the faces' deviations from their subjects' means, the inner product is xᵀ(EEᵀ/ε + I)⁻¹y.
//! That is x·y − (Vᵀx)·(Vᵀy) for V = E·L⁻ᵀ and LLᵀ = EᵀE + εI, which needs no eigenvectors.

use nalgebra::DMatrix;

use super::Template;
use crate::recognition::batch::Batch;
use crate::recognition::linalg::{Cholesky, gram, mul, narrowed, scatter, tr_mul, widened};
use crate::recognition::simd;

/// The default changes nothing.
#[derive(Default)]
pub struct Whitening {
    centre: Option<Vec<f32>>,
    /// V
    damped: Option<DMatrix<f32>>,
}

pub struct WhitenedProbe {
    /// Its dot product with a centred face is their inner product, with the probe at unit length.
    pub carried_back: Vec<f32>,
    /// Its dot product with the centre.
    pub centre_dot: f32,
}

pub struct WhitenedBatch {
    pub centred: Batch<f32>,
    /// VᵀX
    shadows: DMatrix<f32>,
    /// These bring each face to unit length.
    pub factors: Vec<f32>,
}

impl Whitening {
    pub fn fit(batch: Batch<f32>, shrinkage: f64, centred: bool) -> Self {
        let dimensions = batch.faces.nrows();
        let mut centre = vec![0.0; dimensions];
        let mut deviations = Vec::with_capacity(batch.faces.len());
        for range in &batch.subjects {
            // Helmert's contrasts: the scatter of n deviations from the mean, in n − 1 columns.
            let mut faces = simd::columns(&batch.faces).skip(range.start);
            let mut mean = faces.next().expect("a subject has a face").to_vec();
            for (face, before) in faces.zip(1..range.len()) {
                let share = 1.0 / (before + 1) as f32;
                let pairs = face.iter().zip(&mean);
                let step: Vec<f32> = pairs.map(|(value, mean)| value - mean).collect();
                simd::add_scaled(&mut mean, share, &step);
                let weight = (1.0 - share).sqrt();
                deviations.extend(step.iter().map(|value| value * weight));
            }
            simd::add_scaled(&mut centre, 1.0 / batch.subjects.len() as f32, &mean);
        }
        let deviations = DMatrix::from_vec(dimensions, deviations.len() / dimensions, deviations);
        // Sharing the energy among subjects, not directions, keeps a few from being over-trusted.
        let repeated = batch.subjects.iter().filter(|it| it.len() > 1).count();
        let energy = f64::from(deviations.norm_squared());
        let floor = shrinkage * energy / repeated.min(dimensions) as f64;
        Self {
            centre: centred.then_some(centre),
            damped: (energy > 1e-9).then(|| damping(deviations, floor)),
        }
    }

    pub fn apply(&self, mut batch: Batch<f32>) -> WhitenedBatch {
        let dimensions = batch.faces.nrows();
        for face in batch.faces.as_mut_slice().chunks_exact_mut(dimensions) {
            self.centre(face);
        }
        let shadows = match &self.damped {
            Some(damped) => tr_mul(damped, &batch.faces),
            None => DMatrix::zeros(1, batch.faces.ncols()),
        };
        let pairs = simd::columns(&batch.faces).zip(simd::columns(&shadows));
        let factors = pairs.map(|(face, shadow)| simd::unit_factor(square(face, shadow)));
        WhitenedBatch {
            factors: factors.collect(),
            centred: batch,
            shadows,
        }
    }

    pub fn probe(&self, probe: &[f32]) -> WhitenedProbe {
        let mut centred = probe.to_vec();
        self.centre(&mut centred);
        let mut carried_back = centred.clone();
        if let Some(damped) = &self.damped {
            simd::add_scaled(&mut carried_back, -1.0, &simd::project(damped, &centred).1);
        }
        let factor = simd::unit_factor(simd::dot(&centred, &carried_back));
        simd::scale(&mut carried_back, factor);
        let centre = self.centre.as_ref();
        WhitenedProbe {
            centre_dot: centre.map_or(0.0, |centre| simd::dot(centre, &carried_back)),
            carried_back,
        }
    }

    fn centre(&self, face: &mut [f32]) {
        if let Some(centre) = &self.centre {
            simd::add_scaled(face, -1.0, centre);
        }
    }
}

impl WhitenedBatch {
    /// One for each subject.
    pub fn templates(&self) -> impl Iterator<Item = Template> {
        self.centred.subjects.iter().map(|range| {
            let factors = &self.factors[range.clone()];
            let sum = |matrix| simd::combine(matrix, range.start, factors);
            let square = square(&sum(&self.centred.faces), &sum(&self.shadows));
            Template::new(factors, square.max(0.0).sqrt())
        })
    }

    /// A column for each of `probes`, at unit length: its inner products with these faces.
    pub fn products(&self, probes: &Self) -> DMatrix<f32> {
        let mut products = tr_mul(&self.centred.faces, &probes.centred.faces);
        products -= tr_mul(&self.shadows, &probes.shadows);
        for (mut column, &factor) in products.column_iter_mut().zip(&probes.factors) {
            column *= factor;
        }
        products
    }
}

fn square(face: &[f32], shadow: &[f32]) -> f32 {
    simd::dot(face, face) - simd::dot(shadow, shadow)
}

fn damping(mut deviations: DMatrix<f32>, floor: f64) -> DMatrix<f32> {
    if deviations.ncols() > deviations.nrows() {
        // Only EEᵀ matters, so its square factor stands in for a wider E.
        let scatter = widened(&scatter(&deviations));
        deviations = narrowed(Cholesky::new(scatter, 1e-4 * floor).factor());
    }
    let inverse = Cholesky::new(widened(&gram(&deviations)), floor).inverse_factor();
    mul(&deviations, &narrowed(&inverse))
}
