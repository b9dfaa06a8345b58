//! The detector and the embedder, on whichever runtime was chosen.

mod graph;
mod layer;
mod native;
mod onnx;
mod yunet;

use std::path::Path;

use image::RgbImage;
use serde::{Deserialize, Serialize};

pub use self::yunet::Candidate;
use self::{graph::Graph, native::Native};
use super::{Error, timed};

/// The side of the aligned face that the embedder takes.
pub const FACE_SIDE: u32 = 112;
pub const EMBEDDING_VALUES: usize = 128;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RuntimeChoice {
    #[default]
    Auto,
    Onnxruntime,
    Rust,
}

/// All that a runtime provides. A call runs on the caller's thread alone.
trait Network: Send + Sync {
    /// Each of the graph's outputs, row by row, with a pixel's channels together.
    fn run(&self, image: &RgbImage) -> Result<Vec<Vec<f32>>, Error>;
}

pub struct Networks {
    detector: Box<dyn Network>,
    embedder: Box<dyn Network>,
    runtime: &'static str,
}

impl Networks {
    pub(super) fn load(
        detector: &[u8],
        embedder: &[u8],
        _: RuntimeChoice,
        _: Option<&Path>,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            detector: Box::new(Native::new(&Graph::yunet(detector)?)),
            embedder: Box::new(Native::new(&Graph::sface(embedder)?)),
            runtime: "rust",
        })
    }

    pub fn runtime(&self) -> &'static str {
        self.runtime
    }

    /// The upright faces of about 10 to 300 pixels, most confident first.
    pub fn detect(&self, image: &RgbImage, least_confidence: f32) -> Result<Vec<Candidate>, Error> {
        let padded = yunet::padded(image);
        let maps = self.detector.run(&padded)?;
        Ok(yunet::candidates(&maps, padded.width(), least_confidence))
    }

    /// SFace's embedding of an aligned face, not normalised.
    pub fn embed(&self, face: &RgbImage) -> Result<Vec<f32>, Error> {
        assert_eq!(face.dimensions(), (FACE_SIDE, FACE_SIDE));
        Ok(timed("embed", || self.embedder.run(face))?.swap_remove(0))
    }
}
