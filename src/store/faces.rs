//! Faces: features, the crop that they came from, and the digest of the upload.

use sqlx::{AssertSqlSafe, FromRow};

use super::{ROWS_PER_INSERT, Result, Store, Write, decode_rows, placeholders, with_ids};

/// What can be said of a face without its biometric data.
#[derive(FromRow)]
pub struct FaceRow {
    pub id: i64,
    pub subject_id: i64,
    pub sha256: Vec<u8>,
    #[sqlx(rename = "box")]
    pub rect: String,
    pub created_at: i64,
    pub sent_at: i64,
}

#[derive(FromRow)]
pub struct FaceFeatures {
    pub id: i64,
    pub subject_id: i64,
    /// The version of the pipeline that computed `features`.
    pub version: i64,
    pub features: Vec<u8>,
}

/// All that is stored of a face.
#[derive(FromRow)]
pub struct FaceContent {
    pub sha256: Vec<u8>,
    #[sqlx(rename = "box")]
    pub rect: String,
    pub created_at: i64,
    pub sent_at: i64,
    pub version: i64,
    pub features: Vec<u8>,
    pub crop: Option<Vec<u8>>,
}

#[derive(FromRow)]
pub struct NewFace {
    pub subject_id: i64,
    #[sqlx(flatten)]
    pub content: FaceContent,
}

macro_rules! select_faces {
    ($rest:literal) => {
        concat!(
            "SELECT f.id, subject_id, sha256, box, f.created_at, sent_at FROM faces f ",
            $rest
        )
    };
}

const OF_SUBJECTS: &str = select_faces!("WHERE subject_id IN ({ids}) ORDER BY subject_id, id");
const BY_ID: &str =
    select_faces!("JOIN subjects s ON s.id = subject_id WHERE gallery_id = $1 AND f.id = $2");

/// The reads of several subjects' faces give them by subject, then in order of enrolment.
impl Store {
    pub async fn faces(&self, subjects: &[i64]) -> Result<Vec<FaceRow>> {
        self.readers.all(with_ids(OF_SUBJECTS, subjects)).await
    }

    pub async fn features(&self, subjects: &[i64]) -> Result<Vec<FaceFeatures>> {
        let sql = "SELECT id, subject_id, version, features FROM faces
                   WHERE subject_id IN ({ids}) ORDER BY subject_id, id";
        self.readers.all(with_ids(sql, subjects)).await
    }

    pub async fn whole_faces(&self, subjects: &[i64]) -> Result<Vec<NewFace>> {
        let sql = "SELECT * FROM faces WHERE subject_id IN ({ids}) ORDER BY subject_id, id";
        self.readers.all(with_ids(sql, subjects)).await
    }

    pub async fn face(&self, gallery: i64, id: i64) -> Result<Option<FaceRow>> {
        let query = sqlx::query(BY_ID).bind(gallery).bind(id);
        self.readers.one(query).await
    }

    /// A numbered page of all of a gallery's faces.
    pub async fn faces_at(&self, gallery: i64, offset: i64, limit: i64) -> Result<Vec<FaceRow>> {
        let query = sqlx::query(select_faces!(
            "JOIN subjects s ON s.id = subject_id WHERE gallery_id = $1
             ORDER BY s.id, f.id LIMIT $2 OFFSET $3"
        ));
        let query = query.bind(gallery).bind(limit).bind(offset);
        self.readers.all(query).await
    }

    /// None for a vector, and for a face that is gone.
    pub async fn crop(&self, face: i64) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query("SELECT crop FROM faces WHERE id = $1 AND crop IS NOT NULL");
        Ok(self.readers.values(query.bind(face)).await?.pop())
    }

    /// Saves features that were computed again, unless a later pipeline made the stored ones.
    /// The faces are the same, so no revision is logged.
    pub async fn upgrade_features(&self, gallery: i64, faces: &[&FaceFeatures]) -> Result<()> {
        let mut transaction = self.writers.begin().await?;
        // Without the gallery's lock, an erasure could meet these rows in another order and deadlock.
        sqlx::query("UPDATE galleries SET revision = revision WHERE id = $1")
            .bind(gallery)
            .execute(&mut *transaction)
            .await?;
        for face in faces {
            sqlx::query(
                "UPDATE faces SET version = $2, features = $3 WHERE id = $1 AND version < $2",
            )
            .bind(face.id)
            .bind(face.version)
            .bind(&face.features)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await
    }
}

