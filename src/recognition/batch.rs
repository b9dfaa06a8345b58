//! Several subjects' faces side by side, for products too large to do a subject at a time.

use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::subject::Subject;

/// Enough faces for an efficient product, and few enough to stay in the processor's cache.
pub const BATCH_FACES: usize = 512;

pub struct Batch<T> {
    pub faces: DMatrix<T>,
    /// Each subject's columns.
    pub subjects: Vec<Range<usize>>,
}

impl<T: nalgebra::Scalar + From<f32>> Batch<T> {
    /// Takes at most `most` faces of each subject, spread over its enrolment history.
    pub fn gather(subjects: &[&Subject], most: usize) -> Self {
        let mut faces = Vec::new();
        let ranges = subjects.iter().map(|subject| {
            let count = subject.count().min(most);
            faces.extend((0..count).map(|index| subject.face(index * subject.count() / count)));
            faces.len() - count..faces.len()
        });
        Self {
            subjects: ranges.collect(),
            faces: matrix_of(faces),
        }
    }

    pub fn each_subject(&self) -> impl Iterator<Item = DMatrixView<'_, T>> {
        self.subjects
            .iter()
            .map(|range| self.faces.columns(range.start, range.len()))
    }
}

/// A column for each of `faces`: at least one.
pub fn matrix_of<T: nalgebra::Scalar + From<f32>>(faces: Vec<&[f32]>) -> DMatrix<T> {
    let mut values = Vec::with_capacity(faces.len() * faces[0].len());
    for face in &faces {
        values.extend(face.iter().map(|&value| T::from(value)));
    }
    DMatrix::from_vec(faces[0].len(), faces.len(), values)
}

/// Consecutive ranges of these lengths.
pub fn ranges(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let ranges = lengths.map(|length| {
        end += length;
        end - length..end
    });
    ranges.collect()
}

/// Splits `items` into runs of about [`BATCH_FACES`] faces.
pub fn runs<T>(mut items: &[T], faces: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let length = prefix_holding(items, BATCH_FACES, &faces);
        items.split_off(..length).filter(|run| !run.is_empty())
    })
}

/// How many of the first `items` it takes to reach `wanted` faces; all of them if they fall short.
pub fn prefix_holding<T>(items: &[T], wanted: usize, faces: impl Fn(&T) -> usize) -> usize {
    let mut total = 0;
    let last = items.iter().position(|item| {
        total += faces(item);
        total >= wanted
    });
    last.map_or(items.len(), |index| index + 1)
}

/// The subjects in an order that is random, yet the same on every replica: any prefix is a sample.
pub fn shuffled<'a>(subjects: &[&'a Subject]) -> Vec<&'a Subject> {
    let mut subjects = subjects.to_vec();
    subjects.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    subjects
}
