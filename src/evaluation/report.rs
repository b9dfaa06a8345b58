//! What an evaluation found. Rates are shares, from 0 to 1.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{Dataset, Options, sweep};
use crate::recognition::Method;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = EvaluationReport)]
pub struct Report {
    /// Subjects that the rates were measured on.
    pub subjects: usize,
    /// Their faces.
    pub faces: usize,
    pub splits: usize,
    pub seed: u64,
    pub false_match_rate: f64,
    /// A row for each method and choice of parameters. Empty if `notes` says why.
    pub results: Vec<Outcome>,
    /// Faces that do not match the subject they are enrolled under, likeliest first.
    pub mislabelled: Vec<Mislabelled>,
    /// Pairs of subjects that look like one person, likeliest first.
    pub duplicates: Vec<Duplicate>,
    /// What was sampled, or could not be measured.
    pub notes: Vec<String>,
    pub plots: Vec<Plot>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = EvaluationResult)]
pub struct Outcome {
    pub method: Method,
    /// The parameters that were set for this row.
    #[schema(value_type = Object)]
    pub params: BTreeMap<String, Value>,
    /// Probes of enrolled subjects, over all splits.
    pub probes: usize,
    /// The share of them whose subject was not ranked first.
    pub rank1_error: Spread,
    /// The share whose subject was not among the first five.
    pub rank5_error: Spread,
    pub open_set: OpenSet,
    /// Mean milliseconds to rank a probe, once its features are known.
    pub probe_ms: f64,
    /// Mean milliseconds to train.
    pub train_ms: f64,
}

/// A rate's mean over the splits, and its standard deviation between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Spread {
    pub mean: f64,
    /// Null with a single split.
    pub deviation: Option<f64>,
}

/// FPIR is the share of strangers given a name. FNIR is the share of enrolled subjects' probes not
/// given their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct OpenSet {
    /// Probes of strangers, over all splits.
    pub strangers: usize,
    /// At the threshold for `false_match_rate`.
    pub fpir: f64,
    /// At the same threshold.
    pub fnir: f64,
    /// FNIR with the threshold moved to name 1% of strangers; null with fewer than 100 of them.
    pub fnir_at_fpir_1: Option<f64>,
    /// The same for 0.3%; null with fewer than 334.
    pub fnir_at_fpir_0_3: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Mislabelled {
    pub face_id: String,
    /// The subject that it is enrolled under.
    pub subject: String,
    /// Null if it matches nobody else either.
    #[schema(required)]
    pub resembles: Option<String>,
    /// Against the subject that it resembles.
    #[schema(required)]
    pub score: Option<f32>,
    /// Against its own subject's other faces.
    pub own_score: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Duplicate {
    #[schema(min_items = 2, max_items = 2)]
    pub subjects: [String; 2],
    /// Most faces of each score at least this against the other.
    pub score: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Plot {
    /// `cmc`, `det`, or the parameter that the error is plotted against.
    pub name: String,
    /// A whole SVG document.
    pub svg: String,
}

impl Report {
    pub(super) fn new(dataset: &Dataset, options: &Options) -> Self {
        Self {
            subjects: dataset.people.len(),
            faces: dataset.faces(),
            splits: 0,
            seed: options.seed,
            false_match_rate: options.rate(),
            results: Vec::new(),
            mislabelled: Vec::new(),
            duplicates: Vec::new(),
            notes: Vec::new(),
            plots: Vec::new(),
        }
    }
}

impl Outcome {
    /// The method and the parameters that were set.
    pub fn label(&self) -> String {
        sweep::label(self.method, &self.params)
    }
}
