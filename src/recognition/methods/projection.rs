//! The discriminant projection that `ldrc` and `lcdrc` share. They differ only in how they measure
//! the error between classes.

use nalgebra::DMatrix;

use super::regression::within_class_errors;
use super::sample::{NEGLIGIBLE, Sample};
use crate::recognition::linalg::{
    Cholesky, Matrix, congruence, eigen, narrowed, scatter, tr_mul, upper_mul,
};
use crate::recognition::parallel::both;
use crate::recognition::subject::Subject;
use crate::recognition::{Criterion, TrainError, simd};

/// U, a column for each direction kept; or the identity.
pub struct Projection(Option<DMatrix<f32>>);

pub struct ProjectedProbe {
    /// Uᵀy at unit length.
    pub projected: Vec<f32>,
    /// U times that.
    pub carried_back: Vec<f32>,
}

pub struct Objective<'a> {
    pub ridge: f64,
    pub criterion: Criterion,
    pub shrinkage: f64,
    pub dimensions: Option<usize>,
    pub keep_all_dimensions: bool,
    /// E_b
    pub between: &'a dyn Fn(&Sample) -> Matrix,
}

impl Projection {
    pub const IDENTITY: Self = Self(None);

    pub fn fit(subjects: &[&Subject], objective: &Objective) -> Result<Self, TrainError> {
        if subjects.len() < 2 || subjects.iter().all(|subject| subject.count() == 1) {
            return Ok(Self::IDENTITY);
        }
        let sample = Sample::new(subjects)?;
        let directions = solve(&sample, objective)?;
        Ok(Self(directions.map(|it| sample.to_features(it))))
    }

    /// Whether it drops so much that a subject it was not fitted on could not be told apart.
    pub fn is_narrow(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|u| u.ncols() < u.nrows().min(128))
    }

    pub fn apply(&self, faces: &DMatrix<f32>) -> DMatrix<f32> {
        self.0
            .as_ref()
            .map_or_else(|| faces.clone(), |directions| tr_mul(directions, faces))
    }

    pub fn probe(&self, probe: &[f32]) -> ProjectedProbe {
        let Some(directions) = &self.0 else {
            return ProjectedProbe {
                projected: probe.to_vec(),
                carried_back: probe.to_vec(),
            };
        };
        let (mut projected, mut carried_back) = simd::project(directions, probe);
        let factor = simd::unit_factor(simd::dot(&projected, &projected));
        simd::scale(&mut projected, factor);
        simd::scale(&mut carried_back, factor);
        ProjectedProbe {
            projected,
            carried_back,
        }
    }
}

/// The best directions; none if no face differs from its subject's others.
fn solve(sample: &Sample, objective: &Objective) -> Result<Option<DMatrix<f32>>, TrainError> {
    let (rank, ridge) = (sample.rank, objective.ridge);
    let sizes = || sample.subjects.iter().map(|subject| subject.count());
    let repeated = || sizes().filter(|&size| size > 1);
    let mut within = sample.sum(|batch| scatter(&within_class_errors(batch, ridge)));
    if within.trace() < NEGLIGIBLE {
        return Ok(None);
    }
    within /= repeated().sum::<usize>() as f64;

    let automatic = match objective.keep_all_dimensions {
        true => rank,
        false => (2 * sizes().count()).max(4 * sizes().max().unwrap_or(0)),
    };
    let kept = objective.dimensions.unwrap_or(automatic).min(rank);
    // Residuals depend on U only through UUᵀ. With every direction kept, that is the same whatever
    // E_b is, so neither it nor the eigenvectors are needed.
    let between = || (objective.between)(sample);
    // Rounding mixes only directions that are about equally good, so f32 is enough from here on.
    let leading = |matrix: DMatrix<f32>| Ok(eigen(&matrix)?.1.columns(0, kept).into_owned());
    Ok(Some(match objective.criterion {
        Criterion::Margin if kept == rank => DMatrix::identity(rank, rank),
        Criterion::Margin => leading(narrowed(&(between() - within)))?,
        Criterion::Ratio => {
            let floor = objective.shrinkage * within.trace() / rank.min(repeated().count()) as f64;
            let whitening = || narrowed(&Cholesky::new(within, floor).inverse_factor());
            if kept == rank {
                return Ok(Some(whitening()));
            }
            let (between, whitening) = both(|| narrowed(&between()), whitening);
            upper_mul(&whitening, &leading(congruence(&whitening, &between))?)
        }
    }))
}
