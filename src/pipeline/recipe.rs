//! Each pipeline's default parameters, and what public data says about its strangers.

use serde_json::{Value, json};

use super::Pipeline;
use crate::recognition::{Params, Prior, Recipe, Tail};

impl Pipeline {
    pub fn recipe(self) -> Recipe {
        match self {
            Self::Vector => Recipe::default(),
            Self::Photo => Recipe {
                score_shrinkage: 3.0,
                prior: prior((0.096, 0.181), (-0.073, 0.182)),
                ..Recipe::default()
            },
            Self::Crop => appearance(gabor_params(), prior((0.761, 0.215), (-0.115, 0.200))),
            Self::Pixels { .. } => {
                appearance(pixel_params(), prior((0.868, 0.399), (-0.370, 0.419)))
            }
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
fn appearance(params: Value, prior: Option<Prior>) -> Recipe {
    Recipe {
        params: Params::default()
            .with(&params)
            .expect("the defaults are in range"),
        keep_all_dimensions: false,
        score_shrinkage: 0.005,
        prior,
    }
}

/// Searched by `benches/accuracy/tune.py`, like every pipeline's.
fn gabor_params() -> Value {
    json!({
        "lcdrc": {"ridge": 0.3, "shrinkage": 0.2},
        "ldrc": {"ridge": 0.1, "shrinkage": 0.2},
        "lrc": {"ridge": 0.3},
        "ktsrc": {"sigma": 4, "mu": 1e-4},
        "tptsr": {"mu": 0.01},
        "crc": {"mu": 1},
        "src": {"sparsity": 0.01},
    })
}

fn pixel_params() -> Value {
    json!({
        "lcdrc": {"ridge": 0, "shrinkage": 0.2},
        "ldrc": {"ridge": 0, "shrinkage": 0.2},
        "lrc": {"ridge": 0},
        "ktsrc": {"sigma": 1, "mu": 1e-4},
        "tptsr": {"mu": 0.01},
        "crc": {"mu": 0.01},
        "src": {"sparsity": 0.003},
    })
}
