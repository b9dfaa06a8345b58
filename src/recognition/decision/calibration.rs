//! What a gallery teaches about strangers.

use nalgebra::DMatrix;

use super::{Tail, Whitening};
use crate::recognition::batch::{Batch, shuffled};
use crate::recognition::linalg::tr_mul;
use crate::recognition::subject::Subject;
use crate::recognition::{Recipe, TrainError, simd};

const FEWEST_SUBJECTS: usize = 16;
const UNKNOWN_FEATURES: Tail = Tail {
    offset: 1.5,
    slope: 0.2,
};

#[derive(Default)]
pub struct Calibration {
    pub whitening: Whitening,
    strangers: Option<Tail>,
}

impl Calibration {
    pub fn fit(subjects: &[&Subject], recipe: &Recipe) -> Result<Self, TrainError> {
        if subjects.len() < FEWEST_SUBJECTS {
            return Ok(Self::default());
        }
        let subjects = shuffled(subjects);
        let (first, second) = subjects.split_at(subjects.len() / 2);
        let mut scores = Vec::new();
        for (fitted, held_out) in [(first, second), (second, first)] {
            let batch = Batch::gather(&held_out[..held_out.len().min(200)], 4);
            let (faces, _) = Whitening::fit(fitted, recipe.score)?.apply(&batch);
            let sums = batch
                .subjects
                .iter()
                .map(|it| faces.columns_range(it.clone()).column_sum());
            let mut templates = DMatrix::from_columns(&sums.collect::<Vec<_>>());
            simd::normalise_columns(&mut templates);
            let all = tr_mul(&faces, &templates);
            for (column, own) in simd::columns(&all).zip(&batch.subjects) {
                scores.extend(column[..own.start].iter().chain(&column[own.end..]));
            }
        }
        let whitening = Whitening::fit(&subjects, recipe.score)?;
        Ok(Self {
            whitening,
            strangers: Some(Tail::fit(&mut scores)),
        })
    }

    pub fn threshold(&self, recipe: &Recipe, rate: f64, subjects: usize) -> f32 {
        let prior = recipe.prior.map_or(UNKNOWN_FEATURES, |prior| prior.plain);
        self.strangers.unwrap_or(prior).threshold(rate, subjects)
    }
}
