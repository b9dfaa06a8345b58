//! Single faces: what callers see of them, and how their features are stored.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::{Name, Service};
use crate::error::{Code, Error, Result};
use crate::store::{FaceRow, SubjectRow};
use crate::vision::Rect;

/// Opaque text to callers, and never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaceId(pub i64);

impl fmt::Display for FaceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for FaceId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for FaceId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| no_such_face())
    }
}

/// An enrolled face.
#[derive(Clone, Serialize, ToSchema)]
#[schema(as = Face)]
pub struct FaceInfo {
    #[schema(value_type = String)]
    pub id: FaceId,
    /// Where it was in the upload. Null for a vector.
    #[serde(rename = "box")]
    #[schema(required)]
    pub rect: Option<Rect>,
    /// Of the uploaded file, or of a vector's values as little-endian 32-bit floats.
    pub sha256: String,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    /// When it was last sent. Retention counts from here.
    #[schema(value_type = String, format = DateTime)]
    pub sent_at: Timestamp,
}

impl From<&FaceRow> for FaceInfo {
    fn from(row: &FaceRow) -> Self {
        Self {
            id: FaceId(row.id),
            rect: rect_from_stored(&row.rect),
            sha256: hex::encode(&row.sha256),
            created_at: timestamp(row.created_at),
            sent_at: timestamp(row.sent_at),
        }
    }
}

impl Service {
    /// The stored crop, a PNG.
    pub async fn face_image(&self, gallery: &Name, face: FaceId) -> Result<Vec<u8>> {
        let gallery = self.gallery_row(gallery, None).await?;
        self.store
            .face(gallery.id, face.0)
            .await?
            .ok_or_else(no_such_face)?;
        let crop = self.store.crop(face.0).await?;
        crop.ok_or_else(|| {
            Code::NotFound.because("that face was enrolled as a vector, and has no image")
        })
    }

    /// Its subject stays, even with no face left. Returns the revision.
    pub async fn erase_face(self: &Arc<Self>, gallery: Name, face: FaceId) -> Result<i64> {
        self.detach(async move |service| {
            let mut write = service.begin(&gallery).await?;
            let face = write.face(face.0).await?.ok_or_else(no_such_face)?;
            write.erase_faces(&[face]).await?;
            Ok(service.publish(&gallery, write).await?.revision)
        })
        .await
    }
}

fn no_such_face() -> Error {
    Code::FaceNotFound
        .because("the gallery has no face with that id; a subject lists its faces' ids")
}

/// The ids of `subjects`, in runs of at most `faces` faces. A larger subject is a run by itself.
pub(super) fn pages(subjects: &[SubjectRow], faces: usize) -> Vec<Vec<i64>> {
    let mut pages: Vec<Vec<i64>> = Vec::new();
    let mut filled = 0;
    for subject in subjects {
        filled += subject.faces as usize;
        match pages.last_mut() {
            Some(page) if filled <= faces => page.push(subject.id),
            _ => {
                filled = subject.faces as usize;
                pages.push(vec![subject.id]);
            }
        }
    }
    pages
}

pub(super) fn features_to_bytes(features: &[f32]) -> Vec<u8> {
    features
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub(super) fn features_from_bytes(bytes: &[u8]) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(f32::from_le_bytes)
        .collect()
}

pub(super) fn rect_to_stored(rect: Option<Rect>) -> String {
    serde_json::json!(rect).to_string()
}

pub(super) fn rect_from_stored(text: &str) -> Option<Rect> {
    serde_json::from_str(text).ok()
}

pub(super) fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}
