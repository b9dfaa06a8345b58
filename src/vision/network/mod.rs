//! The detector and the embedder, on whichever runtime was chosen.

mod graph;
mod layer;
mod native;
mod onnx;
mod onnxruntime;
mod yunet;

use std::path::Path;

use image::RgbImage;
use serde::{Deserialize, Serialize};

pub use self::yunet::Candidate;
use self::{graph::Graph, native::Native, onnxruntime::OnnxRuntime};
use super::{Error, timed};

/// The side of the aligned face that the embedder takes.
pub const FACE_SIDE: u32 = 112;
pub const EMBEDDING_VALUES: usize = 128;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RuntimeChoice {
    /// ONNX Runtime if its library is named, or if it is found on a processor without AVX2.
    #[default]
    Auto,
    Onnxruntime,
    Rust,
}

/// All that a runtime provides. A call runs on the caller's thread alone.
trait Network: Send + Sync {
    /// Each of the graph's outputs, row by row, with a pixel's channels together.
    fn run(&self, image: &RgbImage) -> Result<Vec<Vec<f32>>, Error>;

    /// The most that running the detector holds at once, for each pixel.
    fn bytes_per_pixel(&self) -> usize;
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
        choice: RuntimeChoice,
        library: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let environment = match choice {
            RuntimeChoice::Onnxruntime => Some(onnxruntime::environment(library)?),
            RuntimeChoice::Auto if library.is_some() || !Native::is_tuned() => {
                onnxruntime::environment(library)
                    .inspect_err(|error| tracing::info!("{error:#}; using the pure-Rust runtime"))
                    .ok()
            }
            RuntimeChoice::Auto | RuntimeChoice::Rust => None,
        };
        let prepare = |graph| -> anyhow::Result<Box<dyn Network>> {
            Ok(match &environment {
                Some(environment) => Box::new(OnnxRuntime::new(environment, graph)?),
                None => Box::new(Native::new(&graph)),
            })
        };
        Ok(Self {
            detector: prepare(Graph::yunet(detector)?)?,
            embedder: prepare(Graph::sface(embedder)?)?,
            runtime: if environment.is_some() {
                "onnxruntime"
            } else {
                "rust"
            },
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

    /// The most that [`Self::detect`] holds at once for an image of this size, in bytes.
    pub(super) fn detection_memory(&self, size: [u32; 2]) -> usize {
        let [width, height] = yunet::padded_size(size).map(|side| side as usize);
        width * height * self.detector.bytes_per_pixel()
    }

    /// SFace's embedding of an aligned face, not normalised.
    pub fn embed(&self, face: &RgbImage) -> Result<Vec<f32>, Error> {
        assert_eq!(face.dimensions(), (FACE_SIDE, FACE_SIDE));
        Ok(timed("embed", || self.embedder.run(face))?.swap_remove(0))
    }
}
