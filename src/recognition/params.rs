//! The methods' settings. Every range is finite, so no setting makes a call unbounded.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

const RIDGE: RangeInclusive<f64> = 0.0..=1e3;
const POSITIVE: RangeInclusive<f64> = 1e-6..=1e3;
const SIGMA: RangeInclusive<f64> = 1e-3..=1e3;
const DIMENSIONS: RangeInclusive<f64> = 1.0..=16_384.0;
const NEIGHBOURS: RangeInclusive<f64> = 1.0..=1_000.0;

/// Every method's parameters, keyed by method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Params {
    pub lcdrc: LcdrcParams,
    pub ktsrc: KtsrcParams,
    pub lrc: LrcParams,
    pub ldrc: LdrcParams,
    pub tptsr: TptsrParams,
    pub crc: CrcParams,
    pub src: SrcParams,
    pub nn: NnParams,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LcdrcParams {
    /// Ridge of a regression on one subject, per face of that subject.
    pub ridge: f64,
    /// Ridge of the regression on all other subjects' faces.
    pub collaborative_ridge: f64,
    pub criterion: Criterion,
    /// How far the within-class scatter is pulled towards a sphere.
    pub shrinkage: f64,
    /// Directions kept. Chosen from the gallery when null.
    pub dimensions: Option<usize>,
}

/// What the projection maximises: between-class error over, or minus, within-class error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    Ratio,
    Margin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct KtsrcParams {
    /// Width of the Gaussian kernel.
    pub sigma: f64,
    /// Ridge of the first stage.
    pub mu: f64,
    /// Ridge of the second stage; `mu` when null.
    pub mu2: Option<f64>,
    /// Faces kept for the second stage. Chosen from the gallery when null.
    pub neighbours: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LrcParams {
    /// Ridge of a regression on one subject, per face of that subject.
    pub ridge: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LdrcParams {
    /// Ridge of a regression on one subject, per face of that subject.
    pub ridge: f64,
    /// How far the within-class scatter is pulled towards a sphere.
    pub shrinkage: f64,
    /// Directions kept. Chosen from the gallery when null.
    pub dimensions: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TptsrParams {
    /// Ridge of the first stage.
    pub mu: f64,
    /// Ridge of the second stage; `mu` when null.
    pub mu2: Option<f64>,
    /// Faces kept for the second stage. Chosen from the gallery when null.
    pub neighbours: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CrcParams {
    /// Ridge of the regression on all faces.
    pub mu: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SrcParams {
    /// Weight of the L1 penalty.
    pub sparsity: f64,
}

/// Nearest neighbour has nothing to set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NnParams {}

#[derive(Debug, thiserror::Error)]
#[error("{path}: {reason}")]
pub struct InvalidParams {
    path: String,
    reason: String,
}

/// The settings for embeddings.
impl Default for Params {
    fn default() -> Self {
        Self {
            lcdrc: LcdrcParams {
                ridge: 1.0,
                collaborative_ridge: 1.0,
                criterion: Criterion::Ratio,
                shrinkage: 1.0,
                dimensions: None,
            },
            ktsrc: KtsrcParams {
                sigma: 1.0,
                mu: 1e-2,
                mu2: None,
                neighbours: None,
            },
            lrc: LrcParams { ridge: 1.0 },
            ldrc: LdrcParams {
                ridge: 1.0,
                shrinkage: 1.0,
                dimensions: None,
            },
            tptsr: TptsrParams {
                mu: 1.0,
                mu2: None,
                neighbours: None,
            },
            crc: CrcParams { mu: 1.0 },
            src: SrcParams { sparsity: 0.1 },
            nn: NnParams {},
        }
    }
}

impl Params {
    /// These parameters with some replaced, as in `{"ktsrc": {"sigma": 2}}`. A null changes nothing.
    pub fn with(&self, overrides: &Value) -> Result<Params, InvalidParams> {
        let mut merged = serde_json::json!(self);
        merge(&mut merged, overrides, "params")?;
        let params: Params =
            serde_path_to_error::deserialize(merged).map_err(|error| InvalidParams {
                path: format!("params.{}", error.path()),
                reason: error.into_inner().to_string(),
            })?;
        params.check_ranges()?;
        Ok(params)
    }

    fn check_ranges(&self) -> Result<(), InvalidParams> {
        let Self {
            lcdrc,
            ktsrc,
            lrc,
            ldrc,
            tptsr,
            crc,
            src,
            nn: _,
        } = self;
        let count = |value: Option<usize>| value.map(|value| value as f64);
        let settings = [
            ("lcdrc.ridge", Some(lcdrc.ridge), RIDGE),
            (
                "lcdrc.collaborative_ridge",
                Some(lcdrc.collaborative_ridge),
                POSITIVE,
            ),
            ("lcdrc.shrinkage", Some(lcdrc.shrinkage), POSITIVE),
            ("lcdrc.dimensions", count(lcdrc.dimensions), DIMENSIONS),
            ("ktsrc.sigma", Some(ktsrc.sigma), SIGMA),
            ("ktsrc.mu", Some(ktsrc.mu), POSITIVE),
            ("ktsrc.mu2", ktsrc.mu2, POSITIVE),
            ("ktsrc.neighbours", count(ktsrc.neighbours), NEIGHBOURS),
            ("lrc.ridge", Some(lrc.ridge), RIDGE),
            ("ldrc.ridge", Some(ldrc.ridge), RIDGE),
            ("ldrc.shrinkage", Some(ldrc.shrinkage), POSITIVE),
            ("ldrc.dimensions", count(ldrc.dimensions), DIMENSIONS),
            ("tptsr.mu", Some(tptsr.mu), POSITIVE),
            ("tptsr.mu2", tptsr.mu2, POSITIVE),
            ("tptsr.neighbours", count(tptsr.neighbours), NEIGHBOURS),
            ("crc.mu", Some(crc.mu), POSITIVE),
            ("src.sparsity", Some(src.sparsity), POSITIVE),
        ];
        for (name, value, range) in settings {
            if value.is_some_and(|value| !range.contains(&value)) {
                return Err(InvalidParams {
                    path: format!("params.{name}"),
                    reason: format!("must be from {} to {}", range.start(), range.end()),
                });
            }
        }
        Ok(())
    }
}

fn merge(base: &mut Value, overrides: &Value, path: &str) -> Result<(), InvalidParams> {
    let invalid = |reason| InvalidParams {
        path: path.to_owned(),
        reason,
    };
    match (base, overrides) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(overrides)) => {
            for (name, value) in overrides {
                let Some(slot) = base.get_mut(name) else {
                    let known: Vec<_> = base.keys().collect();
                    return Err(invalid(format!(
                        "unknown name {name:?}; expected one of {known:?}"
                    )));
                };
                merge(slot, value, &format!("{path}.{name}"))?;
            }
        }
        (Value::Object(_), _) => return Err(invalid("must be an object".to_owned())),
        (slot, value) => *slot = value.clone(),
    }
    Ok(())
}
