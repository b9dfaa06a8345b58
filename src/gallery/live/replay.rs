//! Brings a snapshot up to the store's revision.
//!
//! The log names the subjects that changed, and each is read again whole. That makes replaying
//! twice harmless, so reads need no long transaction: whatever moves meanwhile is logged too.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::{Person, Snapshot};
use crate::error::Result;
use crate::gallery::faces::{features_from_bytes, features_to_bytes, pages};
use crate::gallery::settings::Settings;
use crate::gallery::writes::{dimensions, no_such_gallery};
use crate::gallery::{Metadata, Service};
use crate::pipeline::Pipeline;
use crate::recognition::{Face, Model, SubjectId};
use crate::store::{self, FaceFeatures, GalleryRow, LOG_LENGTH, SubjectRow};

const SUBJECTS_PER_READ: usize = 1000;
const FEATURE_BYTES_PER_READ: usize = 4 << 20;

/// A connection that the network has dropped would otherwise hold the follower for ever.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Replay<'a> {
    service: &'a Service,
    /// The gallery at the revision to reach.
    pub row: GalleryRow,
}

impl<'a> Replay<'a> {
    pub async fn begin(service: &'a Service, id: i64) -> Result<Self> {
        let row = read(service, service.store.gallery_by_id(id)).await?;
        Ok(Self {
            service,
            row: row.ok_or_else(no_such_gallery)?,
        })
    }

    pub async fn load(&self) -> Result<Snapshot> {
        let settings = Settings::of(&self.row)?;
        let mut snapshot = Snapshot {
            id: self.row.id,
            revision: self.row.revision,
            trained_revision: 0,
            methods: BTreeSet::new(),
            dimensions: dimensions(settings.pipeline(), &self.row),
            model: Model::new(settings.recipe()?),
            people: imbl::HashMap::new(),
            metadata_bytes: 0,
            settings,
        };
        let mut after = 0;
        loop {
            let page =
                self.service
                    .store
                    .subjects_after(self.row.id, after, SUBJECTS_PER_READ as i64);
            let subjects = read(self.service, page).await?;
            let Some(last) = subjects.last() else {
                return Ok(snapshot);
            };
            after = last.id;
            snapshot = self.replace(snapshot, &subjects, Vec::new()).await?;
        }
    }

    pub async fn advance(&self, mut snapshot: Snapshot) -> Result<Snapshot> {
        // Half the log's length, since writers go on trimming it while we read.
        if self.row.revision - snapshot.revision > LOG_LENGTH / 2 {
            return self.load().await;
        }
        snapshot.settings = Settings::of(&self.row)?;
        snapshot.dimensions = dimensions(snapshot.settings.pipeline(), &self.row);
        snapshot.model.set_recipe(snapshot.settings.recipe()?);

        let store = &self.service.store;
        let changed = read(
            self.service,
            store.changed_subjects(&self.row, snapshot.revision),
        )
        .await?;
        for ids in changed.chunks(SUBJECTS_PER_READ) {
            let subjects = read(self.service, store.subjects(ids)).await?;
            let is_gone = |id: &i64| {
                subjects
                    .binary_search_by_key(id, |subject| subject.id)
                    .is_err()
            };
            let gone = ids.iter().copied().filter(is_gone).collect();
            snapshot = self.replace(snapshot, &subjects, gone).await?;
        }
        snapshot.revision = self.row.revision;
        Ok(snapshot)
    }

    /// Puts `subjects` into the snapshot as they are stored now, and takes `gone` out.
    async fn replace(
        &self,
        mut snapshot: Snapshot,
        subjects: &[SubjectRow],
        gone: Vec<SubjectId>,
    ) -> Result<Snapshot> {
        if !gone.is_empty() {
            gone.iter().for_each(|&id| snapshot.set_person(id, None));
            snapshot = update(snapshot, gone, Vec::new()).await?;
        }
        for subject in subjects {
            let metadata = Metadata::from_stored(subject.metadata.clone())?;
            let name = subject.name.as_str().into();
            snapshot.set_person(subject.id, Some(Person { name, metadata }));
        }
        let face_bytes = size_of::<f32>() * snapshot.dimensions.unwrap_or(1);
        for ids in pages(subjects, FEATURE_BYTES_PER_READ / face_bytes) {
            let mut faces = read(self.service, self.service.store.features(&ids)).await?;
            self.recompute_outdated(snapshot.settings.pipeline(), &mut faces)
                .await?;
            snapshot = update(snapshot, ids, faces).await?;
        }
        Ok(snapshot)
    }

    /// Features of two pipeline versions cannot be compared, so others' are made anew from the crops.
    async fn recompute_outdated(
        &self,
        pipeline: Pipeline,
        faces: &mut Vec<FaceFeatures>,
    ) -> Result<()> {
        let Service {
            store, background, ..
        } = self.service;
        let version = pipeline.version();
        let mut recomputed = Vec::new();
        for face in faces.iter_mut().filter(|face| face.version != version) {
            let extractor = self.service.extractor(pipeline).await?;
            // Without a crop the face has just been erased.
            if let Some(crop) = read(self.service, store.crop(face.id)).await? {
                let features = background
                    .run(move || Ok(extractor.recompute(&crop)?))
                    .await?;
                (face.features, face.version) = (features_to_bytes(&features), version);
                recomputed.push(&*face);
            }
        }
        // Saving only spares the next start this work.
        if !recomputed.is_empty()
            && let Err(error) = read(
                self.service,
                store.upgrade_features(self.row.id, &recomputed),
            )
            .await
        {
            tracing::warn!(%error, "cannot save recomputed features");
        }
        faces.retain(|face| face.version == version);
        Ok(())
    }
}

/// Gives each of `subjects` its `faces`. Both are in order of subject.
async fn update(
    mut snapshot: Snapshot,
    subjects: Vec<SubjectId>,
    faces: Vec<FaceFeatures>,
) -> Result<Snapshot> {
    let apply = move || {
        let mut faces = faces.into_iter().peekable();
        let with_faces = subjects.into_iter().map(|subject| {
            let own = std::iter::from_fn(|| faces.next_if(|face| face.subject_id == subject));
            let decode = |face: FaceFeatures| Face {
                id: face.id,
                features: features_from_bytes(&face.features),
            };
            (subject, own.map(decode).collect())
        });
        snapshot.model.update(with_faces.collect());
        snapshot
    };
    Ok(spawn_blocking(apply).await?)
}

async fn read<T>(service: &Service, query: impl Future<Output = store::Result<T>>) -> Result<T> {
    Ok(service.store.within(READ_TIMEOUT, query).await?)
}

impl Snapshot {
    fn set_person(&mut self, id: SubjectId, person: Option<Person>) {
        let size = |person: &Person| person.metadata.as_ref().map_or(0, Metadata::size);
        self.metadata_bytes += person.as_ref().map_or(0, size);
        let old = match person {
            Some(person) => self.people.insert(id, person),
            None => self.people.remove(&id),
        };
        self.metadata_bytes -= old.as_ref().map_or(0, size);
    }
}
