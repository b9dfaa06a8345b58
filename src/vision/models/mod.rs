//! Finds, fetches and loads the networks in the background, so that a server starts without them.

mod files;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};

pub use self::files::Hub;
use self::files::{DETECTOR, EMBEDDER};
use super::{Networks, RuntimeChoice};

#[derive(Debug, Clone, Default)]
pub struct ModelOptions {
    /// A folder that holds both files. Without one they are downloaded into the user's cache.
    pub dir: Option<PathBuf>,
    pub runtime: RuntimeChoice,
    pub onnxruntime_library: Option<PathBuf>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum ModelsUnavailable {
    #[error("the face models are still being fetched or loaded; try again in a moment. {WAYS_OUT}")]
    Pending,
    #[error("the face models are unavailable: {0}. {WAYS_OUT}")]
    Failed(String),
}

const WAYS_OUT: &str = "Run `facespan models pull` where huggingface.co can be reached and give that \
    folder as --models-dir, or set HF_ENDPOINT to a mirror; `crop`, `pixels` and `vector` galleries need no models";

impl From<anyhow::Error> for ModelsUnavailable {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

type Attempt = Shared<BoxFuture<'static, Result<Arc<Networks>, ModelsUnavailable>>>;

pub struct Models {
    options: ModelOptions,
    hub: Hub,
    /// The attempt that is running, or the one that succeeded.
    attempt: Mutex<Option<Attempt>>,
}

impl Models {
    pub fn new(options: ModelOptions) -> Arc<Self> {
        Self::from_hub(options, Hub::from_env())
    }

    pub fn from_hub(options: ModelOptions, hub: Hub) -> Arc<Self> {
        Arc::new(Self {
            options,
            hub,
            attempt: Mutex::default(),
        })
    }

    /// Waits at most `patience` for the networks. Loading goes on when the caller gives up, and
    /// starts again on the first call after a failure.
    pub async fn get(
        self: &Arc<Self>,
        patience: Duration,
    ) -> Result<Arc<Networks>, ModelsUnavailable> {
        tokio::time::timeout(patience, self.current_attempt())
            .await
            .unwrap_or(Err(ModelsUnavailable::Pending))
    }

    /// The name of the runtime in use, once the networks are loaded.
    pub fn runtime(&self) -> Option<&'static str> {
        Some(self.attempt().as_ref()?.peek()?.as_ref().ok()?.runtime())
    }

    /// Downloads whatever is missing or damaged in `dir`, or else in the user's cache.
    pub async fn pull(dir: Option<&Path>) -> Result<Vec<PathBuf>, ModelsUnavailable> {
        let hub = Hub::from_env();
        let dir = dir.map_or_else(|| hub.cache(), Ok)?;
        let mut paths = Vec::new();
        for file in [DETECTOR, EMBEDDER] {
            hub.fetch(file, dir).await?;
            paths.push(dir.join(file.name));
        }
        Ok(paths)
    }

    fn attempt(&self) -> MutexGuard<'_, Option<Attempt>> {
        self.attempt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn current_attempt(&self) -> Attempt {
        let mut slot = self.attempt();
        slot.take_if(|attempt| matches!(attempt.peek(), Some(Err(_))));
        let start = || {
            let attempt = report(self.options.clone(), self.hub.clone())
                .boxed()
                .shared();
            tokio::spawn(attempt.clone());
            attempt
        };
        slot.get_or_insert_with(start).clone()
    }
}

async fn report(options: ModelOptions, hub: Hub) -> Result<Arc<Networks>, ModelsUnavailable> {
    let networks = load(options, hub)
        .await
        .inspect_err(|error| tracing::warn!("the face models are unavailable: {error:#}"))?;
    tracing::info!(runtime = networks.runtime(), "the face models are loaded");
    Ok(Arc::new(networks))
}

async fn load(options: ModelOptions, hub: Hub) -> anyhow::Result<Networks> {
    let obtain = async |file: files::ModelFile| match &options.dir {
        Some(dir) => file.read(dir).await,
        None => hub.fetch(file, hub.cache()?).await,
    };
    let (detector, embedder) = (obtain(DETECTOR).await?, obtain(EMBEDDER).await?);
    let library = options.onnxruntime_library;
    tokio::task::spawn_blocking(move || {
        Networks::load(&detector, &embedder, options.runtime, library.as_deref())
    })
    .await?
}
