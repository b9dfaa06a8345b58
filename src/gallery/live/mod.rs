//! The galleries in memory. Each has one task, its follower, that replays the store's log into
//! snapshots and has them retrained. Nothing else changes a snapshot, so one server and many
//! replicas work alike.

mod follower;
mod registry;
mod replay;
mod trainer;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(super) use self::registry::Registry;
use self::trainer::Order;
use super::Metadata;
use super::settings::Settings;
use super::writes::no_such_gallery;
use crate::error::{Error, Result};
use crate::recognition::{Method, Model, SubjectId};

/// A gallery at one revision. A clone shares nearly everything.
#[derive(Clone)]
pub(super) struct Snapshot {
    /// The gallery's id in the store.
    pub id: i64,
    pub revision: i64,
    pub trained_revision: i64,
    /// The methods of the last training.
    pub methods: BTreeSet<Method>,
    pub settings: Settings,
    pub dimensions: Option<usize>,
    pub model: Model,
    pub people: imbl::HashMap<SubjectId, Person>,
    metadata_bytes: usize,
}

#[derive(Clone)]
pub(super) struct Person {
    pub name: Arc<str>,
    pub metadata: Option<Metadata>,
}

#[derive(Clone)]
pub(super) enum State {
    Loading,
    Ready(Arc<Snapshot>),
    /// The follower keeps trying.
    Unavailable(Error),
}

/// The rest of the service's hold on a follower.
pub(super) struct Live {
    pub id: i64,
    /// The gallery's `revision` and `erased_revision` at the last poll.
    polled: AtomicI64,
    erased: AtomicI64,
    state: watch::Receiver<State>,
    wake: Arc<Notify>,
    orders: mpsc::Sender<Order>,
    retired: CancellationToken,
}

impl Live {
    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        match self.state() {
            State::Ready(snapshot) => Some(snapshot),
            _ => None,
        }
    }

    /// The first snapshot that has `revision`, or None if the gallery is erased or replaced first.
    pub async fn reach(&self, revision: i64) -> Result<Option<Arc<Snapshot>>> {
        let mut states = self.state.clone();
        let settled = states.wait_for(|state| match state {
            State::Loading => false,
            State::Ready(snapshot) => snapshot.revision >= revision,
            State::Unavailable(_) => true,
        });
        match settled.await.as_deref() {
            Ok(State::Ready(snapshot)) => Ok(Some(snapshot.clone())),
            Ok(State::Unavailable(error)) => Err(error.clone()),
            Ok(State::Loading) | Err(_) => Ok(None),
        }
    }

    /// Returns once `method` is trained on `revision` or a later one. From then on every training
    /// includes `method`, even if the caller has stopped waiting.
    pub async fn train(&self, revision: i64, method: Method) -> Result<()> {
        let (reply, done) = oneshot::channel();
        let _ = self
            .orders
            .send(Order {
                revision,
                method,
                reply,
            })
            .await;
        done.await.unwrap_or_else(|_| match self.state() {
            State::Unavailable(error) => Err(error),
            _ => Err(no_such_gallery()),
        })
    }
}
