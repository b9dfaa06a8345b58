//! The mathematics of naming a face: no I/O and no async.
//!
//! A [`Model`] is an immutable snapshot of a gallery. One of the [`Method`]s ranks its subjects for
//! a probe; one score, the same for every method, then decides whether the first is named.
//! `docs/methods.md` gives the formulas.

mod batch;
mod best;
mod chunks;
mod decision;
mod fit;
mod identify;
mod inspect;
mod linalg;
mod memory;
mod methods;
mod model;
mod parallel;
mod params;
mod ranking;
mod shortlist;
mod simd;
mod subject;

pub use decision::{Comparison, Prior, Tail, compare};
pub use methods::Method;
pub use model::Model;
pub use params::{Criterion, InvalidParams, Params};
pub use ranking::{Candidate, Query, Ranking};
pub use subject::{Face, FaceId, SubjectId};

/// Up to this many faces, a trained method looks at every one. Past it, a shortlist comes first.
pub const EXACT_FACES: usize = 4096;

/// How one kind of features is ranked and decided on.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub params: Params,
    /// Whether a projection keeps every direction unless `dimensions` says otherwise. Right for
    /// embeddings, where no direction is spare.
    pub keep_all_dimensions: bool,
    /// How little the score discounts the ways in which one person's faces vary.
    pub score_shrinkage: f64,
    /// How strangers score on public data, if the features are of a known kind.
    pub prior: Option<Prior>,
}

/// The recipe for embeddings of unknown origin.
impl Default for Recipe {
    fn default() -> Self {
        Self {
            params: Params::default(),
            keep_all_dimensions: true,
            score_shrinkage: 1.0,
            prior: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("training failed: an eigendecomposition did not converge")]
pub struct TrainError;
