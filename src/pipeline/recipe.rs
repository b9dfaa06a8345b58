//! Each pipeline's default parameters, and what public data says about its strangers.

use serde_json::json;

use super::Pipeline;
use crate::recognition::{Params, Prior, Recipe, ScoreSettings, Tail};

impl Pipeline {
    pub fn recipe(self) -> Recipe {
        let prior = |offset, slope| {
            Some(Prior {
                plain: Tail { offset, slope },
            })
        };
        match self {
            Self::Vector => Recipe::default(),
            Self::Photo => Recipe {
                prior: prior(-0.05, 0.17),
                ..Recipe::default()
            },
            Self::Crop => appearance(0.3, prior(0.4, 0.25)),
            Self::Pixels { .. } => appearance(0.0, prior(1.7, 0.4)),
        }
    }
}

/// For features computed straight from the picture, with no network to discount pose and light.
fn appearance(ridge: f64, prior: Option<Prior>) -> Recipe {
    let params = json!({
        "lcdrc": {"ridge": ridge, "shrinkage": 0.2},
        "ldrc": {"ridge": ridge, "shrinkage": 0.2},
        "lrc": {"ridge": ridge},
        "ktsrc": {"mu": 1e-4},
        "tptsr": {"mu": 0.01},
        "crc": {"mu": 0.01},
        "src": {"sparsity": 0.01},
    });
    Recipe {
        params: Params::default()
            .with(&params)
            .expect("the defaults are in range"),
        keep_all_dimensions: false,
        score: ScoreSettings {
            ridge,
            shrinkage: 0.2,
        },
        prior,
    }
}
