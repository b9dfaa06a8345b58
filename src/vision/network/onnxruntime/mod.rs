//! Microsoft's ONNX Runtime, loaded from its shared library.

mod export;

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, anyhow};
use image::RgbImage;
use ort::{environment::Environment, session::Session, value::Tensor};

use super::{Network, graph::Graph, native::Dense};
use crate::vision::Error;

/// Loads the library, from the system's library path unless one is named.
pub fn environment(library: Option<&Path>) -> anyhow::Result<Environment> {
    // A process may make only one, ever.
    static MADE: Mutex<Option<Environment>> = Mutex::new(None);
    let mut made = lock(&MADE);
    if let Some(environment) = &*made {
        return Ok(environment.clone());
    }
    let usual = format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}");
    let library = library.unwrap_or(usual.as_ref());
    let builder =
        ort::init_from(library).map_err(|error| anyhow!("cannot load ONNX Runtime: {error}"))?;
    Ok(made.insert(builder.with_telemetry(false).build()?).clone())
}

pub struct OnnxRuntime {
    environment: Environment,
    model: Vec<u8>,
    black: f32,
    gain: f32,
    /// Its time goes on fetching weights, and ours take half the bytes and serve every session.
    dense: Option<Dense>,
    /// A session runs one image at a time, so there are as many as ever ran at once.
    idle: Mutex<Vec<Session>>,
}

impl OnnxRuntime {
    pub fn new(environment: &Environment, graph: Graph) -> anyhow::Result<Self> {
        let (black, gain) = (graph.black, graph.gain);
        let exported = export::export(graph);
        let runtime = Self {
            environment: environment.clone(),
            model: exported.model,
            black,
            gain,
            dense: exported.dense.map(|(layer, area)| Dense::new(&layer, area)),
            idle: Mutex::default(),
        };
        let session = runtime.session().context("ONNX Runtime refused a model")?;
        lock(&runtime.idle).push(session);
        Ok(runtime)
    }

    fn session(&self) -> ort::Result<Session> {
        Session::builder(&self.environment)?
            .with_intra_threads(1)?
            // It would keep a plan for every size of image that it has seen.
            .with_memory_pattern(false)?
            .commit_from_memory(&self.model)
    }

    fn maps(&self, image: &RgbImage) -> ort::Result<Vec<Vec<f32>>> {
        let pixels = image.as_raw().as_chunks::<3>().0;
        let mut planes = Vec::with_capacity(image.len());
        for channel in 0..3 {
            planes.extend(
                pixels
                    .iter()
                    .map(|pixel| (f32::from(pixel[channel]) - self.black) * self.gain),
            );
        }
        let shape = [1, 3, image.height() as usize, image.width() as usize];
        let idle = lock(&self.idle).pop();
        let mut session = idle.map_or_else(|| self.session(), Ok)?;
        let maps = session
            .run(ort::inputs![Tensor::from_array((shape, planes))?])?
            .values()
            .map(|map| Ok(map.try_extract_tensor::<f32>()?.1.to_vec()))
            .collect();
        lock(&self.idle).push(session);
        maps
    }
}

impl Network for OnnxRuntime {
    fn run(&self, image: &RgbImage) -> Result<Vec<Vec<f32>>, Error> {
        let maps = self
            .maps(image)
            .map_err(|error| Error::Inference(error.to_string()))?;
        Ok(match &self.dense {
            Some(dense) => vec![dense.apply(&maps[0])],
            None => maps,
        })
    }

    fn bytes_per_pixel(&self) -> usize {
        128
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
