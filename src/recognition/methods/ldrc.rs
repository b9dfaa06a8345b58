//! Linear discriminant regression classification.
//!
//! A face's between-class errors are what a regression on each other subject, alone, leaves of it.

use super::projection::{Objective, Projection};
use super::regression::scaled_ridge;
use super::sample::Sample;
use crate::recognition::linalg::{Cholesky, Matrix, gram, mul, mul_tr, scatter, tr_mul};
use crate::recognition::subject::Subject;
use crate::recognition::{Criterion, Recipe, TrainError};

pub fn projection(recipe: &Recipe, subjects: &[&Subject]) -> Result<Projection, TrainError> {
    let params = recipe.params.ldrc;
    let objective = Objective {
        ridge: params.ridge,
        criterion: Criterion::Ratio,
        shrinkage: params.shrinkage,
        dimensions: params.dimensions,
        keep_all_dimensions: recipe.keep_all_dimensions,
        between: &|sample| between(sample, params.ridge),
    };
    Projection::fit(subjects, &objective)
}

/// Σⱼ (I − Hⱼ)(S − XⱼXⱼᵀ)(I − Hⱼ), where S = XXᵀ and Hⱼ = BⱼBⱼᵀ is subject j's hat matrix.
///
/// Expanded, a subject costs products with the thin Bⱼ and never one of two square matrices. The
/// ratio criterion does not depend on scale, so the sum stands for the mean.
fn between(sample: &Sample, ridge: f64) -> Matrix {
    let total = &sample.scatter();
    sample.sum(|batch| {
        let mut bases = batch.faces.clone();
        let mut own_errors = batch.faces.clone();
        for (faces, range) in batch.each_subject().zip(&batch.subjects) {
            let cholesky = Cholesky::new(gram(faces), scaled_ridge(ridge, range.len()));
            let basis = mul(faces, &cholesky.inverse_factor());
            let error = faces - mul(&basis, &tr_mul(&basis, faces));
            bases.columns_range_mut(range.clone()).copy_from(&basis);
            own_errors
                .columns_range_mut(range.clone())
                .copy_from(&error);
        }
        // With Pⱼ = S·Bⱼ − ½·Bⱼ·BⱼᵀS·Bⱼ, (I − Hⱼ)·S·(I − Hⱼ) = S − PⱼBⱼᵀ − BⱼPⱼᵀ.
        let mut partners = mul(total, &bases);
        for range in &batch.subjects {
            let basis = bases.columns(range.start, range.len());
            let mut partner = partners.columns_mut(range.start, range.len());
            let correction = mul(basis, &tr_mul(basis, &partner.clone_owned())) * 0.5;
            partner -= correction;
        }
        let cross = mul_tr(&partners, &bases);
        total * batch.subjects.len() as f64 - cross.transpose() - cross - scatter(&own_errors)
    })
}
