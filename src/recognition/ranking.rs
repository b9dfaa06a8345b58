//! The question put to a model, and its answer.

use super::{FaceId, Method, SubjectId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    pub method: Method,
    /// The most candidates to return.
    pub top: usize,
    /// The share of strangers that may be given a name.
    pub false_match_rate: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Distinct subjects, best first by the method.
    pub candidates: Vec<Candidate>,
    pub threshold: f32,
    /// Whether the method ran on every face, with matrices trained on exactly those.
    pub exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub subject: SubjectId,
    /// The subject's face nearest to the probe.
    pub face: FaceId,
    /// The method's measure; smaller is better.
    pub residual: f32,
    /// From −1 to 1, the same for every method; larger is better.
    pub score: f32,
}

impl Ranking {
    pub(super) fn empty(threshold: f32) -> Self {
        Self {
            candidates: Vec::new(),
            threshold,
            exact: true,
        }
    }

    /// The first candidate, if its score reaches the threshold.
    pub fn named(&self) -> Option<&Candidate> {
        self.candidates
            .first()
            .filter(|first| first.score >= self.threshold)
    }
}
