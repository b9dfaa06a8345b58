//! Linear collaborative discriminant regression classification (Qu, Kim, Cui and Kim, 2015).
//!
//! A face's between-class error is what one regression on all other subjects' faces leaves of it.

use super::projection::{Objective, Projection};
use super::regression::leave_out_errors_given;
use crate::recognition::batch::Batch;
use crate::recognition::linalg::{Cholesky, Matrix, scatter};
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
        between: &|batches, total| between(batches, total, params.collaborative_ridge),
    };
    Projection::fit(subjects, &objective)
}

fn between(batches: &[Batch<f64>], total: &Matrix, ridge: f64) -> Matrix {
    let inverse = Cholesky::new(total.clone(), ridge).inverse();
    let scatters = batches.iter().map(|batch| {
        scatter(&leave_out_errors_given(
            &inverse,
            batch.faces.as_view(),
            &batch.subjects,
            ridge,
        ))
    });
    let faces: usize = batches.iter().map(|batch| batch.faces.ncols()).sum();
    scatters.sum::<Matrix>() / faces as f64
}
