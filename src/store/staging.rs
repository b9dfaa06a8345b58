//! Imports: rows gather in a gallery with no name, and are published in one step.

use super::{Error, GalleryRow, NewGallery, Result, Store, Write, now};

/// Pairs each staged subject `s` (in gallery $1) with its namesake `t` (in gallery $2).
macro_rules! namesakes {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " WHERE s.gallery_id = $1 AND t.gallery_id = $2 AND t.name = s.name ",
            $after
        )
    };
}

impl Store {
    pub async fn start_staging(&self, new: &NewGallery) -> Result<i64> {
        let query = sqlx::query_scalar(
            "INSERT INTO galleries (pipeline, settings, staged_at) VALUES ($1, $2, $3) RETURNING id",
        );
        let query = query.bind(&new.pipeline).bind(&new.settings).bind(now());
        Ok(query.fetch_all(&self.writers).await?[0])
    }

    /// A write to the staged gallery. It ends with [`Write::commit_unseen`].
    pub async fn stage(&self, id: i64) -> Result<Write<'_>> {
        let mut transaction = self.writers.begin().await?;
        let gallery = set_staged_at(&mut transaction, id, Some(now())).await?;
        Ok(Write::new(self, transaction, gallery))
    }

    /// Leaves what was staged to the sweep.
    pub async fn abandon_staging(&self, id: i64) -> Result<()> {
        let query = sqlx::query("UPDATE galleries SET staged_at = NULL WHERE id = $1");
        query.bind(id).execute(&self.writers).await?;
        Ok(())
    }
}

/// Fails if the sweep has given the import up for dead.
async fn set_staged_at(
    connection: &mut sqlx::AnyConnection,
    id: i64,
    at: Option<i64>,
) -> Result<GalleryRow> {
    let query = sqlx::query_as(
        "UPDATE galleries SET staged_at = $2 WHERE id = $1 AND staged_at IS NOT NULL RETURNING *",
    );
    let mut rows = query.bind(id).bind(at).fetch_all(connection).await?;
    rows.pop().ok_or(Error::Other(sqlx::Error::RowNotFound))
}

impl Write<'_> {
    pub async fn commit_unseen(mut self) -> Result<GalleryRow> {
        self.note_ages(&Vec::from_iter(self.touched.clone()))
            .await?;
        self.save_gallery().await?;
        self.transaction.commit().await?;
        Ok(self.gallery)
    }

    /// Gives the gallery's name, settings and revision to the staged one, and erases the old.
    pub async fn replace_with(&mut self, staged: i64) -> Result<()> {
        let staged = set_staged_at(&mut self.transaction, staged, None).await?;
        let name = self.gallery.name.take();
        self.save_gallery().await?;
        self.gallery = GalleryRow {
            name,
            settings: std::mem::take(&mut self.gallery.settings),
            revision: self.gallery.revision,
            ..staged
        };
        self.changed = true;
        Ok(())
    }

    /// Moves the staged subjects in, joining those of the same name.
    /// Returns the most faces that any of them now has.
    pub async fn merge_from(&mut self, staged: i64) -> Result<i64> {
        let staged = set_staged_at(&mut self.transaction, staged, None).await?;
        let (target, revision) = (self.gallery.id, self.gallery.revision + 1);

        sqlx::query(
            "INSERT INTO changes (gallery_id, revision, subject_id)
             SELECT $2, $3, COALESCE(t.id, s.id) FROM subjects s
             LEFT JOIN subjects t ON t.gallery_id = $2 AND t.name = s.name WHERE s.gallery_id = $1",
        )
        .bind(staged.id)
        .bind(target)
        .bind(revision)
        .execute(&mut *self.transaction)
        .await?;

        let mut run = async |sql: &'static str| {
            let query = sqlx::query(sql).bind(staged.id).bind(target);
            let done = query.execute(&mut *self.transaction).await?;
            Ok::<_, Error>(done.rows_affected() as i64)
        };
        // A face that is there already counts as sent again, and its staged copy stays behind.
        run(namesakes!(
            "UPDATE faces SET sent_at = again.sent_at FROM subjects s CROSS JOIN subjects t CROSS JOIN faces again",
            "AND again.subject_id = s.id AND faces.subject_id = t.id AND faces.sha256 = again.sha256
             AND faces.box = again.box AND faces.sent_at < again.sent_at"
        ))
        .await?;
        run(namesakes!(
            "UPDATE faces SET subject_id = t.id FROM subjects s CROSS JOIN subjects t",
            "AND faces.subject_id = s.id AND NOT EXISTS (SELECT 1 FROM faces kept
             WHERE kept.sha256 = faces.sha256 AND kept.subject_id = t.id AND kept.box = faces.box)"
        ))
        .await?;
        run(namesakes!(
            "UPDATE subjects AS t SET metadata = s.metadata FROM subjects s",
            "AND s.metadata IS NOT NULL"
        ))
        .await?;
        let subjects = run(
            "UPDATE subjects SET gallery_id = $2 WHERE gallery_id = $1 AND NOT EXISTS
             (SELECT 1 FROM subjects t WHERE t.gallery_id = $2 AND t.name = subjects.name)",
        )
        .await?;

        let (left_behind, fullest): (i64, i64) = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM subjects s JOIN faces ON subject_id = s.id WHERE gallery_id = $1),
             COALESCE(MAX((SELECT COUNT(*) FROM faces WHERE subject_id = changes.subject_id)), 0)
             FROM changes WHERE gallery_id = $2 AND revision = $3",
        )
        .bind(staged.id)
        .bind(target)
        .bind(revision)
        .fetch_one(&mut *self.transaction)
        .await?;

        self.gallery.subjects += subjects;
        self.gallery.faces += staged.faces - left_behind;
        self.changed = true;
        Ok(fullest)
    }
}
