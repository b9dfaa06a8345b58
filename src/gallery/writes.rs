//! What every write shares: it outlives its request, keeps within the limits, and is in memory
//! before it is acknowledged.

use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;

use super::live::State;
use super::settings::Settings;
use super::{Name, Service};
use crate::error::{Code, Error, Result};
use crate::pipeline::{Kind, Pipeline};
use crate::recognition::Model;
use crate::store::{GalleryRow, Write};

/// Writes pile up while the database is busy with a scrub or a merge.
const MAX_PENDING_WRITES: usize = 512;

/// Longer than PostgreSQL lets a write wait for its gallery's lock.
pub(super) const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

impl Service {
    /// Runs a write to its end, even if its caller goes away.
    pub(super) async fn detach<T, F>(
        self: &Arc<Self>,
        write: impl FnOnce(Arc<Self>) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.detach_for(WRITE_TIMEOUT, write).await
    }

    /// The same for a write that may keep a shared database busy for up to `limit`.
    pub(super) async fn detach_for<T: Send + 'static, F>(
        self: &Arc<Self>,
        limit: Duration,
        write: impl FnOnce(Arc<Self>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        if self.writes.len() >= MAX_PENDING_WRITES {
            return Err(Code::Overloaded.because("too many writes are waiting; retry shortly"));
        }
        let (service, write) = (self.clone(), write(self.clone()));
        let bounded = async move { service.store.within(limit, write).await };
        self.writes.spawn(bounded).await?
    }

    pub(super) async fn begin(&self, gallery: &Name) -> Result<Write<'_>> {
        self.store.write(gallery).await?.ok_or_else(no_such_gallery)
    }

    /// Commits, and returns once identification sees the change.
    pub(super) async fn publish(
        self: &Arc<Self>,
        gallery: &Name,
        write: Write<'_>,
    ) -> Result<GalleryRow> {
        let row = write.commit().await?;
        self.follow(gallery, &row).await;
        Ok(row)
    }

    /// Refuses to let a gallery grow past its limit, or past the memory for models.
    pub(super) fn admit(&self, before: Option<&GalleryRow>, after: &GalleryRow) -> Result<()> {
        let settings = Settings::of(after)?;
        let (limit, setting) = match settings.pipeline().kind() {
            Kind::Photo | Kind::Vector => {
                (self.config.max_faces_per_gallery, "max_faces_per_gallery")
            }
            Kind::Crop | Kind::Pixels => (
                self.config.max_faces_per_crop_gallery,
                "max_faces_per_crop_gallery",
            ),
        };
        let entries = |row: &GalleryRow| row.faces.max(row.subjects);
        if entries(after) > limit.max(before.map_or(0, entries)) {
            return Err(Code::LimitExceeded.because(format!(
                "the gallery would pass its limit of {limit} faces ({setting})"
            )));
        }
        let loaded = |row: &&GalleryRow| {
            self.registry
                .of(row)
                .is_some_and(|live| !matches!(live.state(), State::Unavailable(_)))
        };
        let held = match before.filter(loaded) {
            Some(row) => footprint(&Settings::of(row)?, row),
            None => 0,
        };
        self.admit_bytes(footprint(&settings, after).saturating_sub(held))
    }

    pub(super) fn admit_bytes(&self, bytes: usize) -> Result<()> {
        let fits = self.model_memory.has_room_for(bytes);
        fits.then_some(()).ok_or_else(|| self.memory_full(bytes))
    }

    pub(super) fn admit_faces_of_subject(&self, faces: i64) -> Result<()> {
        let limit = self.config.max_faces_per_subject;
        if faces > limit {
            return Err(Code::LimitExceeded.because(format!(
                "a subject would have {faces} faces, over the limit of {limit} (max_faces_per_subject); erase some first"
            )));
        }
        Ok(())
    }

    pub(super) fn memory_full(&self, wanted: usize) -> Error {
        let [wanted, used, limit] = [wanted, self.model_memory.used(), self.model_memory.limit()]
            .map(|bytes| ByteSize(bytes as u64));
        Code::MemoryFull.because(format!(
            "this needs {wanted}, and {used} of the {limit} of model_memory are in use; \
             erase faces or give the server more memory"
        ))
    }
}

/// The bytes that a gallery's model takes while it is retrained.
pub(super) fn footprint(settings: &Settings, row: &GalleryRow) -> usize {
    let (faces, subjects) = (row.faces as usize, row.subjects as usize);
    let dimensions = dimensions(settings.pipeline(), row).unwrap_or(0);
    Model::memory_needed(faces, subjects, dimensions)
        + Model::dictionary_memory(faces, [settings.method])
}

/// The length of a gallery's features. A vector gallery has none before its first vector.
pub(super) fn dimensions(pipeline: Pipeline, row: &GalleryRow) -> Option<usize> {
    pipeline
        .dimensions()
        .or(row.dimensions.map(|length| length as usize))
}

pub(super) fn no_such_gallery() -> Error {
    Code::GalleryNotFound
        .because("there is no gallery of that name; enrol a face or PUT it to create it")
}

pub(super) fn no_such_subject() -> Error {
    Code::SubjectNotFound
        .because("the gallery has no subject of that name; names are case-sensitive")
}
