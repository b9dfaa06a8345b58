//! When a gallery is retrained, and when a fit that knew an erased face must go.

use std::collections::{BTreeSet, VecDeque};
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::Snapshot;
use crate::error::{Code, Result};
use crate::gallery::{Reservation, Service};
use crate::recognition::{Method, Model};

/// After a training, changes gather for this many times as long as it took, within these bounds.
const REST_FACTOR: u32 = 4;
const SHORTEST_REST: Duration = Duration::from_millis(250);
const LONGEST_REST: Duration = Duration::from_secs(15);

/// If no training has replaced a fit this long after an erasure, the fit is dropped.
const ERASURE_GRACE: Duration = Duration::from_secs(45);

/// Someone waits for `method` to be trained on `revision`.
pub(super) struct Order {
    pub revision: i64,
    pub method: Method,
    pub reply: oneshot::Sender<Result<()>>,
}

pub(super) struct Trained {
    model: Model,
    revision: i64,
    methods: BTreeSet<Method>,
}

pub(super) enum Event {
    Trained(Result<Trained>),
    ErasureOverdue,
}

pub(super) struct Trainer {
    service: Arc<Service>,
    gallery: i64,
    /// Every method that has been asked for.
    wanted: BTreeSet<Method>,
    /// For those of them that are not the gallery's own.
    memory: Reservation,
    orders: Vec<Order>,
    running: Option<AbortOnDropHandle<Result<Trained>>>,
    started: Instant,
    rested: Instant,
    erasures: Erasures,
}

impl Trainer {
    pub fn new(service: Arc<Service>, gallery: i64) -> Self {
        Self {
            memory: service.model_memory.nothing(),
            service,
            gallery,
            wanted: BTreeSet::new(),
            orders: Vec::new(),
            running: None,
            started: Instant::now(),
            rested: Instant::now(),
            erasures: Erasures::default(),
        }
    }

    pub fn take(&mut self, order: Order) {
        self.wanted.insert(order.method);
        self.orders.push(order);
    }

    pub fn note_erasure(&mut self, revision: i64, at: Instant) {
        self.erasures
            .pending
            .push_back((revision, at + ERASURE_GRACE));
    }

    /// Replies to the orders that `snapshot` fulfils.
    pub fn answer(&mut self, snapshot: &Snapshot) {
        let is_over = |order: &mut Order| {
            order.reply.is_closed()
                || (snapshot.trained_revision >= order.revision
                    && snapshot.methods.contains(&order.method))
        };
        for order in self.orders.extract_if(.., is_over) {
            let _ = order.reply.send(Ok(()));
        }
    }

    /// Trains when it is time, and waits for the next thing to act on. Safe to cancel.
    pub async fn next(&mut self, snapshot: &Snapshot) -> Event {
        let deadline = self.erasures.deadline();
        tokio::select! {
            trained = self.train(snapshot) => Event::Trained(trained),
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => Event::ErasureOverdue,
        }
    }

    async fn train(&mut self, snapshot: &Snapshot) -> Result<Trained> {
        if self.running.is_none() {
            self.make_room_for_wanted(snapshot);
            let mut methods = self.wanted.clone();
            methods.insert(snapshot.settings.method);
            if snapshot.trained_revision == snapshot.revision
                && methods.is_subset(&snapshot.methods)
            {
                return pending().await;
            }
            if self.orders.is_empty() && Instant::now() < self.rested {
                sleep_until(self.rested).await;
            }
            self.started = Instant::now();
            let training = fit(
                self.service.clone(),
                snapshot.model.clone(),
                snapshot.revision,
                methods,
            );
            self.running = Some(AbortOnDropHandle::new(tokio::spawn(training)));
        }
        let trained = self.running.as_mut().expect("started above").await;
        self.running = None;
        trained?
    }

    /// Other methods are given up if they do not fit. A shortlist then serves them.
    fn make_room_for_wanted(&mut self, snapshot: &Snapshot) {
        let own = snapshot.settings.method;
        let others = self.wanted.iter().copied().filter(|&it| it != own);
        let needed = Model::dictionary_memory(snapshot.model.faces(), others);
        if !self.memory.resize(needed) {
            let refusal = self.service.memory_full(needed);
            self.wanted.clear();
            for order in self.orders.extract_if(.., |order| order.method != own) {
                let _ = order.reply.send(Err(refusal.clone()));
            }
        }
    }

    pub async fn handle(&mut self, event: Event, mut snapshot: Snapshot) -> Result<Snapshot> {
        match event {
            Event::Trained(Ok(trained)) => {
                let took = self.started.elapsed();
                metrics::histogram!("facespan_training_seconds").record(took);
                self.rested =
                    Instant::now() + (took * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
                if !self.erasures.allow_fit_of(trained.revision) {
                    return Ok(snapshot);
                }
                (snapshot.trained_revision, snapshot.methods) = (trained.revision, trained.methods);
                let install = move || Snapshot {
                    model: trained.model.catch_up(&snapshot.model),
                    ..snapshot
                };
                Ok(spawn_blocking(install).await?)
            }
            Event::Trained(Err(error)) => {
                tracing::error!(gallery = self.gallery, %error, "training failed; the last model stays");
                metrics::counter!("facespan_training_failures_total").increment(1);
                self.rested = Instant::now() + LONGEST_REST;
                for order in self.orders.drain(..) {
                    let _ = order.reply.send(Err(error.clone()));
                }
                Ok(snapshot)
            }
            Event::ErasureOverdue => {
                self.erasures.forget();
                if std::mem::take(&mut snapshot.methods).is_empty() {
                    return Ok(snapshot);
                }
                let forget = move || {
                    snapshot.model.forget_fit();
                    snapshot
                };
                Ok(spawn_blocking(forget).await?)
            }
        }
    }
}

async fn fit(
    service: Arc<Service>,
    model: Model,
    revision: i64,
    methods: BTreeSet<Method>,
) -> Result<Trained> {
    let train = move || {
        let model = model.train(&Vec::from_iter(methods.iter().copied()));
        let model = model.map_err(|error| Code::TrainingFailed.because(error))?;
        Ok(Trained {
            model,
            revision,
            methods,
        })
    };
    service.background.run(train).await
}

/// The erasures that the fit in service has not caught up with.
#[derive(Default)]
struct Erasures {
    /// The revision of each, and when its grace ends.
    pending: VecDeque<(i64, Instant)>,
    /// The latest whose grace has ended.
    overdue: i64,
}

impl Erasures {
    fn deadline(&self) -> Option<Instant> {
        self.pending.front().map(|&(_, deadline)| deadline)
    }

    fn forget(&mut self) {
        self.overdue = self
            .pending
            .pop_front()
            .map_or(self.overdue, |(revision, _)| revision);
    }

    /// Whether a fit on `revision` may serve. If so, it settles the erasures up to there.
    fn allow_fit_of(&mut self, revision: i64) -> bool {
        self.pending.retain(|&(erased, _)| erased > revision);
        revision >= self.overdue
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_that_knew_an_overdue_erasure_never_serves() {
        let (first, second) = (Instant::now(), Instant::now() + ERASURE_GRACE);
        let mut erasures = Erasures {
            pending: [(5, first), (9, second)].into(),
            overdue: 0,
        };

        assert!(erasures.allow_fit_of(4));
        assert_eq!(erasures.deadline(), Some(first));

        erasures.forget();
        assert!(!erasures.allow_fit_of(4));
        assert!(erasures.allow_fit_of(7));
        assert_eq!(erasures.deadline(), Some(second));
        assert!(erasures.allow_fit_of(9));
        assert_eq!(erasures.deadline(), None);
    }
}
