//! What to evaluate. Every range is finite, so no choice makes a call unbounded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::IntoEnumIterator;
use utoipa::ToSchema;

use super::{Error, sweep::Variant};
use crate::recognition::{Method, Recipe};

const MOST_SPLITS: usize = 50;
const MOST_VARIANTS: usize = 100;
const MOST_ENROLLED: usize = 1000;

#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = EvaluationOptions)]
pub struct Options {
    /// The methods to compare; all of them by default.
    #[schema(min_items = 1)]
    pub methods: Vec<Method>,
    /// How many times the faces are divided into enrolled ones and probes.
    #[schema(minimum = 1, maximum = 50)]
    pub splits: usize,
    pub split: SplitOrder,
    /// The same seed gives the same splits.
    pub seed: u64,
    /// Faces enrolled for each subject, who always keeps one as a probe. Half of them when null.
    #[schema(minimum = 1, maximum = 1000)]
    pub train_per_subject: Option<usize>,
    /// Parameters by method, each a value or a list to try: `{"ktsrc": {"sigma": [0.5, 1, 2]}}`.
    /// Every combination is a row of the report, up to 100 in all.
    #[schema(value_type = Object)]
    pub params: BTreeMap<Method, BTreeMap<String, Value>>,
    /// Sets the threshold at which FPIR and FNIR are reported; the gallery's own when null.
    #[schema(exclusive_minimum = 0, exclusive_maximum = 1)]
    pub false_match_rate: Option<f64>,
    /// Whether to look for mislabelled faces and duplicate subjects.
    pub audit: bool,
    /// Whether to draw the plots, which takes longer.
    pub plots: bool,
}

/// Which of a subject's faces are enrolled.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum SplitOrder {
    /// A seeded choice, anew for each split
    #[default]
    Random,
    /// The first ones, in a single split
    First,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            methods: Method::iter().collect(),
            splits: 5,
            split: SplitOrder::Random,
            seed: 0,
            train_per_subject: None,
            params: BTreeMap::new(),
            false_match_rate: None,
            audit: true,
            plots: false,
        }
    }
}

impl Options {
    /// Refuses what an evaluation would refuse, at no cost.
    pub fn validate(&self, recipe: &Recipe) -> Result<(), Error> {
        self.variants(recipe).map(drop)
    }

    pub(super) fn rate(&self) -> f64 {
        self.false_match_rate.unwrap_or(0.003)
    }

    /// An upper bound on the trainings whose scores are kept.
    pub(super) fn trainings(&self) -> usize {
        self.splits.min(MOST_SPLITS) * self.combinations().min(MOST_VARIANTS)
    }

    /// The report's rows.
    pub(super) fn variants(&self, recipe: &Recipe) -> Result<Vec<Variant>, Error> {
        self.check().map_err(Error::InvalidOptions)?;
        let mut variants = Vec::new();
        for method in self.distinct_methods() {
            let mut grown = vec![Variant::new(method, recipe)];
            for (name, values) in self.sweeps(method) {
                grown = (grown.iter())
                    .flat_map(|variant| values.iter().map(|value| variant.with(name, value)))
                    .collect::<Result<_, _>>()
                    .map_err(|error| Error::InvalidOptions(error.to_string()))?;
            }
            variants.extend(grown);
        }
        Ok(variants)
    }

    fn check(&self) -> Result<(), String> {
        let unused = self.params.keys().find(|it| !self.methods.contains(it));
        let mut sweeps = self.params.keys().flat_map(|&it| self.sweeps(it));
        let enrolled = self.train_per_subject.unwrap_or(1);
        Err(if self.methods.is_empty() {
            "methods: name at least one".to_owned()
        } else if !(1..=MOST_SPLITS).contains(&self.splits) {
            format!("splits: must be from 1 to {MOST_SPLITS}")
        } else if !(1..=MOST_ENROLLED).contains(&enrolled) {
            format!("train_per_subject: must be from 1 to {MOST_ENROLLED}")
        } else if !(self.rate() > 0.0 && self.rate() < 1.0) {
            "false_match_rate: must be above 0 and below 1".to_owned()
        } else if let Some(method) = unused {
            format!("params.{method}: {method} is not among the methods")
        } else if let Some((name, _)) = sweeps.find(|(_, values)| values.is_empty()) {
            format!("params: the list for {name:?} is empty")
        } else if self.combinations() > MOST_VARIANTS {
            format!("params: over the limit of {MOST_VARIANTS} combinations; try fewer values")
        } else {
            return Ok(());
        })
    }

    fn distinct_methods(&self) -> Vec<Method> {
        let mut methods = Vec::new();
        for method in &self.methods {
            if !methods.contains(method) {
                methods.push(*method);
            }
        }
        methods
    }

    fn sweeps(&self, method: Method) -> impl Iterator<Item = (&String, &[Value])> {
        let params = self.params.get(&method).into_iter().flatten();
        params.map(|(name, value)| match value {
            Value::Array(values) => (name, values.as_slice()),
            value => (name, std::slice::from_ref(value)),
        })
    }

    fn combinations(&self) -> usize {
        let of_each = self.distinct_methods().into_iter().map(|method| {
            let lengths = self.sweeps(method).map(|(_, values)| values.len());
            lengths.fold(1, usize::saturating_mul)
        });
        of_each.fold(0, usize::saturating_add)
    }
}
