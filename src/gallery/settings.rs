//! A gallery's settings, and how a `PUT` changes them.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::pipeline::{Kind, Pipeline};
use crate::recognition::{Method, Recipe};
use crate::store::{GalleryRow, NewGallery};

pub const DEFAULT_FALSE_MATCH_RATE: FalseMatchRate = FalseMatchRate(0.003);

const MAX_RETENTION_DAYS: f64 = 36_500.0;

/// The share of strangers that may be given a name.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct FalseMatchRate(f64);

impl FalseMatchRate {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for FalseMatchRate {
    type Error = &'static str;

    fn try_from(rate: f64) -> Result<Self, Self::Error> {
        let valid = (1e-9..=0.5).contains(&rate);
        valid
            .then_some(Self(rate))
            .ok_or("must be from 1e-9 to 0.5")
    }
}

/// As stored in the database and in exports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    pipeline: Kind,
    size: Option<[u32; 2]>,
    pub method: Method,
    /// Only those that the caller set, so that the rest follow the pipeline's defaults.
    params: Value,
    pub false_match_rate: FalseMatchRate,
    pub retention_days: Option<f64>,
}

/// Settings that are left out stay as they are.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = GallerySettings)]
pub struct SettingsPatch {
    /// Fixed at creation.
    pub pipeline: Option<Kind>,
    /// Width and height of a `pixels` gallery's faces, 32×32 by default. Fixed at creation.
    #[schema(value_type = Option<Vec<u32>>, min_items = 2, max_items = 2)]
    pub size: Option<[u32; 2]>,
    pub method: Option<Method>,
    /// Parameters by method, such as `{"ktsrc": {"sigma": 2}}`. A null restores the default.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub params: Option<Value>,
    /// The share of strangers that may be given a name.
    #[schema(value_type = Option<f64>, minimum = 1e-9, maximum = 0.5)]
    pub false_match_rate: Option<FalseMatchRate>,
    /// A face is erased this long after it was last sent. Null keeps faces for ever.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<f64>, exclusive_minimum = 0, maximum = 36500)]
    pub retention_days: Option<Option<f64>>,
}

/// Tells a field that is null from one that is absent.
pub(super) fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl Settings {
    pub fn new(kind: Kind, size: Option<[u32; 2]>) -> Self {
        Self {
            pipeline: kind,
            size: Pipeline::new(kind, size).size(),
            method: Method::default(),
            params: Value::Null,
            false_match_rate: DEFAULT_FALSE_MATCH_RATE,
            retention_days: None,
        }
    }

    pub fn of(gallery: &GalleryRow) -> Result<Self> {
        serde_json::from_str(&gallery.settings).map_err(Error::internal)
    }

    pub fn to_stored(&self) -> NewGallery {
        NewGallery {
            pipeline: self.pipeline.to_string(),
            settings: serde_json::json!(self).to_string(),
        }
    }

    pub fn pipeline(&self) -> Pipeline {
        Pipeline::new(self.pipeline, self.size)
    }

    pub fn recipe(&self) -> Result<Recipe> {
        let mut recipe = self.pipeline().recipe();
        recipe.params = recipe.params.with(&self.params).map_err(invalid)?;
        Ok(recipe)
    }

    /// One pipeline never stands in for another.
    pub fn expect(&self, kind: Option<Kind>, size: Option<[u32; 2]>) -> Result<()> {
        let conflict = |ours: String, theirs: String| {
            Err(Code::PipelineConflict.because(format!(
                "the gallery's {ours}, not {theirs}, and that is fixed at creation; use another gallery"
            )))
        };
        match (kind, size, self.size) {
            (Some(kind), ..) if kind != self.pipeline => conflict(
                format!("pipeline is `{}`", self.pipeline),
                format!("`{kind}`"),
            ),
            (_, Some(size), Some(ours)) if size != ours => {
                conflict(format!("size is {ours:?}"), format!("{size:?}"))
            }
            (_, Some(_), None) => Err(invalid("`size` is a setting of the `pixels` pipeline only")),
            _ => Ok(()),
        }
    }

    pub fn expect_pipeline(&self, pipeline: Pipeline) -> Result<()> {
        self.expect(Some(pipeline.kind()), pipeline.size())
    }

    pub fn apply(&mut self, patch: SettingsPatch) -> Result<()> {
        self.expect(patch.pipeline, patch.size)?;
        self.method = patch.method.unwrap_or(self.method);
        self.false_match_rate = patch.false_match_rate.unwrap_or(self.false_match_rate);
        self.retention_days = patch.retention_days.unwrap_or(self.retention_days);
        if let Some(params) = patch.params {
            // Checked before merging, which would hide a misspelt name that is set to null.
            self.recipe()?.params.with(&params).map_err(invalid)?;
            merge(&mut self.params, params);
        }
        Ok(())
    }

    pub fn check(&self, config: &Config) -> Result<()> {
        self.recipe()?;
        self.expect(None, self.size)?;
        if self
            .retention_days
            .is_some_and(|days| days <= 0.0 || days > MAX_RETENTION_DAYS)
        {
            return Err(invalid(format!(
                "retention_days must be above 0 and at most {MAX_RETENTION_DAYS}, or null"
            )));
        }
        match self
            .size
            .map(|[width, height]| u64::from(width) * u64::from(height))
        {
            Some(0 | 1) => Err(invalid("size must have at least two pixels")),
            Some(pixels) if pixels > config.max_size_pixels => {
                Err(Code::LimitExceeded.because(format!(
                    "size has {pixels} pixels, over the limit of {} (max_size_pixels)",
                    config.max_size_pixels
                )))
            }
            _ => Ok(()),
        }
    }
}

fn invalid(fault: impl std::fmt::Display) -> Error {
    Code::InvalidSettings.because(fault)
}

/// JSON merge patch, RFC 7396.
fn merge(target: &mut Value, patch: Value) {
    let Value::Object(patch) = patch else {
        return *target = patch;
    };
    if !target.is_object() {
        *target = Map::new().into();
    }
    for (name, value) in patch {
        merge(&mut target[&name], value);
    }
    if let Value::Object(fields) = target {
        fields.retain(|_, value| !value.is_null());
    }
}
