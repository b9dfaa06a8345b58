//! The faces that a projection is fitted on, in coordinates of their own span.

use nalgebra::DMatrix;

use crate::recognition::batch::{Batch, prefix_holding, runs, shuffled};
use crate::recognition::linalg::{
    Cholesky, Matrix, eigen, gram, mul, narrowed, scatter, tr_mul, widened,
};
use crate::recognition::parallel::halves;
use crate::recognition::subject::Subject;
use crate::recognition::{EXACT_FACES, TrainError};

/// A squared length below this is rounding, not a direction.
pub const NEGLIGIBLE: f64 = 1e-10;

pub struct Sample<'a> {
    pub subjects: Vec<&'a Subject>,
    pub rank: usize,
    form: Form,
}

enum Form {
    /// No more faces than dimensions: all the work is n × n. The columns of X·`to_basis` are an
    /// orthonormal basis, in which the faces have `coordinates`.
    Few {
        faces: Matrix,
        to_basis: Matrix,
        coordinates: Batch<f64>,
    },
    /// More faces than dimensions: they are read a batch at a time. Those that fill the space need
    /// no basis.
    Many { basis: Option<Matrix> },
}

impl<'a> Sample<'a> {
    /// All the subjects, or a seeded sample of them when the fit would take more than seconds.
    pub fn new(subjects: &[&'a Subject]) -> Result<Self, TrainError> {
        let dimensions = subjects[0].faces.nrows();
        let count = |subjects: &[&Subject]| subjects.iter().map(|it| it.count()).sum::<usize>();
        let mut subjects = subjects.to_vec();
        if count(&subjects) > EXACT_FACES.max(budget(dimensions)) {
            subjects = shuffled(&subjects);
            subjects.truncate(prefix_holding(&subjects, budget(dimensions), |it| {
                it.count()
            }));
        }
        let (rank, form) = match count(&subjects) <= dimensions {
            true => few(Batch::gather(&subjects, usize::MAX))?,
            false => many(&subjects)?,
        };
        Ok(Self {
            subjects,
            rank,
            form,
        })
    }

    /// The sum of a square matrix from each batch.
    pub fn sum(&self, term: impl Fn(&Batch<f64>) -> Matrix + Sync) -> Matrix {
        match &self.form {
            Form::Few { coordinates, .. } => term(coordinates),
            Form::Many { basis } => sum_over(&self.subjects, |mut batch| {
                if let Some(basis) = basis {
                    batch.faces = tr_mul(basis, &batch.faces);
                }
                term(&batch)
            }),
        }
    }

    /// XXᵀ
    pub fn scatter(&self) -> Matrix {
        self.sum(|batch| scatter(&batch.faces))
    }

    /// Directions in these coordinates, as directions among the features.
    pub fn to_features(&self, directions: DMatrix<f32>) -> DMatrix<f32> {
        match &self.form {
            // Nearly equal faces make large weights that cancel, so this takes `f64`.
            Form::Few {
                faces, to_basis, ..
            } => narrowed(&mul(faces, &mul(to_basis, &widened(&directions)))),
            Form::Many { basis: Some(basis) } => mul(&narrowed(basis), &directions),
            Form::Many { basis: None } => directions,
        }
    }
}

/// How many faces are sampled from a gallery that is too large to be exact.
pub fn budget(dimensions: usize) -> usize {
    ((1 << 31) / dimensions.max(128).pow(2)).max(3072)
}

fn sum_over(subjects: &[&Subject], term: impl Fn(Batch<f64>) -> Matrix + Sync) -> Matrix {
    let runs: Vec<_> = runs(subjects, |subject| subject.count()).collect();
    let sum = |runs: &[&[&Subject]]| -> Matrix {
        let batches = runs.iter().map(|run| Batch::gather(run, usize::MAX));
        batches.map(&term).sum()
    };
    halves(&runs, sum).into_iter().sum()
}

fn few(Batch { faces, subjects }: Batch<f64>) -> Result<(usize, Form), TrainError> {
    let gram = gram(&faces);
    let (coordinates, to_basis) = match full_rank(&gram) {
        Some(cholesky) => (cholesky.factor().transpose(), cholesky.inverse_factor()),
        None => {
            let (values, vectors) = range_of(&gram)?;
            let scaled = |power| vectors.map_with_location(|_, j, v| v * values[j].powf(power));
            (scaled(0.5).transpose(), scaled(-0.5))
        }
    };
    let coordinates = Batch {
        faces: coordinates,
        subjects,
    };
    Ok((
        to_basis.ncols(),
        Form::Few {
            faces,
            to_basis,
            coordinates,
        },
    ))
}

fn many(subjects: &[&Subject]) -> Result<(usize, Form), TrainError> {
    let dimensions = subjects[0].faces.nrows();
    let scatter = |subjects| sum_over(subjects, |batch| scatter(&batch.faces));
    // If the first faces fill the space, the others need not be read.
    let (first, rest) =
        subjects.split_at(prefix_holding(subjects, 4 * dimensions, |it| it.count()));
    let mut total = scatter(first);
    if full_rank(&total).is_some() {
        return Ok((dimensions, Form::Many { basis: None }));
    }
    if !rest.is_empty() {
        total += scatter(rest);
    }
    let (values, basis) = range_of(&total)?;
    Ok((values.len(), Form::Many { basis: Some(basis) }))
}

fn full_rank(matrix: &Matrix) -> Option<Cholesky> {
    Cholesky::exact(matrix.clone()).filter(|it| it.factor().diagonal().min().powi(2) > NEGLIGIBLE)
}

/// The eigenvalues that are not zero, and their eigenvectors.
fn range_of(matrix: &Matrix) -> Result<(Vec<f64>, Matrix), TrainError> {
    let (mut values, vectors) = eigen(matrix)?;
    values.retain(|&value| value > NEGLIGIBLE);
    let vectors = vectors.columns(0, values.len()).into_owned();
    Ok((values, vectors))
}
