//! The detector and the embedder.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RuntimeChoice {
    #[default]
    Auto,
    Onnxruntime,
    Rust,
}

pub struct Networks;

impl Networks {
    pub(super) fn load(
        _: &[u8],
        _: &[u8],
        _: RuntimeChoice,
        _: Option<&Path>,
    ) -> anyhow::Result<Self> {
        anyhow::bail!("this build has no runtime yet")
    }

    pub fn runtime(&self) -> &'static str {
        "rust"
    }
}
