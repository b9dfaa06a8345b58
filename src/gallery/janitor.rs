//! Erasure's slow half: expiring faces, sweeping erased galleries, and scrubbing the files.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::settings::Settings;
use super::writes::WRITE_TIMEOUT;
use super::{Name, Service};
use crate::error::Result;
use crate::store::{self, GalleryRow};

const SECONDS_PER_DAY: f64 = 86_400.0;
const RETENTION_INTERVAL: Duration = Duration::from_secs(30);
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

/// Erasures gather this long, to share a scrub.
const SCRUB_DELAY: Duration = Duration::from_secs(10);

/// A scrub holds up writes, so it is followed by a rest of this many times its length.
const SCRUB_REST_FACTOR: u32 = 5;

impl Service {
    pub(super) async fn keep_tidy(self: Arc<Self>) {
        let expire = async {
            loop {
                report("expiring faces", self.expire().await);
                let _ = timeout(RETENTION_INTERVAL, self.review_retention.notified()).await;
            }
        };
        let sweep = async {
            loop {
                report("sweeping erased galleries", self.sweep().await);
                sleep(SWEEP_INTERVAL).await;
            }
        };
        let scrub = async {
            loop {
                report("scrubbing erased data from the files", self.scrub().await);
                sleep(SWEEP_INTERVAL).await;
            }
        };
        tokio::join!(expire, sweep, scrub);
    }

    async fn expire(self: &Arc<Self>) -> Result<()> {
        let store = &self.store;
        for row in store.galleries().await? {
            if let (Some(cutoff), Some(name)) = (cutoff(&row)?, &row.name) {
                let name = name.parse()?;
                let step = || self.expire_some(&name, row.id, cutoff);
                while store.within(WRITE_TIMEOUT, step()).await? {}
            }
        }
        Ok(())
    }

    /// One short transaction. Returns whether there may be more to do.
    async fn expire_some(self: &Arc<Self>, name: &Name, id: i64, before: i64) -> Result<bool> {
        let subjects = self.store.expiring_subjects(id, before).await?;
        if subjects.is_empty() {
            return Ok(false);
        }
        let Some(mut write) = self.store.write(name).await? else {
            return Ok(false);
        };
        // Retention may have been lengthened, or the gallery replaced, since the first look.
        if write.gallery().id != id || cutoff(write.gallery())? < Some(before) {
            return Ok(false);
        }
        write.expire(&subjects, before).await?;
        self.publish(name, write).await?;
        Ok(true)
    }

    async fn sweep(&self) -> Result<()> {
        while self.store.within(WRITE_TIMEOUT, self.store.sweep()).await? {}
        Ok(())
    }

    async fn scrub(&self) -> Result<()> {
        if self.store.needs_scrub().await? {
            sleep(SCRUB_DELAY).await;
            let started = Instant::now();
            self.store.scrub().await?;
            let took = started.elapsed();
            metrics::histogram!("facespan_scrub_seconds").record(took);
            sleep((took * SCRUB_REST_FACTOR).saturating_sub(SCRUB_DELAY)).await;
        }
        Ok(())
    }
}

/// Faces last sent before this time have expired.
fn cutoff(gallery: &GalleryRow) -> Result<Option<i64>> {
    let days = Settings::of(gallery)?.retention_days;
    Ok(days.map(|days| store::now() - (days * SECONDS_PER_DAY).ceil() as i64))
}

fn report(chore: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!(%error, "{chore} failed, and will be tried again");
    }
}
