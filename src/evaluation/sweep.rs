//! A method under one choice of its parameters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::recognition::{InvalidParams, Method, Recipe};

/// The parameters that are plotted even when nobody asked to vary them.
const CURVES: [(&str, &[usize]); 2] = [
    ("dimensions", &[8, 16, 32, 64, 128, 256, 512]),
    ("neighbours", &[5, 10, 20, 50, 100, 200]),
];

#[derive(Clone)]
pub struct Variant {
    pub method: Method,
    /// The parameters that were asked for; the rest are the recipe's.
    pub settings: BTreeMap<String, Value>,
    pub recipe: Recipe,
}

impl Variant {
    pub fn new(method: Method, recipe: &Recipe) -> Self {
        Self {
            method,
            settings: BTreeMap::new(),
            recipe: recipe.clone(),
        }
    }

    pub fn with(&self, name: &str, value: &Value) -> Result<Self, InvalidParams> {
        let mut variant = self.clone();
        let change = json!({ self.method.to_string(): { name: value } });
        variant.recipe.params = self.recipe.params.with(&change)?;
        variant.settings.insert(name.to_owned(), value.clone());
        Ok(variant)
    }

    /// The points of the standing curves, for each method of `rows` that has such a parameter and
    /// does not vary it already.
    pub fn curves(rows: &[Self], enrolled: usize, dimensions: usize) -> Vec<Self> {
        let mut points = Vec::new();
        for rows in rows.chunk_by(|a, b| a.method == b.method) {
            for (name, values) in CURVES {
                let first = rows[0].settings.get(name);
                if rows.iter().any(|row| row.settings.get(name) != first) {
                    continue;
                }
                let most = match name {
                    "dimensions" => enrolled.min(dimensions),
                    _ => enrolled,
                };
                let mut values: Vec<_> = values.iter().map(|&value| value.min(most)).collect();
                values.dedup();
                let varied = values.iter().map(|value| rows[0].with(name, &json!(value)));
                points.extend(varied.flatten().map(|mut point| {
                    point.settings.retain(|setting, _| setting == name);
                    point
                }));
            }
        }
        points
    }
}

/// Such as `ktsrc sigma=2`.
pub fn label(method: Method, settings: &BTreeMap<String, Value>) -> String {
    let settings = settings.iter().map(|(name, value)| match value {
        Value::String(text) => format!(" {name}={text}"),
        value => format!(" {name}={value}"),
    });
    format!("{method}{}", settings.collect::<String>())
}
