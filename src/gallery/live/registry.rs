//! Keeps a follower for each gallery in the store, and knows how stale they may be.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use arc_swap::{ArcSwap, ArcSwapOption};
use clap::ValueEnum;
use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, timeout};

use super::{Live, Snapshot, State, follower};
use crate::error::{Code, Error, Result};
use crate::gallery::writes::no_such_gallery;
use crate::gallery::{Name, Service};
use crate::pipeline::Kind;
use crate::store::GalleryRow;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Announcements that come faster than this share one poll.
const POLL_GAP: Duration = Duration::from_millis(20);

/// With thousands of galleries a poll is slow, so it is followed by a rest this many times as long.
const POLL_REST_FACTOR: u32 = 10;

const POLL_TIMEOUT: Duration = Duration::from_secs(3);

/// How long a call waits for a gallery that is loading.
const LOAD_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Registry {
    galleries: ArcSwap<HashMap<String, Arc<Live>>>,
    /// Held from reading the store until the result is applied, so an old list never wins.
    syncing: Mutex<()>,
    synced_at: ArcSwapOption<Instant>,
    started: AtomicBool,
}

impl Registry {
    pub fn get(&self, name: &str) -> Option<Arc<Live>> {
        self.galleries.load().get(name).cloned()
    }

    /// The follower of that very gallery, and not of one that had its name before.
    pub fn of(&self, row: &GalleryRow) -> Option<Arc<Live>> {
        self.get(row.name.as_ref()?)
            .filter(|live| live.id == row.id)
    }

    fn replace(&self, galleries: HashMap<String, Arc<Live>>) {
        let galleries = Arc::new(galleries);
        for (name, old) in self.galleries.swap(galleries.clone()).iter() {
            if galleries.get(name).is_none_or(|new| !Arc::ptr_eq(new, old)) {
                old.retired.cancel();
            }
        }
    }

    /// By pipeline, because a gallery's name may be a person's.
    pub fn measure(&self) {
        let states: Vec<_> = self
            .galleries
            .load()
            .values()
            .map(|live| live.state())
            .collect();
        for &kind in Kind::value_variants() {
            let snapshots = states.iter().filter_map(|state| match state {
                State::Ready(snapshot) if snapshot.settings.pipeline().kind() == kind => {
                    Some(&**snapshot)
                }
                _ => None,
            });
            let total = |name: &'static str, count: fn(&Snapshot) -> usize| {
                let total: usize = snapshots.clone().map(count).sum();
                metrics::gauge!(name, "pipeline" => kind.to_string()).set(total as f64);
            };
            total("facespan_galleries", |_| 1);
            total("facespan_subjects", |snapshot| snapshot.people.len());
            total("facespan_faces", |snapshot| snapshot.model.faces());
            total("facespan_untrained_revisions", |it| {
                (it.revision - it.trained_revision) as usize
            });
        }
        let unavailable = states
            .iter()
            .filter(|state| matches!(state, State::Unavailable(_)));
        metrics::gauge!("facespan_galleries_unavailable").set(unavailable.count() as f64);
    }
}

impl Service {
    /// Polls the store. An announcement from another replica only shortens the wait.
    pub(in crate::gallery) async fn keep_in_sync(self: Arc<Self>) {
        let announced = Notify::new();
        let poll = async {
            let (mut failing, mut rest) = (false, POLL_GAP);
            loop {
                tokio::time::sleep(rest).await;
                let _ = timeout(POLL_INTERVAL - rest, announced.notified()).await;
                let started = Instant::now();
                let outcome = self.sync().await;
                rest = (started.elapsed() * POLL_REST_FACTOR).clamp(POLL_GAP, POLL_INTERVAL);
                match (outcome, failing) {
                    (Err(error), false) => tracing::warn!(%error, "lost the database"),
                    (Ok(()), true) => tracing::info!("the database is back"),
                    _ => continue,
                }
                failing = !failing;
            }
        };
        tokio::join!(self.store.relay_announcements(&announced), poll);
    }

