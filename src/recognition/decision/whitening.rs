//! The space in which faces are scored.

use nalgebra::DMatrix;

use super::ScoreSettings;
use crate::recognition::batch::{Batch, prefix_holding};
use crate::recognition::linalg::{eigen, gram, mul, scatter, tr_mul};
use crate::recognition::methods::regression::within_class_errors;
use crate::recognition::subject::Subject;
use crate::recognition::{TrainError, simd};

const FACES_PER_SUBJECT: usize = 10;

/// Centres faces, then damps the directions in which one person's faces vary: x − V·Vᵀx.
#[derive(Default)]
pub struct Whitening {
    centre: Option<Vec<f32>>,
    damped: Option<DMatrix<f32>>,
}

pub struct WhitenedProbe {
    pub whitened: Vec<f32>,
    carried_back: Vec<f32>,
    centre_dot: f32,
}

/// The weights that make a subject's whitened faces sum to a unit vector.
pub struct Template(Vec<f32>);

impl Whitening {
    pub fn fit(subjects: &[&Subject], settings: ScoreSettings) -> Result<Self, TrainError> {
        let dimensions = subjects[0].faces.nrows();
        let budget = if dimensions <= 512 { 4096 } else { 512 };
        let taken = prefix_holding(subjects, budget, |it| it.count().min(FACES_PER_SUBJECT));
        let mut batch = Batch::<f64>::gather(&subjects[..taken], FACES_PER_SUBJECT);
        let mean = batch.faces.column_mean();
        batch
            .faces
            .column_iter_mut()
            .for_each(|mut face| face -= &mean);
        let centre = Some(mean.iter().map(|&value| value as f32).collect());

        let errors = within_class_errors(&batch, settings.ridge);
        let energy = errors.norm_squared();
        if energy < 1e-10 {
            return Ok(Self {
                centre,
                damped: None,
            });
        }
        let repeated = batch
            .subjects
            .iter()
            .filter(|range| range.len() > 1)
            .count();
        let floor = settings.shrinkage * energy / repeated.min(dimensions) as f64;
        let few = errors.ncols() < dimensions;
        let (values, vectors) = eigen(&if few { gram(&errors) } else { scatter(&errors) })?;
        let kept = values
            .iter()
            .take_while(|&&value| value > 1e-3 * floor)
            .count();
        let mut damped = vectors.columns(0, kept).into_owned();
        if few {
            damped = mul(&errors, &damped);
        }
        for (mut direction, value) in damped.column_iter_mut().zip(values) {
            direction *= (1.0 - (floor / (floor + value)).sqrt()).sqrt() / direction.norm();
        }
        Ok(Self {
            centre,
            damped: (kept > 0).then(|| damped.cast()),
        })
    }

    /// The batch's faces, whitened to unit length, and each subject's template.
    pub fn apply(&self, batch: &Batch<f32>) -> (DMatrix<f32>, Vec<Template>) {
        let mut faces = batch.faces.clone();
        let dimensions = faces.nrows();
        faces
            .as_mut_slice()
            .chunks_exact_mut(dimensions)
            .for_each(|face| self.centre(face));
        if let Some(damped) = &self.damped {
            faces -= mul(damped, &tr_mul(damped, &faces));
        }
        let factors = simd::normalise_columns(&mut faces);
        let templates = batch.subjects.iter().map(|range| {
            let mut sum = faces.columns_range(range.clone()).column_sum();
            let scale = simd::normalise(sum.as_mut_slice());
            Template(
                factors[range.clone()]
                    .iter()
                    .map(|factor| factor * scale)
                    .collect(),
            )
        });
        let templates = templates.collect();
        (faces, templates)
    }

    pub fn probe(&self, probe: &[f32]) -> WhitenedProbe {
        let mut whitened = probe.to_vec();
        self.centre(&mut whitened);
        self.damp(&mut whitened);
        simd::normalise(&mut whitened);
        let mut carried_back = whitened.clone();
        self.damp(&mut carried_back);
        let centre_dot = self
            .centre
            .as_ref()
            .map_or(0.0, |it| simd::dot(it, &carried_back));
        WhitenedProbe {
            whitened,
            carried_back,
            centre_dot,
        }
    }

    fn centre(&self, face: &mut [f32]) {
        if let Some(centre) = &self.centre {
            face.iter_mut()
                .zip(centre)
                .for_each(|(value, mean)| *value -= mean);
        }
    }

    fn damp(&self, face: &mut [f32]) {
        if let Some(damped) = &self.damped {
            let mut weights = simd::dots(simd::columns(damped), face);
            weights.iter_mut().for_each(|weight| *weight = -*weight);
            simd::add_columns(face, damped, &weights);
        }
    }
}

impl Template {
    pub fn score(&self, subject: &Subject, probe: &WhitenedProbe) -> f32 {
        let dots = subject.dots(&probe.carried_back);
        let terms = dots
            .iter()
            .zip(&self.0)
            .map(|(dot, weight)| (dot - probe.centre_dot) * weight);
        terms.sum::<f32>().clamp(-1.0, 1.0)
    }
}
