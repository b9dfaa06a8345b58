//! Import: stage the rows unseen, then publish them in one step, or not at all.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::Stream;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lines::Batches;
use super::reader::{Entry, Reader};
use super::staging::Staging;
use crate::error::{Code, Result};
use crate::gallery::settings::Settings;
use crate::gallery::{Name, Reservation, Service, check_same_length};
use crate::pipeline::{FaceChoice, Kind, Pipeline};
use crate::store::GalleryRow;

/// Enough to merge the largest gallery, and load it.
const PUBLISH_TIMEOUT: Duration = Duration::from_secs(1800);

/// What becomes of the faces that a gallery has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ImportMode {
    /// They stay, and subjects of the same name are joined.
    Merge,
    /// They are erased.
    Replace,
}

#[derive(Clone, Copy)]
pub struct ImportOptions {
    pub mode: Option<ImportMode>,
    pub pipeline: Option<Kind>,
    pub face: FaceChoice,
}

#[derive(Serialize, ToSchema)]
pub struct Imported {
    /// The subjects in the import.
    pub subjects: i64,
    /// The distinct faces in the import.
    pub faces: i64,
    pub revision: i64,
}

/// Parses the upload a batch at a time.
struct Source<'a, S> {
    service: &'a Service,
    batches: Batches<'a, S>,
    reader: Reader,
}

impl<S: Stream<Item = Result<Bytes>> + Unpin> Source<'_, S> {
    /// The next entries, with the memory that they take. None once the upload has ended well.
    async fn next(&mut self) -> Result<Option<(Vec<Entry>, Reservation)>> {
        while let Some(batch) = self.batches.next().await? {
            let mut reader = std::mem::take(&mut self.reader);
            let parse = move || Ok((reader.read(&batch.text)?, reader));
            let entries;
            (entries, self.reader) = self.service.background.run(parse).await?;
            if !entries.is_empty() {
                return Ok(Some((entries, batch.memory)));
            }
        }
        self.reader.finish().map(|()| None)
    }
}

impl Service {
    pub async fn import(
        self: &Arc<Self>,
        name: Name,
        options: ImportOptions,
        upload: impl Stream<Item = Result<Bytes>> + Unpin + Send,
    ) -> Result<Imported> {
        let existing = self.store.gallery(&name).await?;
        let current = existing.as_ref().map(Settings::of).transpose()?;
        if let Some((row, settings)) = existing.as_ref().zip(current.as_ref()) {
            settings.expect(options.pipeline, None)?;
            require_mode(row, options.mode)?;
        }

        let mut source = Source {
            service: self,
            batches: Batches::new(self, upload),
            reader: Reader::default(),
        };
        let mut batch = source.next().await?;
        let header = source.reader.header.take();
        let restores_settings = header.is_some();
        let dimensions = header.as_ref().and_then(|header| header.dimensions);
        let settings = match (header, &current) {
            (Some(header), _) => header
                .settings
                .check(&self.config)
                .map(|()| header.settings)?,
            (None, Some(current)) => current.clone(),
            (None, None) => Settings::new(
                options.pipeline.unwrap_or_else(|| infer_pipeline(&batch)),
                None,
            ),
        };
        settings.expect(options.pipeline, None)?;
        let pipeline = settings.pipeline();
        current.map_or(Ok(()), |current| current.expect_pipeline(pipeline))?;

        let replaces = options.mode == Some(ImportMode::Replace);
        let kept_length = existing
            .as_ref()
            .filter(|_| !replaces)
            .and_then(|row| row.dimensions);
        let dimensions = kept_length.map(|length| length as usize).or(dimensions);
        let dimensions = dimensions.filter(|&length| {
            pipeline == Pipeline::Vector && length <= self.config.max_vector_values
        });
        let mut staging = Staging::start(self, &settings, existing.filter(|_| replaces)).await?;
        let mut staged = staging.add(Vec::new(), dimensions).await?;
        // The next batch is parsed while this one is stored.
        while let Some((entries, _memory)) = batch {
            let store = async {
                staging
                    .add(self.prepare(entries, pipeline, options.face).await?, None)
                    .await
            };
            let (stored, next) = tokio::join!(store, source.next());
            (staged, batch) = (stored?, next?);
        }

        self.detach_for(PUBLISH_TIMEOUT, async move |service| {
            let mut write = service
                .store
                .write_or_create(&name, &settings.to_stored())
                .await?;
            let before = write.gallery().clone();
            Settings::of(&before)?.expect_pipeline(pipeline)?;
            require_mode(&before, options.mode)?;
            if let Some(length) = staged.dimensions.filter(|_| !replaces) {
                check_same_length(before.dimensions.map(|it| it as usize), length as usize)?;
                write.set_dimensions(length);
            }
            if replaces || before.subjects == 0 {
                write.replace_with(staging.id).await?;
                if restores_settings {
                    write.set_settings(settings.to_stored().settings);
                }
            } else {
                service.admit_faces_of_subject(write.merge_from(staging.id).await?)?;
            }
            service.admit(Some(&before), write.gallery())?;
            let revision = service.publish(&name, write).await?.revision;
            service.review_retention.notify_one();
            drop(staging);
            Ok(Imported {
                subjects: staged.subjects,
                faces: staged.faces,
                revision,
            })
        })
        .await
    }
}

fn require_mode(gallery: &GalleryRow, mode: Option<ImportMode>) -> Result<()> {
    if gallery.faces > 0 && mode.is_none() {
        return Err(Code::GalleryNotEmpty.because(
            "the gallery has faces; add ?mode=merge to keep them, or ?mode=replace to erase them",
        ));
    }
    Ok(())
}

/// Vectors can only be meant for a vector gallery.
fn infer_pipeline(batch: &Option<(Vec<Entry>, Reservation)>) -> Kind {
    let mut entries = batch.iter().flat_map(|(entries, _)| entries);
    match entries.any(|entry| entry.line.vector.is_some()) {
        true => Kind::Vector,
        false => Kind::default(),
    }
}