    /// Starts, wakes and retires followers to match the store, and refreshes the keys.
    pub(in crate::gallery) async fn sync(self: &Arc<Self>) -> Result<()> {
        let _alone = self.registry.syncing.lock().await;
        let asked_at = Instant::now();
        let read = async {
            self.keyring.refresh(&self.store).await?;
            Ok::<_, Error>(self.store.galleries().await?)
        };
        let rows = self.store.within(POLL_TIMEOUT, read).await?;

        let follow = |row: GalleryRow| {
            // A revision goes back when the database is restored, or a standby takes over.
            let live = self
                .registry
                .of(&row)
                .filter(|live| live.polled.load(Ordering::Acquire) <= row.revision)
                .unwrap_or_else(|| follower::spawn(self, row.id));
            live.polled.store(row.revision, Ordering::Release);
            live.erased.store(row.erased_revision, Ordering::Release);
            if live
                .snapshot()
                .is_some_and(|snapshot| snapshot.revision < row.revision)
            {
                live.wake.notify_one();
            }
            (row.name.unwrap_or_default(), live)
        };
        self.registry
            .replace(rows.into_iter().map(follow).collect());
        self.registry.synced_at.store(Some(Arc::new(asked_at)));
        Ok(())
    }

    /// Returns once no identification can miss the write that left the gallery as `row`.
    pub(in crate::gallery) async fn follow(self: &Arc<Self>, name: &Name, row: &GalleryRow) {
        if self.registry.of(row).is_none() && self.sync().await.is_err() {
            // Better no answers than old ones. The next poll brings the gallery back.
            let _alone = self.registry.syncing.lock().await;
            let mut galleries = HashMap::clone(&self.registry.galleries.load());
            galleries.remove(&**name);
            self.registry.replace(galleries);
        }
        if let Some(live) = self.registry.of(row) {
            live.wake.notify_one();
            let _ = live.reach(row.revision).await;
        }
    }

    /// The gallery in memory, at `min_revision` or later, and past every erasure that is known.
    pub(in crate::gallery) async fn snapshot(
        self: &Arc<Self>,
        name: &Name,
        min_revision: Option<i64>,
    ) -> Result<Arc<Snapshot>> {
        self.check_fresh()?;
        let revision = min_revision.unwrap_or(0);
        // Another replica may have erased the gallery and made it anew, which restarts its revisions.
        let must_ask = min_revision.is_some() && self.store.is_shared();
        if !must_ask
            && let Some(live) = self.registry.get(name)
            && let Some(snapshot) = live.snapshot()
            && snapshot.revision >= revision.max(live.erased.load(Ordering::Acquire))
        {
            return Ok(snapshot);
        }
        let wait = async {
            loop {
                let row = self.gallery_row(name, min_revision).await?;
                self.follow(name, &row).await;
                let live = self.registry.of(&row).ok_or_else(no_such_gallery)?;
                if let Some(snapshot) = live.reach(revision).await? {
                    return Ok(snapshot);
                }
            }
        };
        let loading =
            |_| Code::GalleryUnavailable.because("the gallery is still loading; retry shortly");
        timeout(LOAD_PATIENCE, wait).await.map_err(loading)?
    }

    /// A replica that is cut off may hold someone who was erased, or a key that was revoked.
    pub(in crate::gallery) fn check_fresh(&self) -> Result<()> {
        let synced_at = self.registry.synced_at.load();
        let recent = |at: &Arc<Instant>| at.elapsed() <= self.config.max_staleness;
        if self.store.is_shared() && !synced_at.as_ref().is_some_and(recent) {
            return Err(Code::DatabaseUnavailable.because(
                "this server has been without its database for longer than max_staleness; retry shortly",
            ));
        }
        Ok(())
    }

    /// Whether this server should be sent calls. A gallery that loads later, as after an import,
    /// does not count: it would take every replica out at once.
    pub fn readiness(&self) -> Result<()> {
        self.check_fresh()?;
        if !self.registry.started.load(Ordering::Relaxed) {
            let galleries = self.registry.galleries.load();
            if galleries
                .values()
                .any(|live| matches!(live.state(), State::Loading))
            {
                return Err(Code::GalleryUnavailable.because("the galleries are still loading"));
            }
            self.registry.started.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
