//! Linear collaborative discriminant regression classification (Qu, Kim, Cui and Kim, 2015).
//!
//! A face's between-class error is what one regression on all other subjects' faces leaves of it.

use super::projection::{Objective, Projection};
use super::regression::leave_out_errors_given;
use super::sample::Sample;
use crate::recognition::batch::Batch;
use crate::recognition::linalg::{Cholesky, Matrix, narrowed, scatter, widened};
use crate::recognition::subject::Subject;
use crate::recognition::{Recipe, TrainError};

pub fn projection(recipe: &Recipe, subjects: &[&Subject]) -> Result<Projection, TrainError> {
    let params = recipe.params.lcdrc;
    let objective = Objective {
        ridge: params.ridge,
        criterion: params.criterion,
        shrinkage: params.shrinkage,
        dimensions: params.dimensions,
        keep_all_dimensions: recipe.keep_all_dimensions,
        between: &|sample| between(sample, params.collaborative_ridge),
    };
    Projection::fit(subjects, &objective)
}

fn between(sample: &Sample, ridge: f64) -> Matrix {
    let inverse = Cholesky::new(sample.scatter(), ridge).inverse();
    let sum = sample.sum(|Batch { faces, subjects }| {
        let errors = leave_out_errors_given(&inverse, faces.as_view(), subjects, ridge);
        // E_b is never inverted, so it needs no more than `f32`.
        widened(&scatter(&narrowed(&errors)))
    });
    sum / sample.subjects.iter().map(|it| it.count()).sum::<usize>() as f64
}
