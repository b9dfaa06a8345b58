//! The task that owns a gallery's snapshot.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{Instant, sleep, timeout};

use super::replay::Replay;
use super::trainer::{Event, Order, Trainer};
use super::{Live, Snapshot, State};
use crate::error::{Code, Error, Result};
use crate::gallery::settings::Settings;
use crate::gallery::writes::footprint;
use crate::gallery::{Reservation, Service};

/// A small gallery is trained before its first answer, so a restart changes no answer.
const FIRST_TRAINING: Duration = Duration::from_millis(500);

const RETRY_REPLAY: Duration = Duration::from_millis(250);
const RETRY_LOAD: Duration = Duration::from_secs(1);

struct Follower {
    service: Arc<Service>,
    id: i64,
    state: watch::Sender<State>,
    wake: Arc<Notify>,
    orders: mpsc::Receiver<Order>,
}

pub(super) fn spawn(service: &Arc<Service>, id: i64) -> Arc<Live> {
    let (state, states) = watch::channel(State::Loading);
    let (order, orders) = mpsc::channel(16);
    let live = Live {
        id,
        polled: 0.into(),
        erased: 0.into(),
        state: states,
        wake: Arc::default(),
        orders: order,
        retired: service.stopping.child_token(),
    };
    let follower = Follower {
        service: service.clone(),
        id,
        state,
        wake: live.wake.clone(),
        orders,
    };
    tokio::spawn(
        live.retired
            .clone()
            .run_until_cancelled_owned(follower.run()),
    );
    Arc::new(live)
}

impl Follower {
    async fn run(mut self) {
        let mut last_fault = None;
        loop {
            let Err(error) = self.serve().await;
            if error.code == Code::GalleryNotFound {
                // Erased or replaced: the registry is about to retire this task.
                self.state.send_replace(State::Loading);
                let _ = self.service.sync().await;
            } else {
                if last_fault.replace(error.code) != Some(error.code) {
                    tracing::error!(gallery = self.id, %error, "cannot hold a gallery in memory");
                }
                let detail = format!(
                    "the gallery cannot be loaded, but can be exported and erased: {error}"
                );
                self.state
                    .send_replace(State::Unavailable(Code::GalleryUnavailable.because(detail)));
                while self.orders.try_recv().is_ok() {}
            }
            sleep(RETRY_LOAD).await;
            // Writes wait from here on, so none that is acknowledged can be missed by the load.
            self.state.send_replace(State::Loading);
        }
    }

    /// Loads the gallery, then keeps it current for as long as it can.
    async fn serve(&mut self) -> Result<Infallible> {
        let service = self.service.clone();
        let replay = Replay::begin(&service, self.id).await?;
        let needed = footprint(&Settings::of(&replay.row)?, &replay.row);
        let mut memory = service
            .model_memory
            .reserve(needed)
            .ok_or_else(|| service.memory_full(needed))?;
        let mut snapshot = replay.load().await?;
        memory.set(needed + snapshot.metadata_bytes);

        let mut trainer = Trainer::new(service.clone(), self.id);
        if let Ok(event) = timeout(FIRST_TRAINING, trainer.next(&snapshot)).await {
            snapshot = trainer.handle(event, snapshot).await?;
        }
        loop {
            self.state
                .send_replace(State::Ready(Arc::new(snapshot.clone())));
            trainer.answer(&snapshot);
            let event: Event = tokio::select! {
                () = self.wake.notified() => {
                    snapshot = self.catch_up(snapshot, &mut trainer, &mut memory).await?;
                    continue;
                }
                Some(order) = self.orders.recv() => {
                    trainer.take(order);
                    continue;
                }
                event = trainer.next(&snapshot) => event,
            };
            snapshot = trainer.handle(event, snapshot).await?;
        }
    }

    /// Gives up once the snapshot is too stale to serve.
    async fn catch_up(
        &self,
        snapshot: Snapshot,
        trainer: &mut Trainer,
        memory: &mut Reservation,
    ) -> Result<Snapshot> {
        let started = Instant::now();
        loop {
            let attempt = async {
                let replay = Replay::begin(&self.service, self.id).await?;
                Ok::<_, Error>((replay.advance(snapshot.clone()).await?, replay.row))
            };
            match attempt.await {
                Ok((next, row)) => {
                    if row.erased_revision > snapshot.revision {
                        trainer.note_erasure(row.erased_revision, started);
                    }
                    memory.set(footprint(&next.settings, &row) + next.metadata_bytes);
                    return Ok(next);
                }
                Err(error)
                    if error.code == Code::DatabaseUnavailable
                        && started.elapsed() < self.service.config.max_staleness =>
                {
                    sleep(RETRY_REPLAY).await;
                }
                Err(error) => return Err(error),
            }
        }
    }
}
