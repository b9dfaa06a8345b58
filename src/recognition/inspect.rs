//! Reads single subjects back from a snapshot, so that a sample costs no copy of the rest.

use super::{Face, Model, SubjectId};

impl Model {
    /// Each subject with its number of faces, in order of id.
    pub fn sizes(&self) -> impl Iterator<Item = (SubjectId, usize)> {
        let subjects = self.chunks.entries().map(|entry| &entry.subject);
        subjects.map(|subject| (subject.id, subject.count()))
    }

    /// At most `most` of a subject's faces, spread over its enrolment history.
    pub fn faces_of(&self, subject: SubjectId, most: usize) -> Vec<Face> {
        let Some(subject) = self.chunks.get(subject).map(|entry| &entry.subject) else {
            return Vec::new();
        };
        let count = subject.count().min(most);
        let face = |index: usize| Face {
            id: subject.face_ids[index],
            features: subject.face(index).to_vec(),
        };
        (0..count)
            .map(|step| face(step * subject.count() / count))
            .collect()
    }
}
