//! Subjects: a name, optional metadata, and the faces that point at them.

use sqlx::{AssertSqlSafe, FromRow};

use super::{ROWS_PER_INSERT, Result, Store, Write, placeholders, with_ids};

#[derive(FromRow)]
pub struct SubjectRow {
    pub id: i64,
    pub name: String,
    pub metadata: Option<String>,
    pub created_at: i64,
    pub faces: i64,
}

pub struct NewSubject {
    pub name: String,
    pub created_at: i64,
    pub metadata: Option<String>,
}

impl NewSubject {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            created_at: super::now(),
            metadata: None,
        }
    }
}

macro_rules! select_subjects {
    ($filter:literal) => {
        concat!(
            "SELECT id, name, metadata, created_at,
             (SELECT COUNT(*) FROM faces WHERE subject_id = subjects.id) AS faces
             FROM subjects WHERE ",
            $filter
        )
    };
}

const BY_NAME: &str = select_subjects!("gallery_id = $1 AND name = $2");

impl Store {
    pub async fn subject(&self, gallery: i64, name: &str) -> Result<Option<SubjectRow>> {
        let query = sqlx::query(BY_NAME).bind(gallery).bind(name);
        self.readers.one(query).await
    }

    /// Up to two subjects that have this name in some letter case.
    pub async fn subjects_in_any_case(&self, gallery: i64, name: &str) -> Result<Vec<SubjectRow>> {
        let query = sqlx::query(select_subjects!(
            "gallery_id = $1 AND lowercase = $2 LIMIT 2"
        ));
        let query = query.bind(gallery).bind(name.to_lowercase());
        self.readers.all(query).await
    }

    /// Those of `ids` that still exist, in order.
    pub async fn subjects(&self, ids: &[i64]) -> Result<Vec<SubjectRow>> {
        let query = with_ids(select_subjects!("id IN ({ids}) ORDER BY id"), ids);
        self.readers.all(query).await
    }

    /// A page in order of enrolment.
    pub async fn subjects_after(
        &self,
        gallery: i64,
        after: i64,
        limit: i64,
    ) -> Result<Vec<SubjectRow>> {
        let query = sqlx::query(select_subjects!(
            "gallery_id = $1 AND id > $2 ORDER BY id LIMIT $3"
        ));
        let query = query.bind(gallery).bind(after).bind(limit);
        self.readers.all(query).await
    }

    /// A page in order of name, of those whose name contains `text` in any letter case.
    pub async fn search_subjects(
        &self,
        gallery: i64,
        text: &str,
        after: &str,
        limit: i64,
    ) -> Result<Vec<SubjectRow>> {
        // No name holds a NUL, and PostgreSQL takes none.
        if text.contains('\0') {
            return Ok(Vec::new());
        }
        let after = after.split('\0').next().unwrap_or_default();
        let literal = text
            .to_lowercase()
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_");
        let query = sqlx::query(select_subjects!(
            "gallery_id = $1 AND name > $2 AND lowercase LIKE $3 ESCAPE '!' ORDER BY name LIMIT $4"
        ));
        let query = query
            .bind(gallery)
            .bind(after)
            .bind(format!("%{literal}%"))
            .bind(limit);
        self.readers.all(query).await
    }
}

impl Write<'_> {
    pub async fn subject(&mut self, name: &str) -> Result<Option<SubjectRow>> {
        let query = sqlx::query_as(BY_NAME).bind(self.gallery.id).bind(name);
        Ok(query.fetch_optional(&mut *self.transaction).await?)
    }

    pub async fn subject_name(&mut self, subject: i64) -> Result<String> {
        let query = sqlx::query_scalar("SELECT name FROM subjects WHERE id = $1");
        Ok(query
            .bind(subject)
            .fetch_one(&mut *self.transaction)
            .await?)
    }

    /// Returns their ids, in the same order.
    pub async fn add_subjects(&mut self, subjects: &[NewSubject]) -> Result<Vec<i64>> {
        let mut ids = Vec::with_capacity(subjects.len());
        for rows in subjects.chunks(ROWS_PER_INSERT) {
            let mut query = sqlx::query_scalar(AssertSqlSafe(format!(
                "INSERT INTO subjects (gallery_id, name, lowercase, created_at, oldest_at, metadata)
                 VALUES {} RETURNING id",
                placeholders(rows.len(), 6)
            )));
            for row in rows {
                query = query
                    .bind(self.gallery.id)
                    .bind(&row.name)
                    .bind(row.name.to_lowercase());
                query = query.bind(row.created_at).bind(row.created_at);
                query = query.bind(row.metadata.clone());
            }
            let added: Vec<i64> = query.fetch_all(&mut *self.transaction).await?;
            ids.extend(added);
        }
        // Ids rise with the rows, but RETURNING promises no order.
        ids.sort_unstable();
        self.gallery.subjects += ids.len() as i64;
        self.touched.extend(&ids);
        Ok(ids)
    }

    pub async fn rename_subject(&mut self, subject: i64, name: &str) -> Result<()> {
        let query = sqlx::query("UPDATE subjects SET name = $2, lowercase = $3 WHERE id = $1");
        let query = query.bind(subject).bind(name).bind(name.to_lowercase());
        query.execute(&mut *self.transaction).await?;
        self.touched.insert(subject);
        self.erased = true;
        Ok(())
    }

    pub async fn set_metadata(&mut self, subject: i64, metadata: Option<String>) -> Result<()> {
        let query = sqlx::query("UPDATE subjects SET metadata = $2 WHERE id = $1");
        query
            .bind(subject)
            .bind(metadata)
            .execute(&mut *self.transaction)
            .await?;
        self.touched.insert(subject);
        Ok(())
    }

    /// Has the files scrubbed of what this write overwrites.
    pub fn scrub_afterwards(&mut self) {
        self.erased = true;
    }

    /// Moves the faces of `from` to `into`, but for those that it has already, and erases `from`.
    pub async fn merge_subjects(&mut self, from: i64, into: i64) -> Result<()> {
        let query = sqlx::query(
            "UPDATE faces SET subject_id = $2 WHERE subject_id = $1 AND NOT EXISTS
             (SELECT 1 FROM faces kept
              WHERE kept.sha256 = faces.sha256 AND kept.subject_id = $2 AND kept.box = faces.box)",
        );
        query
            .bind(from)
            .bind(into)
            .execute(&mut *self.transaction)
            .await?;
        self.touched.insert(into);
        self.erase_subjects(&[from]).await
    }

    pub async fn erase_subjects(&mut self, subjects: &[i64]) -> Result<()> {
        let faces = self
            .execute_on("DELETE FROM faces WHERE subject_id IN ({ids})", subjects)
            .await?;
        self.count_erased_faces(faces);
        self.gallery.subjects -= self
            .execute_on("DELETE FROM subjects WHERE id IN ({ids})", subjects)
            .await?;
        self.touched.extend(subjects);
        self.erased = true;
        Ok(())
    }
}
