//! A write to one gallery: it takes the gallery's lock, and on commit bumps the revision and
//! logs the subjects it touched, all in one transaction.

use std::collections::BTreeSet;

use sqlx::{AnyConnection, AssertSqlSafe};

use super::pool::Lease;
use super::{
    GalleryRow, LOG_LENGTH, NewGallery, ROWS_PER_INSERT, Result, Store, placeholders, with_ids,
};

/// Dropping it without [`Write::commit`] changes nothing.
pub struct Write<'a> {
    pub(super) store: &'a Store,
    pub(super) transaction: Lease,
    /// The gallery as it will be committed.
    pub(super) gallery: GalleryRow,
    pub(super) touched: BTreeSet<i64>,
    /// The gallery itself changed, so the revision moves even if no subject did.
    pub(super) changed: bool,
    pub(super) erased: bool,
}

impl Store {
    pub async fn write(&self, name: &str) -> Result<Option<Write<'_>>> {
        let mut transaction = self.writers.begin().await?;
        loop {
            if let Some(gallery) = lock(&mut transaction, name).await? {
                return Ok(Some(Write::new(self, transaction, gallery)));
            }
            // An import may have given the name to another row while we waited for the lock.
            let named = sqlx::query("SELECT id FROM galleries WHERE name = $1").bind(name);
            if named.fetch_all(&mut *transaction).await?.is_empty() {
                return Ok(None);
            }
        }
    }

    /// Like [`Store::write`], but a missing gallery is created, if the write commits.
    pub async fn write_or_create(&self, name: &str, new: &NewGallery) -> Result<Write<'_>> {
        let mut transaction = self.writers.begin().await?;
        loop {
            if let Some(gallery) = lock(&mut transaction, name).await? {
                return Ok(Write::new(self, transaction, gallery));
            }
            sqlx::query(
                "INSERT INTO galleries (name, pipeline, settings) VALUES ($1, $2, $3)
                 ON CONFLICT (name) DO NOTHING",
            )
            .bind(name)
            .bind(&new.pipeline)
            .bind(&new.settings)
            .execute(&mut *transaction)
            .await?;
        }
    }
}

/// An update that changes nothing is the row lock that both databases have.
async fn lock(transaction: &mut AnyConnection, name: &str) -> Result<Option<GalleryRow>> {
    let query =
        sqlx::query_as("UPDATE galleries SET revision = revision WHERE name = $1 RETURNING *");
    Ok(query.bind(name).fetch_all(transaction).await?.pop())
}

impl<'a> Write<'a> {
    pub(super) fn new(store: &'a Store, transaction: Lease, gallery: GalleryRow) -> Self {
        Self {
            store,
            transaction,
            changed: gallery.revision == 0,
            gallery,
            touched: BTreeSet::new(),
            erased: false,
        }
    }

    pub fn gallery(&self) -> &GalleryRow {
        &self.gallery
    }

    /// Whether this write is the one that creates the gallery.
    pub fn creates(&self) -> bool {
        self.gallery.revision == 0
    }

    pub fn set_settings(&mut self, settings: String) {
        self.changed |= self.gallery.settings != settings;
        self.gallery.settings = settings;
    }

    pub fn set_dimensions(&mut self, dimensions: i64) {
        self.gallery.dimensions = Some(dimensions);
    }

    /// Hides the gallery at once. [`Store::sweep`] removes its rows in short transactions.
    pub fn erase_gallery(&mut self) {
        self.gallery.name = None;
        self.changed = true;
    }

    /// Returns once the write is on disk.
    pub async fn commit(mut self) -> Result<GalleryRow> {
        if self.changed || !self.touched.is_empty() {
            self.gallery.revision += 1;
            self.log().await?;
            self.note_logged_ages(self.gallery.revision).await?;
            self.store.announce(&mut self.transaction).await?;
        }
        if self.erased {
            self.store.demand_scrub(&mut self.transaction).await?;
        }
        self.save_gallery().await?;
        self.transaction.commit().await?;
        Ok(self.gallery)
    }

    async fn log(&mut self) -> Result<()> {
        let GalleryRow { id, revision, .. } = self.gallery;
        for subjects in Vec::from_iter(&self.touched).chunks(ROWS_PER_INSERT) {
            let mut query = sqlx::query(AssertSqlSafe(format!(
                "INSERT INTO changes (gallery_id, revision, subject_id) VALUES {}",
                placeholders(subjects.len(), 3)
            )));
            for &&subject in subjects {
                query = query.bind(id).bind(revision).bind(subject);
            }
            query.execute(&mut *self.transaction).await?;
        }
        sqlx::query("DELETE FROM changes WHERE gallery_id = $1 AND revision = $2")
            .bind(id)
            .bind(revision - LOG_LENGTH)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub(super) async fn save_gallery(&mut self) -> Result<()> {
        let gallery = &self.gallery;
        sqlx::query(
            "UPDATE galleries SET name = $2, settings = $3, dimensions = $4, subjects = $5,
             faces = $6, revision = $7, erased_revision = $8 WHERE id = $1",
        )
        .bind(gallery.id)
        .bind(gallery.name.clone())
        .bind(&gallery.settings)
        .bind(gallery.dimensions)
        .bind(gallery.subjects)
        .bind(gallery.faces)
        .bind(gallery.revision)
        .bind(gallery.erased_revision)
        .execute(&mut *self.transaction)
        .await?;
        Ok(())
    }

    /// Runs a statement about `ids`, and counts the rows that it changed.
    pub(super) async fn execute_on(&mut self, sql: &str, ids: &[i64]) -> Result<i64> {
        let done = with_ids(sql, ids).execute(&mut *self.transaction).await?;
        Ok(done.rows_affected() as i64)
    }

    pub(super) fn count_erased_faces(&mut self, faces: i64) {
        if faces > 0 {
            self.gallery.faces -= faces;
            self.gallery.erased_revision = self.gallery.revision + 1;
            self.erased = true;
        }
    }
}
