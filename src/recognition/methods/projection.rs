//! The discriminant projection that `ldrc` and `lcdrc` share. They differ only in how they measure
//! the error between classes.

use nalgebra::DMatrix;

use super::regression::within_class_errors;
use crate::recognition::batch::{Batch, prefix_holding, runs, shuffled};
use crate::recognition::linalg::{Cholesky, Matrix, eigen, gram, mul, scatter, tr_mul};
use crate::recognition::subject::Subject;
use crate::recognition::{Criterion, EXACT_FACES, TrainError, simd};

/// A squared length below this is rounding, not a direction.
const NEGLIGIBLE: f64 = 1e-10;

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
    /// E_b, from the faces and their scatter XXᵀ.
    pub between: &'a dyn Fn(&[Batch<f64>], &Matrix) -> Matrix,
}

impl Projection {
    pub const IDENTITY: Self = Self(None);

    pub fn fit(subjects: &[&Subject], objective: &Objective) -> Result<Self, TrainError> {
        if subjects.len() < 2 || subjects.iter().all(|subject| subject.count() == 1) {
            return Ok(Self::IDENTITY);
        }
        let subjects = &affordable(subjects);
        let faces: usize = subjects.iter().map(|subject| subject.count()).sum();
        let directions = if faces <= subjects[0].faces.nrows() {
            fit_few(Batch::gather(subjects, usize::MAX), objective)?
        } else {
            let runs = runs(subjects, |subject| subject.count());
            fit_many(
                runs.map(|run| Batch::gather(run, usize::MAX)).collect(),
                objective,
            )?
        };
        Ok(Self(directions.map(|directions| directions.cast())))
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
        let mut projected = simd::dots(simd::columns(directions), probe);
        simd::normalise(&mut projected);
        let mut carried_back = vec![0.0; probe.len()];
        simd::add_columns(&mut carried_back, directions, &projected);
        ProjectedProbe {
            projected,
            carried_back,
        }
    }
}

/// All the subjects, or a seeded sample of them when the fit would take more than seconds.
fn affordable<'a>(subjects: &[&'a Subject]) -> Vec<&'a Subject> {
    let faces: usize = subjects.iter().map(|subject| subject.count()).sum();
    let budget = ((1 << 31) / subjects[0].faces.nrows().max(128).pow(2)).max(3072);
    if faces <= budget.max(EXACT_FACES) {
        return subjects.to_vec();
    }
    let mut sample = shuffled(subjects);
    sample.truncate(prefix_holding(&sample, budget, |subject| subject.count()));
    sample
}

/// No more faces than dimensions: solves in the faces' own coordinates, n × n.
fn fit_few(batch: Batch<f64>, objective: &Objective) -> Result<Option<Matrix>, TrainError> {
    let Batch { faces, subjects } = batch;
    let gram = gram(&faces);
    // The columns of X·to_basis are an orthonormal basis, in which the faces have `coordinates`.
    let (coordinates, to_basis) = match full_rank(&gram) {
        Some(cholesky) => (cholesky.factor().transpose(), cholesky.inverse_factor()),
        None => {
            let (values, vectors) = range_of(&gram)?;
            let scaled = |power| vectors.map_with_location(|_, j, v| v * values[j].powf(power));
            (scaled(0.5).transpose(), scaled(-0.5))
        }
    };
    let total = scatter(&coordinates);
    let directions = solve(
        &[Batch {
            faces: coordinates,
            subjects,
        }],
        &total,
        objective,
    )?;
    Ok(directions.map(|directions| mul(&faces, &mul(&to_basis, &directions))))
}

/// More faces than dimensions: accumulates m × m scatters, a batch at a time.
fn fit_many(
    mut batches: Vec<Batch<f64>>,
    objective: &Objective,
) -> Result<Option<Matrix>, TrainError> {
    let total: Matrix = batches.iter().map(|batch| scatter(&batch.faces)).sum();
    if full_rank(&total).is_some() {
        return solve(&batches, &total, objective);
    }
    let (values, basis) = range_of(&total)?;
    for batch in &mut batches {
        batch.faces = tr_mul(&basis, &batch.faces);
    }
    let directions = solve(&batches, &Matrix::from_diagonal(&values.into()), objective)?;
    Ok(directions.map(|directions| mul(&basis, &directions)))
}

fn full_rank(matrix: &Matrix) -> Option<Cholesky> {
    Cholesky::exact(matrix).filter(|it| it.factor().diagonal().min().powi(2) > NEGLIGIBLE)
}

/// The eigenvalues that are not zero, and their eigenvectors.
fn range_of(matrix: &Matrix) -> Result<(Vec<f64>, Matrix), TrainError> {
    let (mut values, vectors) = eigen(matrix)?;
    values.retain(|&value| value > NEGLIGIBLE);
    let vectors = vectors.columns(0, values.len()).into_owned();
    Ok((values, vectors))
}

/// The best directions for faces of full rank; none if no face differs from its subject's others.
fn solve(
    batches: &[Batch<f64>],
    total: &Matrix,
    objective: &Objective,
) -> Result<Option<Matrix>, TrainError> {
    let rank = total.nrows();
    let sizes = || {
        batches
            .iter()
            .flat_map(|batch| &batch.subjects)
            .map(|range| range.len())
    };
    let repeated = || sizes().filter(|&size| size > 1);
    let errors = batches
        .iter()
        .map(|batch| within_class_errors(batch, objective.ridge));
    let within: Matrix = errors.map(|errors| scatter(&errors)).sum();
    if within.trace() < NEGLIGIBLE {
        return Ok(None);
    }
    let within = within / repeated().sum::<usize>() as f64;

    let automatic = match objective.keep_all_dimensions {
        true => rank,
        false => (2 * sizes().count()).max(4 * sizes().max().unwrap_or(0)),
    };
    let kept = objective.dimensions.unwrap_or(automatic).min(rank);
    // Residuals depend on U only through UUᵀ. With every direction kept, that is the same whatever
    // E_b is, so neither it nor the eigenvectors are needed.
    let between = || (objective.between)(batches, total);
    let leading = |matrix| Ok(eigen(&matrix)?.1.columns(0, kept).into_owned());
    Ok(Some(match objective.criterion {
        Criterion::Margin if kept == rank => Matrix::identity(rank, rank),
        Criterion::Margin => leading(between() - within)?,
        Criterion::Ratio => {
            let floor = objective.shrinkage * within.trace() / rank.min(repeated().count()) as f64;
            let whitening = Cholesky::new(within, floor).inverse_factor();
            if kept == rank {
                return Ok(Some(whitening));
            }
            mul(
                &whitening,
                &leading(tr_mul(&whitening, &mul(&between(), &whitening)))?,
            )
        }
    }))
}
