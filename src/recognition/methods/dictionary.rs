//! A fixed set of faces that a probe is regressed on all at once.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::Method;
use super::crc::Crc;
use super::ktsrc::Ktsrc;
use super::src::Src;
use super::tptsr::Tptsr;
use crate::recognition::batch::{matrix_of, ranges};
use crate::recognition::linalg::{Matrix, Real};
use crate::recognition::subject::Subject;
use crate::recognition::{Params, simd};

pub struct Dictionary {
    atoms: Atoms,
    solver: Box<dyn Solver>,
}

/// A method's matrices for one set of faces.
pub trait Solver: Send + Sync {
    /// A residual for each subject of `atoms`.
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32>;
}

/// Some faces of some subjects, numbered subject by subject.
pub struct Atoms {
    chosen: Vec<(Arc<Subject>, Vec<usize>)>,
    /// Each subject's numbers.
    pub subjects: Vec<Range<usize>>,
}

impl Dictionary {
    /// `chosen` gives each subject with the indices of its faces that take part: at least one.
    pub fn new(method: Method, params: &Params, chosen: Vec<(Arc<Subject>, Vec<usize>)>) -> Self {
        let atoms = Atoms {
            subjects: ranges(chosen.iter().map(|(_, faces)| faces.len())),
            chosen,
        };
        let solver: Box<dyn Solver> = match method {
            Method::Ktsrc => Box::new(Ktsrc::new(&atoms, params.ktsrc)),
            Method::Tptsr => Box::new(Tptsr::new(&atoms, params.tptsr)),
            Method::Crc => Box::new(Crc::new(&atoms, params.crc)),
            Method::Src => Box::new(Src::new(&atoms, params.src)),
            _ => unreachable!("{method} uses no dictionary"),
        };
        Self { atoms, solver }
    }

    /// A residual for each subject, in the order given.
    pub fn residuals(&self, probe: &[f32]) -> Vec<f32> {
        self.solver.residuals(&self.atoms, probe)
    }
}

impl Atoms {
    pub fn count(&self) -> usize {
        self.subjects.last().map_or(0, |range| range.end)
    }

    fn faces(&self) -> impl Iterator<Item = &[f32]> {
        let chosen = self.chosen.iter();
        chosen.flat_map(|(subject, faces)| faces.iter().map(|&index| subject.face(index)))
    }

    /// X
    pub fn matrix<T: Real>(&self) -> DMatrix<T> {
        matrix_of(self.faces().collect())
    }

    /// Xᵀy
    pub fn dots(&self, probe: &[f32]) -> Vec<f32> {
        simd::dots(self.faces(), probe)
    }

    /// For each subject, 1 − 2vᵀk + vᵀKv, where v holds that subject's weights alone: the squared
    /// error of its share of the reconstruction. Faces not in `weights` have none.
    pub fn share_errors(
        &self,
        kernel: &DMatrix<f32>,
        similarities: &[f32],
        mut weights: &[(usize, f64)],
    ) -> Vec<f32> {
        let errors = self.subjects.iter().map(|range| {
            let own;
            (own, weights) =
                weights.split_at(weights.partition_point(|(face, _)| *face < range.end));
            let terms = own.iter().map(|&(i, weight)| {
                let overlap: f64 = own
                    .iter()
                    .map(|&(j, w)| w * f64::from(kernel[(j, i)]))
                    .sum();
                weight * (overlap - 2.0 * f64::from(similarities[i]))
            });
            (1.0 + terms.sum::<f64>()).max(0.0) as f32
        });
        errors.collect()
    }
}

/// The rows and columns of `kernel`, and the entries of `similarities`, at `faces`.
pub fn restrict(
    kernel: &DMatrix<f32>,
    similarities: &[f32],
    faces: &[usize],
) -> (DMatrix<f32>, Matrix) {
    let columns: Vec<_> = simd::columns(kernel).collect();
    let mut values = Vec::with_capacity(faces.len().pow(2));
    for &column in faces {
        let column = columns[column];
        values.extend(faces.iter().map(|&row| column[row]));
    }
    let similarities = faces.iter().map(|&face| f64::from(similarities[face]));
    (
        DMatrix::from_vec(faces.len(), faces.len(), values),
        Matrix::from_iterator(faces.len(), 1, similarities),
    )
}
