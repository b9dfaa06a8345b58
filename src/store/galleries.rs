//! Galleries, and the log of their changes.

use sqlx::FromRow;

use super::{Result, Store};

/// Revisions kept in a gallery's log. A reader further behind loads the gallery anew.
pub const LOG_LENGTH: i64 = 10_000;

#[derive(Clone, FromRow)]
pub struct GalleryRow {
    pub id: i64,
    /// None while the gallery is unseen.
    pub name: Option<String>,
    pub pipeline: String,
    pub settings: String,
    /// The length of a vector gallery's vectors, once it has had one.
    pub dimensions: Option<i64>,
    pub subjects: i64,
    pub faces: i64,
    pub revision: i64,
    /// The last revision that erased a face.
    pub erased_revision: i64,
}

pub struct NewGallery {
    pub pipeline: String,
    pub settings: String,
}

impl Store {
    pub async fn galleries(&self) -> Result<Vec<GalleryRow>> {
        let query = sqlx::query("SELECT * FROM galleries WHERE name IS NOT NULL ORDER BY name");
        self.readers.all(query).await
    }

    pub async fn gallery(&self, name: &str) -> Result<Option<GalleryRow>> {
        let query = sqlx::query("SELECT * FROM galleries WHERE name = $1");
        self.readers.one(query.bind(name)).await
    }

    /// None once that gallery has been erased or replaced.
    pub async fn gallery_by_id(&self, id: i64) -> Result<Option<GalleryRow>> {
        let query = sqlx::query("SELECT * FROM galleries WHERE id = $1 AND name IS NOT NULL");
        self.readers.one(query.bind(id)).await
    }

    /// The subjects touched after revision `after`, up to the gallery's.
    pub async fn changed_subjects(&self, gallery: &GalleryRow, after: i64) -> Result<Vec<i64>> {
        let query = sqlx::query(
            "SELECT DISTINCT subject_id FROM changes
             WHERE gallery_id = $1 AND revision > $2 AND revision <= $3 ORDER BY subject_id",
        );
        let query = query.bind(gallery.id).bind(after).bind(gallery.revision);
        self.readers.values(query).await
    }
}
