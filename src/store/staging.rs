//! Imports: rows gather in a gallery with no name, and are published in one step.

use sqlx::Any;

use super::{Error, GalleryRow, NewGallery, Result, Store, Write, now};

/// A statement with `pairs` in scope: each subject of gallery $1 as `staged`, and its namesake in
/// gallery $2, if any, as `kept`. Given a join, a planner might walk the larger gallery instead;
/// and asking for the order of names leaves it no index but theirs.
macro_rules! with_pairs {
    ($statement:literal) => {
        concat!(
            "WITH pairs AS MATERIALIZED (SELECT id AS staged, metadata,
             (SELECT id FROM subjects WHERE gallery_id = $2 AND name BETWEEN s.name AND s.name
              ORDER BY name) AS kept
             FROM subjects s WHERE gallery_id = $1) ",
            $statement
        )
    };
}

impl Store {
    pub async fn start_staging(&self, new: &NewGallery) -> Result<i64> {
        let query = sqlx::query(
            "INSERT INTO galleries (pipeline, settings, staged_at) VALUES ($1, $2, $3) RETURNING id",
        );
        let query = query.bind(&new.pipeline).bind(&new.settings).bind(now());
        Ok(self.writers.values(query).await?[0])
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
        self.writers.all::<()>(query.bind(id)).await.map(drop)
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

        // Each is planned anew, for the tables as the import has left them.
        let statement = |sql| {
            sqlx::query::<Any>(sql)
                .bind(staged.id)
                .bind(target)
                .persistent(false)
        };
        let mut moved = 0;
        for query in [
            statement(with_pairs!(
                "INSERT INTO changes (gallery_id, revision, subject_id)
                 SELECT $2, $3, COALESCE(kept, staged) FROM pairs"
            ))
            .bind(revision),
            // A face that is there already counts as sent again, and its staged copy stays behind.
            statement(with_pairs!(
                "UPDATE faces SET sent_at = again.sent_at FROM pairs CROSS JOIN faces again
                 WHERE again.subject_id = staged AND faces.subject_id = kept AND faces.sha256 = again.sha256
                 AND faces.box = again.box AND faces.sent_at < again.sent_at"
            )),
            statement(with_pairs!(
                "UPDATE faces SET subject_id = kept FROM pairs
                 WHERE subject_id = staged AND kept IS NOT NULL AND NOT EXISTS (SELECT 1 FROM faces own
                 WHERE own.sha256 = faces.sha256 AND own.subject_id = kept AND own.box = faces.box)"
            )),
            statement(with_pairs!(
                "UPDATE subjects SET metadata = pairs.metadata FROM pairs
                 WHERE id = kept AND pairs.metadata IS NOT NULL"
            )),
            statement(with_pairs!(
                "UPDATE subjects SET gallery_id = $2 FROM pairs WHERE id = staged AND kept IS NULL"
            )),
        ] {
            moved = query.execute(&mut *self.transaction).await?.rows_affected() as i64;
        }

        let (left_behind, fullest): (i64, i64) = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM subjects s JOIN faces ON subject_id = s.id WHERE gallery_id = $1),
             COALESCE(MAX((SELECT COUNT(*) FROM faces WHERE subject_id = changes.subject_id)), 0)
             FROM changes WHERE gallery_id = $2 AND revision = $3",
        )
        .bind(staged.id)
        .bind(target)
        .bind(revision)
        .persistent(false)
        .fetch_one(&mut *self.transaction)
        .await?;

        // The last statement moved the subjects that have no namesake.
        self.gallery.subjects += moved;
        self.gallery.faces += staged.faces - left_behind;
        self.changed = true;
        Ok(fullest)
    }
}
