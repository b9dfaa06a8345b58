//! Subjects: listing, renaming, metadata and erasure.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::faces::{pages, timestamp};
use super::settings::present;
use super::writes::no_such_subject;
use super::{FaceInfo, Metadata, Name, Service};
use crate::error::{Code, Result};
use crate::store::{FaceRow, SubjectRow};

/// A page of subjects ends early rather than list more faces than this.
const FACES_PER_PAGE: usize = 20_000;

#[derive(Serialize, ToSchema)]
#[schema(as = Subject)]
pub struct SubjectInfo {
    pub subject: String,
    #[schema(value_type = Option<HashMap<String, Value>>, required)]
    pub metadata: Option<Metadata>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    /// In order of enrolment.
    pub faces: Vec<FaceInfo>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubjectPatch {
    /// The new name. The field may also be called `name`.
    #[serde(alias = "name")]
    #[schema(value_type = Option<String>, min_length = 1)]
    pub subject: Option<Name>,
    /// Replaces the metadata. Null removes it.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub metadata: Option<Option<Metadata>>,
}

pub struct SubjectPage {
    pub subjects: Vec<SubjectInfo>,
    pub more: bool,
    pub revision: i64,
}

pub struct ErasedSubject {
    pub faces: i64,
    pub revision: i64,
}

impl Service {
    /// In order of name, those after `after` whose name contains `search` in any letter case.
    pub async fn subjects(
        &self,
        gallery: &Name,
        min_revision: Option<i64>,
        search: &str,
        after: &str,
        limit: usize,
    ) -> Result<SubjectPage> {
        let gallery = self.gallery_row(gallery, min_revision).await?;
        let mut rows = self
            .store
            .search_subjects(gallery.id, search, after, limit as i64 + 1)
            .await?;
        let found = rows.len();
        let ids = pages(&rows[..found.min(limit)], FACES_PER_PAGE)
            .into_iter()
            .next()
            .unwrap_or_default();
        rows.truncate(ids.len());
        let faces = self.store.faces(&ids).await?;
        Ok(SubjectPage {
            more: rows.len() < found,
            subjects: rows
                .into_iter()
                .map(|row| show(row, &faces))
                .collect::<Result<_>>()?,
            revision: gallery.revision,
        })
    }

    /// Also gives the gallery's revision.
    pub async fn subject(
        &self,
        gallery: &Name,
        name: &Name,
        min_revision: Option<i64>,
    ) -> Result<(SubjectInfo, i64)> {
        let gallery = self.gallery_row(gallery, min_revision).await?;
        let row = self
            .store
            .subject(gallery.id, name)
            .await?
            .ok_or_else(no_such_subject)?;
        let faces = self.store.faces(&[row.id]).await?;
        Ok((show(row, &faces)?, gallery.revision))
    }

    /// Returns the subject as it now is, and the revision.
    pub async fn edit_subject(
        self: &Arc<Self>,
        gallery: Name,
        name: Name,
        patch: SubjectPatch,
    ) -> Result<(SubjectInfo, i64)> {
        self.detach(async move |service| {
            let mut write = service.begin(&gallery).await?;
            let mut row = write.subject(&name).await?.ok_or_else(no_such_subject)?;
            if let Some(new_name) = patch.subject.filter(|new_name| *new_name != name) {
                if write.subject(&new_name).await?.is_some() {
                    return Err(Code::SubjectExists
                        .because("another subject has that name; choose a different one"));
                }
                write.rename_subject(row.id, &new_name).await?;
                row.name = new_name.to_string();
            }
            if let Some(metadata) = patch.metadata {
                let text = metadata
                    .map(|it| it.to_stored(service.config.max_metadata_size))
                    .transpose()?;
                service.admit_bytes(text.as_ref().map_or(0, String::len))?;
                if std::mem::replace(&mut row.metadata, text.clone()).is_some() {
                    write.scrub_afterwards();
                }
                write.set_metadata(row.id, text).await?;
            }
            let faces = write.faces(row.id).await?;
            let revision = service.publish(&gallery, write).await?.revision;
            Ok((show(row, &faces)?, revision))
        })
        .await
    }

    pub async fn erase_subject(
        self: &Arc<Self>,
        gallery: Name,
        name: Name,
    ) -> Result<ErasedSubject> {
        self.detach(async move |service| {
            let mut write = service.begin(&gallery).await?;
            let subject = write.subject(&name).await?.ok_or_else(no_such_subject)?;
            write.erase_subjects(&[subject.id]).await?;
            Ok(ErasedSubject {
                faces: subject.faces,
                revision: service.publish(&gallery, write).await?.revision,
            })
        })
        .await
    }
}

/// `faces` are in order of subject, and may be others' too.
fn show(row: SubjectRow, faces: &[FaceRow]) -> Result<SubjectInfo> {
    let first = faces.partition_point(|face| face.subject_id < row.id);
    let own = faces[first..]
        .iter()
        .take_while(|face| face.subject_id == row.id);
    Ok(SubjectInfo {
        faces: own.map(FaceInfo::from).collect(),
        metadata: Metadata::from_stored(row.metadata)?,
        created_at: timestamp(row.created_at),
        subject: row.name,
    })
}
