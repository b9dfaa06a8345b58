//! A subject's faces: the one copy that every snapshot shares.

use nalgebra::DMatrix;

use super::simd;

/// Never reused, and rising in enrolment order.
pub type SubjectId = i64;
/// Never reused, and rising in enrolment order.
pub type FaceId = i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub id: FaceId,
    /// Finite and not all zero; of any length.
    pub features: Vec<f32>,
}

pub struct Subject {
    pub id: SubjectId,
    pub face_ids: Vec<FaceId>,
    /// Unit-length columns, in the order of their ids.
    pub faces: DMatrix<f32>,
}

impl Subject {
    /// `faces` must not be empty.
    pub fn new(id: SubjectId, mut faces: Vec<Face>) -> Self {
        faces.sort_by_key(|face| face.id);
        let dimensions = faces[0].features.len();
        let mut values = Vec::with_capacity(dimensions * faces.len());
        for face in &faces {
            values.extend(unit(&face.features));
        }
        Self {
            id,
            face_ids: faces.iter().map(|face| face.id).collect(),
            faces: DMatrix::from_vec(dimensions, faces.len(), values),
        }
    }

    pub fn count(&self) -> usize {
        self.face_ids.len()
    }

    pub fn face(&self, index: usize) -> &[f32] {
        let dimensions = self.faces.nrows();
        &self.faces.as_slice()[index * dimensions..][..dimensions]
    }

    /// Each face's dot product with `probe`.
    pub fn dots(&self, probe: &[f32]) -> Vec<f32> {
        simd::dots(simd::columns(&self.faces), probe)
    }
}

/// What `reduce` makes of each subject's dot products with `probe`. One pass over all the faces
/// is much faster than one for each subject.
pub fn dots_by_subject<'a, T>(
    subjects: impl Iterator<Item = (&'a Subject, T)> + Clone,
    probe: &[f32],
    reduce: impl Fn(T, &[f32]) -> f32,
) -> Vec<f32> {
    let faces = subjects
        .clone()
        .flat_map(|(subject, _)| simd::columns(&subject.faces));
    let dots = simd::dots(faces, probe);
    let mut rest = dots.as_slice();
    let reduced = subjects.map(|(subject, extra)| {
        let own;
        (own, rest) = rest.split_at(subject.count());
        reduce(extra, own)
    });
    reduced.collect()
}

/// `features` at unit length. Works in `f64`, where no finite `f32` overflows or vanishes when squared.
pub fn unit(features: &[f32]) -> impl Iterator<Item = f32> {
    let square: f64 = features.iter().map(|&value| f64::from(value).powi(2)).sum();
    let factor = square.max(f64::MIN_POSITIVE).sqrt().recip();
    features
        .iter()
        .map(move |&value| (f64::from(value) * factor) as f32)
}
