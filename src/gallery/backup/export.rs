//! Reads a gallery out page by page, so that no transaction waits on a slow client.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, stream};
use jiff::Timestamp;
use serde::Serialize;

use super::format::{Header, Line, Tally, VERSION};
use crate::error::{Error, Result};
use crate::gallery::faces::{pages, timestamp};
use crate::gallery::settings::Settings;
use crate::gallery::writes::{dimensions, no_such_gallery, no_such_subject};
use crate::gallery::{Metadata, Name, Service};
use crate::store::{NewFace, SubjectRow};

const SUBJECTS_PER_READ: i64 = 1000;
const BYTES_PER_PAGE: usize = 2 << 20;
const TYPICAL_CROP_BYTES: usize = 24 << 10;

struct Export {
    service: Arc<Service>,
    gallery: i64,
    faces_per_page: usize,
    /// Subjects that have been listed and not yet written.
    listed: VecDeque<SubjectRow>,
    /// The id to list on from, unless the list is complete.
    after: Option<i64>,
    output: Output,
}

#[derive(Default)]
struct Output {
    text: Vec<u8>,
    tally: Tally,
}

impl Service {
    /// The whole gallery, or one subject. A stream that fails has no end line, so cannot be imported.
    pub async fn export(
        self: &Arc<Self>,
        gallery: &Name,
        subject: Option<&Name>,
        min_revision: Option<i64>,
    ) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let row = self.gallery_row(gallery, min_revision).await?;
        let mut listed = VecDeque::new();
        if let Some(name) = subject {
            listed.push_back(
                self.store
                    .subject(row.id, name)
                    .await?
                    .ok_or_else(no_such_subject)?,
            );
        }
        let settings = Settings::of(&row)?;
        let dimensions = dimensions(settings.pipeline(), &row);
        let crop_bytes = settings
            .pipeline()
            .dimensions()
            .map_or(0, |_| TYPICAL_CROP_BYTES);
        let header = Header {
            facespan_export: VERSION,
            exported_at: Timestamp::now(),
            revision: row.revision,
            settings,
            dimensions,
        };
        let mut export = Export {
            service: self.clone(),
            gallery: row.id,
            faces_per_page: BYTES_PER_PAGE
                / (size_of::<f32>() * dimensions.unwrap_or(1) + crop_bytes + 256),
            listed,
            after: subject.is_none().then_some(0),
            output: Output::default(),
        };
        export.output.write(&header, None)?;
        Ok(stream::try_unfold(
            Some(export),
            async |export| match export {
                Some(export) => export.next_page().await.map(Some),
                None => Ok(None),
            },
        ))
    }
}

impl Export {
    /// Some text, and the rest of the export if there is any.
    async fn next_page(mut self) -> Result<(Bytes, Option<Self>)> {
        let store = &self.service.store;
        if let Some(after) = self.after.filter(|_| self.listed.is_empty()) {
            self.listed = store
                .subjects_after(self.gallery, after, SUBJECTS_PER_READ)
                .await?
                .into();
            self.after = self.listed.back().map(|last| last.id);
        }
        let page = pages(self.listed.make_contiguous(), self.faces_per_page)
            .into_iter()
            .next();
        let Some(ids) = page else {
            // A gallery that was erased meanwhile has been read only in part.
            store
                .gallery_by_id(self.gallery)
                .await?
                .ok_or_else(no_such_gallery)?;
            let end = Some(std::mem::take(&mut self.output.tally).end());
            self.output.write(
                &Line {
                    end,
                    ..Line::default()
                },
                None,
            )?;
            return Ok((self.output.text.into(), None));
        };

        let faces = store.whole_faces(&ids).await?;
        let subjects = self.listed.drain(..ids.len()).collect();
        let output = self.output;
        self.output = self
            .service
            .background
            .run(move || output.with_page(subjects, faces))
            .await?;
        Ok((std::mem::take(&mut self.output.text).into(), Some(self)))
    }
}

impl Output {
    fn with_page(mut self, subjects: Vec<SubjectRow>, faces: Vec<NewFace>) -> Result<Self> {
        let mut faces = faces.into_iter().peekable();
        for row in subjects {
            let subject = Some(row.name.parse::<Name>()?);
            let line = Line {
                subject: subject.clone(),
                created_at: Some(timestamp(row.created_at)),
                metadata: Metadata::from_stored(row.metadata)?,
                ..Line::default()
            };
            self.write(&line, Some(&line))?;
            while let Some(face) = faces.next_if(|face| face.subject_id == row.id) {
                let line = Line {
                    subject: subject.clone(),
                    face: Some(face.content.into()),
                    ..Line::default()
                };
                self.write(&line, Some(&line))?;
            }
        }
        Ok(self)
    }

    fn write(&mut self, value: &impl Serialize, counted_as: Option<&Line>) -> Result<()> {
        let start = self.text.len();
        serde_json::to_writer(&mut self.text, value).map_err(Error::internal)?;
        self.tally.add(&self.text[start..], counted_as);
        self.text.push(b'\n');
        Ok(())
    }
}