impl Write<'_> {
    pub async fn faces(&mut self, subject: i64) -> Result<Vec<FaceRow>> {
        let query = with_ids(OF_SUBJECTS, &[subject]);
        decode_rows(&query.fetch_all(&mut *self.transaction).await?)
    }

    pub async fn face(&mut self, id: i64) -> Result<Option<FaceRow>> {
        let query = sqlx::query_as(BY_ID).bind(self.gallery.id).bind(id);
        Ok(query.fetch_optional(&mut *self.transaction).await?)
    }

    /// The gallery's faces that came from the upload with this digest.
    pub async fn faces_from(&mut self, sha256: &[u8]) -> Result<Vec<FaceRow>> {
        let query = sqlx::query_as(select_faces!(
            "WHERE sha256 = $2 AND (SELECT gallery_id FROM subjects WHERE id = subject_id) = $1"
        ));
        let query = query.bind(self.gallery.id).bind(sha256.to_vec());
        Ok(query.fetch_all(&mut *self.transaction).await?)
    }

    /// For a face that its subject does not have yet.
    pub async fn add_face(&mut self, face: NewFace) -> Result<FaceRow> {
        let NewFace {
            subject_id,
            content,
        } = &face;
        let row = FaceRow {
            id: 0,
            subject_id: *subject_id,
            sha256: content.sha256.clone(),
            rect: content.rect.clone(),
            created_at: content.created_at,
            sent_at: content.sent_at,
        };
        let id = self
            .add_faces(vec![face])
            .await?
            .pop()
            .ok_or(sqlx::Error::RowNotFound)?;
        Ok(FaceRow { id, ..row })
    }

    /// Returns the ids of those added. A face that its subject already has is skipped.
    pub async fn add_faces(&mut self, faces: Vec<NewFace>) -> Result<Vec<i64>> {
        let mut ids = Vec::new();
        let mut faces = faces.into_iter();
        while faces.len() > 0 {
            let rows = faces.len().min(ROWS_PER_INSERT);
            let mut query = sqlx::query_scalar(AssertSqlSafe(format!(
                "INSERT INTO faces (subject_id, sha256, box, created_at, sent_at, version, features, crop)
                 VALUES {} ON CONFLICT DO NOTHING RETURNING id",
                placeholders(rows, 8)
            )));
            for NewFace {
                subject_id,
                content,
            } in faces.by_ref().take(rows)
            {
                self.touched.insert(subject_id);
                query = query
                    .bind(subject_id)
                    .bind(content.sha256)
                    .bind(content.rect);
                query = query
                    .bind(content.created_at)
                    .bind(content.sent_at)
                    .bind(content.version);
                query = query.bind(content.features).bind(content.crop);
            }
            let added: Vec<i64> = query.fetch_all(&mut *self.transaction).await?;
            ids.extend(added);
        }
        self.gallery.faces += ids.len() as i64;
        Ok(ids)
    }

    /// Restarts the face's retention period. No model depends on it, so it is not logged.
    pub async fn mark_sent(&mut self, face: FaceRow, at: i64) -> Result<FaceRow> {
        let query = sqlx::query("UPDATE faces SET sent_at = $2 WHERE id = $1");
        query
            .bind(face.id)
            .bind(at)
            .execute(&mut *self.transaction)
            .await?;
        self.note_ages(&[face.subject_id]).await?;
        Ok(FaceRow {
            sent_at: at,
            ..face
        })
    }

    pub async fn erase_faces(&mut self, faces: &[FaceRow]) -> Result<()> {
        let ids: Vec<_> = faces.iter().map(|face| face.id).collect();
        let erased = self
            .execute_on("DELETE FROM faces WHERE id IN ({ids})", &ids)
            .await?;
        self.count_erased_faces(erased);
        self.touched
            .extend(faces.iter().map(|face| face.subject_id));
        Ok(())
    }
}
