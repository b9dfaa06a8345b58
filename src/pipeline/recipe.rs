//! Each pipeline's default parameters, and what public data says about its strangers.

use serde_json::json;

use super::Pipeline;
use crate::recognition::{Params, Prior, Recipe, Tail};

impl Pipeline {
    pub fn recipe(self) -> Recipe {
        match self {
            Self::Vector => Recipe::default(),
            Self::Photo => Recipe {
                score_shrinkage: 3.0,
                prior: prior((0.10, 0.165), (0.0, 0.15)),
                ..Recipe::default()
            },
            Self::Crop => appearance(0.3, prior((0.6, 0.22), (0.0, 0.19))),
            Self::Pixels { .. } => appearance(0.0, prior((1.7, 0.35), (0.0, 0.4))),
        }
    }
}

/// Each tail's median and slope, as printed by
/// `cargo test --release --test recognition priors -- --ignored --nocapture`.
fn prior(plain: (f64, f64), centred: (f64, f64)) -> Option<Prior> {
    let [plain, centred] = [plain, centred].map(|(median, slope)| Tail { median, slope });
    Some(Prior { plain, centred })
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
        score_shrinkage: 0.03,
        prior,
    }
}
