//! The service: every call that the API offers, free of HTTP.
//!
//! Writes go to the store and nowhere else; `live` replays them into the snapshots that
//! identification reads. Async tasks only wait. Requests compute on `workers`, and training,
//! evaluation and imports on `background`, whose threads yield to the workers.

mod backup;
mod budget;
mod collection;
mod compare;
mod enrol;
mod extract;
mod faces;
mod galleries;
mod identify;
mod janitor;
mod keys;
mod live;
mod metadata;
mod name;
mod pool;
mod settings;
mod subjects;
mod text;
mod training;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::backup::{ImportMode, ImportOptions, Imported};
pub use self::budget::Reservation;
pub use self::collection::{Collection, NamedFace, Names};
pub use self::compare::{Compared, check_same_length};
pub use self::enrol::{EnrolOptions, Enrolled};
pub use self::faces::{FaceId, FaceInfo};
pub use self::galleries::GalleryInfo;
pub use self::identify::{Candidate, Identification, IdentifyOptions, Recognised};
pub use self::keys::{Access, KeyInfo, Role, random_key};
pub use self::metadata::Metadata;
pub use self::name::{Name, is_printable};
pub use self::settings::{DEFAULT_FALSE_MATCH_RATE, FalseMatchRate, SettingsPatch};
pub use self::subjects::{SubjectInfo, SubjectPage, SubjectPatch};
pub use self::text::{decode_base64, without_bom};

use self::budget::Budget;
use self::keys::Keyring;
use self::live::Registry;
use self::pool::{Pool, Priority};
use crate::config::Config;
use crate::error::Result;
use crate::store::Store;
use crate::vision::{ModelOptions, Models};

/// Enough that an evaluation and an import leave a thread for training.
const MIN_BACKGROUND_THREADS: usize = 3;

/// Models on disk load within this time. A download must not delay the start.
const MODELS_AT_START: Duration = Duration::from_millis(600);

pub struct Service {
    pub config: Config,
    store: Store,
    models: Arc<Models>,
    registry: Registry,
    keyring: Keyring,
    workers: Pool,
    background: Pool,
    request_memory: Arc<Budget>,
    model_memory: Arc<Budget>,
    evaluation: Arc<Semaphore>,
    review_retention: Notify,
    writes: TaskTracker,
    stopping: CancellationToken,
}

impl Service {
    /// Opens the database. Galleries go on loading until [`Service::readiness`] says otherwise.
    pub async fn start(config: Config) -> anyhow::Result<Arc<Self>> {
        let url = config.database_url.as_deref();
        let store = Store::open(url, &config.data_dir, config.database_connections).await?;
        let background = config.workers.max(MIN_BACKGROUND_THREADS);
        let service = Arc::new(Self {
            store,
            models: Models::new(ModelOptions {
                dir: config.models_dir.clone(),
                runtime: config.runtime,
                onnxruntime_library: config.onnxruntime_library.clone(),
            }),
            registry: Registry::default(),
            keyring: Keyring::new(config.api_key.as_deref()),
            workers: Pool::new(Priority::Request, config.workers, config.queue)?,
            background: Pool::new(Priority::Background, background, 0)?,
            request_memory: Budget::new(config.request_memory),
            model_memory: Budget::new(config.model_memory),
            evaluation: Arc::new(Semaphore::new(1)),
            review_retention: Notify::new(),
            writes: TaskTracker::new(),
            stopping: CancellationToken::new(),
            config,
        });

        let (synced, _) = tokio::join!(service.sync(), service.models.get(MODELS_AT_START));
        synced?;
        service.run_until_stopped(service.clone().keep_in_sync());
        service.run_until_stopped(service.clone().keep_tidy());
        Ok(service)
    }

    /// Lets the writes in progress finish, and closes the database.
    pub async fn stop(&self) {
        self.writes.close();
        self.writes.wait().await;
        self.stopping.cancel();
        self.store.close().await;
    }

    /// The runtime of the photo pipeline, once its models are loaded.
    pub fn runtime(&self) -> Option<&'static str> {
        self.models.runtime()
    }

    /// Runs a request's heavy step on a worker, if there is room in the queue.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.workers.try_run(work).await
    }

    /// Brings the gauges up to date.
    pub fn measure(&self) {
        metrics::gauge!("facespan_queue_depth").set(self.workers.queued() as f64);
        for (name, budget) in [
            ("request", &self.request_memory),
            ("model", &self.model_memory),
        ] {
            metrics::gauge!("facespan_memory_reserved_bytes", "budget" => name)
                .set(budget.used() as f64);
            metrics::gauge!("facespan_memory_budget_bytes", "budget" => name)
                .set(budget.limit() as f64);
        }
        self.registry.measure();
    }

    fn run_until_stopped(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(task));
    }
}
