//! Expiry. Each subject records the age of its oldest face, so that looking for what has expired
//! costs nothing while nothing has.

use super::{Result, Store, Write};

/// Brings `oldest_at` up to date for the subjects whose id is among those that `$ids` lists.
macro_rules! note_ages {
    ($ids:literal) => {
        concat!(
            "UPDATE subjects SET oldest_at =
             COALESCE((SELECT MIN(sent_at) FROM faces WHERE subject_id = subjects.id), created_at)
             WHERE id IN (",
            $ids,
            ") AND oldest_at <>
             COALESCE((SELECT MIN(sent_at) FROM faces WHERE subject_id = subjects.id), created_at)"
        )
    };
}

impl Store {
    /// Some subjects with a face last sent before `cutoff`, or as old and with no face at all.
    pub async fn expiring_subjects(&self, gallery: i64, cutoff: i64) -> Result<Vec<i64>> {
        let query = sqlx::query(
            "SELECT id FROM subjects WHERE gallery_id = $1 AND oldest_at < $2
             ORDER BY oldest_at LIMIT 1000",
        );
        let query = query.bind(gallery).bind(cutoff);
        self.readers.values(query).await
    }
}

impl Write<'_> {
    /// Erases the faces of `subjects` that were last sent before `cutoff`, and those of them
    /// that this leaves with none.
    pub async fn expire(&mut self, subjects: &[i64], cutoff: i64) -> Result<()> {
        let old = format!("DELETE FROM faces WHERE subject_id IN ({{ids}}) AND sent_at < {cutoff}");
        let faces = self.execute_on(&old, subjects).await?;
        self.count_erased_faces(faces);
        let empty = "DELETE FROM subjects WHERE id IN ({ids})
                     AND NOT EXISTS (SELECT 1 FROM faces WHERE subject_id = subjects.id)";
        self.gallery.subjects -= self.execute_on(empty, subjects).await?;
        self.touched.extend(subjects);
        self.erased = true;
        Ok(())
    }

    pub(super) async fn note_ages(&mut self, subjects: &[i64]) -> Result<()> {
        self.execute_on(note_ages!("{ids}"), subjects)
            .await
            .map(drop)
    }

    /// The same for every subject that the log has under `revision`.
    pub(super) async fn note_logged_ages(&mut self, revision: i64) -> Result<()> {
        let query = sqlx::query(note_ages!(
            "SELECT subject_id FROM changes WHERE gallery_id = $1 AND revision = $2"
        ));
        let query = query.bind(self.gallery.id).bind(revision).persistent(false);
        query.execute(&mut *self.transaction).await?;
        Ok(())
    }
}
