//! Sparse representation: w minimises ½‖y − Xw‖² + sparsity·‖w‖₁, and eᵢ = ‖y − Xᵢwᵢ‖².
//!
//! The lasso is solved by homotopy. Its solution is piecewise linear in the penalty, so the penalty
//! is lowered from where w = 0, a segment at a time. Unlike descent methods, this is not slowed
//! by faces that are nearly parallel.

use nalgebra::{DMatrix, DVectorView};

use super::dictionary::{Atoms, Solver};
use crate::recognition::linalg::{gram, narrowed};
use crate::recognition::params::SrcParams;
use crate::recognition::simd;

/// A path is cut short here, which gives the exact solution for a larger penalty.
const MOST_SEGMENTS: usize = 600;

pub struct Src {
    sparsity: f64,
    gram: DMatrix<f32>,
}

impl Src {
    pub fn new(atoms: &Atoms, params: SrcParams) -> Self {
        Self {
            sparsity: params.sparsity,
            gram: narrowed(&gram(&atoms.matrix())),
        }
    }
}

impl Solver for Src {
    fn residuals(&self, atoms: &Atoms, probe: &[f32]) -> Vec<f32> {
        let similarities = atoms.dots(probe);
        let weights = lasso(&self.gram, &similarities, self.sparsity);
        atoms.share_errors(&self.gram, &similarities, &weights)
    }
}

enum Event {
    Joins(usize),
    Leaves(usize),
    Done,
}

/// The weights that are not zero, by rising face number.
fn lasso(gram: &DMatrix<f32>, similarities: &[f32], sparsity: f64) -> Vec<(usize, f64)> {
    // Each face's correlation with what is left of the probe. The active faces' are all ±penalty.
    let mut correlations: Vec<f64> = similarities.iter().map(|&value| value.into()).collect();
    let mut penalty = 2.0;
    let mut active = ActiveSet::default();
    let mut may_join = vec![true; similarities.len()];
    for _ in 0..MOST_SEGMENTS {
        let signs = active
            .weights
            .iter()
            .map(|&(face, _)| correlations[face].signum());
        let direction = active.solve(signs.collect());
        let faces = active.weights.iter().map(|&(face, _)| face);
        let rates: Vec<_> = faces.zip(direction.iter().copied()).collect();
        let slopes = simd::combine_some(gram, &rates);

        let (mut step, mut event) = (penalty - sparsity, Event::Done);
        for face in (0..slopes.len()).filter(|&face| may_join[face]) {
            for sign in [1.0, -1.0] {
                let gap = (penalty - sign * correlations[face]).max(0.0);
                let closing = 1.0 - sign * slopes[face];
                if closing > 1e-9 && gap < step * closing {
                    (step, event) = (gap / closing, Event::Joins(face));
                }
            }
        }
        for (place, (&(_, weight), rate)) in active.weights.iter().zip(&direction).enumerate() {
            if weight * rate < 0.0 && -weight / rate < step {
                (step, event) = (-weight / rate, Event::Leaves(place));
            }
        }

        penalty -= step;
        active
            .weights
            .iter_mut()
            .zip(direction)
            .for_each(|(entry, rate)| entry.1 += step * rate);
        correlations
            .iter_mut()
            .zip(slopes)
            .for_each(|(value, slope)| *value -= step * slope);
        match event {
            Event::Joins(face) => {
                may_join[face] = false;
                active.add(gram, face);
            }
            Event::Leaves(place) => may_join[active.remove(place)] = true,
            Event::Done => break,
        }
    }
    active.weights.sort_unstable_by_key(|&(face, _)| face);
    active.weights
}

/// The faces in use, with the Cholesky factor of their Gram matrix kept up to date.
#[derive(Default)]
struct ActiveSet {
    weights: Vec<(usize, f64)>,
    /// The rows of the lower triangle.
    factor: Vec<Vec<f64>>,
}

impl ActiveSet {
    fn forward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (i, row) in self.factor.iter().enumerate() {
            let known = DVectorView::from(&row[..i]).dot(&DVectorView::from(&values[..i]));
            values[i] = (values[i] - known) / row[i];
        }
        values
    }

    fn solve(&self, values: Vec<f64>) -> Vec<f64> {
        let mut values = self.forward(values);
        for (i, row) in self.factor.iter().enumerate().rev() {
            values[i] /= row[i];
            let solved = values[i];
            values
                .iter_mut()
                .zip(&row[..i])
                .for_each(|(value, entry)| *value -= entry * solved);
        }
        values
    }

    /// Ignores a face that the active ones already span, such as a duplicate.
    fn add(&mut self, gram: &DMatrix<f32>, face: usize) {
        let overlaps = self
            .weights
            .iter()
            .map(|&(other, _)| f64::from(gram[(other, face)]));
        let mut row = self.forward(overlaps.collect());
        let pivot =
            f64::from(gram[(face, face)]) - row.iter().map(|entry| entry * entry).sum::<f64>();
        if pivot > 1e-6 {
            row.push(pivot.sqrt());
            self.factor.push(row);
            self.weights.push((face, 0.0));
        }
    }

    /// Drops a row, then rotates pairs of columns until the factor is triangular again.
    fn remove(&mut self, place: usize) -> usize {
        self.factor.remove(place);
        for i in place..self.factor.len() {
            let (a, b) = (self.factor[i][i], self.factor[i][i + 1]);
            let (cos, sin) = (a / a.hypot(b), b / a.hypot(b));
            for row in &mut self.factor[i..] {
                (row[i], row[i + 1]) = (
                    cos * row[i] + sin * row[i + 1],
                    cos * row[i + 1] - sin * row[i],
                );
            }
            self.factor[i].pop();
        }
        self.weights.remove(place).0
    }
}
