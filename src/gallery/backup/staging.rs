//! An import's rows on their way into a gallery that nobody sees yet.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::reader::{Entry, invalid};
use crate::error::Result;
use crate::gallery::enrol::fix_length;
use crate::gallery::faces::{features_from_bytes, features_to_bytes};
use crate::gallery::settings::Settings;
use crate::gallery::writes::WRITE_TIMEOUT;
use crate::gallery::{Name, Service, check_same_length, decode_base64};
use crate::pipeline::{Extractor, FaceChoice, Input, Pipeline};
use crate::store::{self, FaceContent, GalleryRow, NewFace, NewSubject};

const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// An entry, checked and ready to store.
pub struct Row {
    number: u64,
    subject: Name,
    created_at: i64,
    metadata: Option<String>,
    faces: Vec<FaceContent>,
}

/// Dropping it leaves whatever was not published to the sweep.
pub struct Staging {
    service: Arc<Service>,
    pub id: i64,
    /// The id of each subject so far, and its number of faces.
    subjects: HashMap<Name, (i64, i64)>,
    metadata_bytes: usize,
    /// The gallery that a replacement will free the memory of.
    replaces: Option<GalleryRow>,
}

impl Staging {
    pub async fn start(
        service: &Arc<Service>,
        settings: &Settings,
        replaces: Option<GalleryRow>,
    ) -> Result<Self> {
        Ok(Self {
            id: service.store.start_staging(&settings.to_stored()).await?,
            service: service.clone(),
            subjects: HashMap::new(),
            metadata_bytes: 0,
            replaces,
        })
    }

    /// One transaction. Returns the staged gallery as it now is.
    pub async fn add(&mut self, rows: Vec<Row>, dimensions: Option<usize>) -> Result<GalleryRow> {
        let service = self.service.clone();
        let storing = self.store(rows, dimensions);
        service.store.within(WRITE_TIMEOUT, storing).await
    }

    async fn store(&mut self, rows: Vec<Row>, dimensions: Option<usize>) -> Result<GalleryRow> {
        let mut write = self.service.store.stage(self.id).await?;
        if let Some(dimensions) = dimensions {
            write.set_dimensions(dimensions as i64);
        }
        let (mut names, mut newcomers, mut edits) = (Vec::new(), Vec::new(), Vec::new());
        for row in &rows {
            self.metadata_bytes += row.metadata.as_ref().map_or(0, String::len);
            if !self.subjects.contains_key(&row.subject) {
                self.subjects.insert(row.subject.clone(), (0, 0));
                names.push(&row.subject);
                let (created_at, metadata) = (row.created_at, row.metadata.clone());
                newcomers.push(NewSubject {
                    name: row.subject.to_string(),
                    created_at,
                    metadata,
                });
            } else if row.metadata.is_some() {
                edits.push(row);
            }
        }
        for (name, id) in names.into_iter().zip(write.add_subjects(&newcomers).await?) {
            self.subjects.insert(name.clone(), (id, 0));
        }
        for row in edits {
            write
                .set_metadata(self.subjects[&row.subject].0, row.metadata.clone())
                .await?;
        }

        let mut faces = Vec::with_capacity(rows.len());
        for row in rows {
            let (subject_id, count) = self.subjects.get_mut(&row.subject).expect("added above");
            *count += row.faces.len() as i64;
            let checked = self
                .service
                .admit_faces_of_subject(*count)
                .and_then(|()| fix_length(&mut write, &row.faces));
            checked.map_err(|error| error.at(format!("line {}", row.number)))?;
            faces.extend(row.faces.into_iter().map(|content| NewFace {
                subject_id: *subject_id,
                content,
            }));
        }
        write.add_faces(faces).await?;
        self.service
            .admit(self.replaces.as_ref(), write.gallery())?;
        self.service.admit_bytes(self.metadata_bytes)?;
        Ok(write.commit_unseen().await?)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let (service, id) = (self.service.clone(), self.id);
        // Should this fail, the staging lease runs out instead.
        tokio::spawn(async move { service.store.abandon_staging(id).await });
    }
}

impl Service {
    /// Checks entries and computes their features, on as many threads as there are workers.
    pub(super) async fn prepare(
        self: &Arc<Self>,
        entries: Vec<Entry>,
        pipeline: Pipeline,
        choice: FaceChoice,
    ) -> Result<Vec<Row>> {
        let outdated = |entry: &Entry| {
            entry
                .line
                .face
                .as_ref()
                .is_some_and(|face| face.version != pipeline.version())
        };
        let heavy = entries
            .iter()
            .any(|entry| entry.line.image.is_some() || outdated(entry));
        let (extractor, per_job) = match heavy {
            true => (self.extractor(pipeline).await?, 1),
            false => (self.extractor_without_networks(pipeline), 1 << 16),
        };
        let jobs = stream::iter(entries).chunks(per_job).map(|entries| {
            let (service, extractor) = (self.clone(), extractor.clone());
            let prepare = move |entry: Entry| {
                let place = entry.number;
                service
                    .prepare_one(entry, &extractor, choice)
                    .map_err(|error| error.at(format!("line {place}")))
            };
            self.background
                .run(move || entries.into_iter().map(prepare).collect::<Result<Vec<_>>>())
        });
        jobs.buffered(self.config.workers).try_concat().await
    }

    fn prepare_one(&self, entry: Entry, extractor: &Extractor, choice: FaceChoice) -> Result<Row> {
        let Entry {
            number,
            subject,
            line,
        } = entry;
        let faces = match (line.face, line.vector, line.image) {
            (Some(face), ..) => vec![restore(face.into(), extractor)?],
            (_, Some(vector), _) => self.describe(extractor, &Input::Vector(vector), choice)?,
            (.., Some(image)) => {
                self.describe(extractor, &Input::Image(decode_base64(&image)?), choice)?
            }
            _ => Vec::new(),
        };
        Ok(Row {
            number,
            subject,
            created_at: line.created_at.map_or_else(store::now, |at| at.as_second()),
            metadata: line
                .metadata
                .map(|it| it.to_stored(self.config.max_metadata_size))
                .transpose()?,
            faces,
        })
    }
}

/// A checksum shows that an export is whole, not that facespan wrote it, so its faces are checked.
fn restore(mut face: FaceContent, extractor: &Extractor) -> Result<FaceContent> {
    let pipeline = extractor.pipeline;
    let crop_fits = match &face.crop {
        Some(crop) => pipeline != Pipeline::Vector && crop.starts_with(PNG_SIGNATURE),
        None => pipeline == Pipeline::Vector,
    };
    if !crop_fits
        || face.sha256.len() != 32
        || !face.features.len().is_multiple_of(size_of::<f32>())
    {
        return Err(invalid(
            "the face's crop, sha256 or features are not those of this pipeline",
        ));
    }
    if let Some(crop) = face
        .crop
        .as_ref()
        .filter(|_| face.version != pipeline.version())
    {
        face.features = features_to_bytes(&extractor.recompute(crop)?);
    }
    face.version = pipeline.version();

    let features = features_from_bytes(&face.features);
    check_same_length(pipeline.dimensions(), features.len())?;
    let mut as_vector = Extractor {
        pipeline: Pipeline::Vector,
        ..extractor.clone()
    };
    as_vector.limits.vector_values = pipeline
        .dimensions()
        .unwrap_or(extractor.limits.vector_values);
    as_vector.peak_memory(&Input::Vector(features))?;
    Ok(face)
}
