//! Removes the rows of erased galleries and abandoned imports, a little at a time.

use super::{Result, Store, now, with_ids};

/// An import that has staged nothing for this many seconds died with its server.
const STAGING_LEASE: i64 = 600;

const SUBJECTS_PER_STEP: i64 = 500;
const FACES_PER_STEP: i64 = 2500;

impl Store {
    /// Takes one short step. Returns false when there was nothing to remove.
    pub async fn sweep(&self) -> Result<bool> {
        let rubbish = sqlx::query(
            "SELECT id FROM galleries WHERE name IS NULL AND COALESCE(staged_at, 0) < $1 LIMIT 1",
        );
        let rubbish = rubbish.bind(now() - STAGING_LEASE);
        let Some(gallery) = self.readers.values::<i64>(rubbish).await?.pop() else {
            return Ok(false);
        };

        let mut transaction = self.writers.begin().await?;
        // Ends the lease, and keeps other replicas' sweeps waiting.
        let claim = sqlx::query(
            "UPDATE galleries SET staged_at = NULL
             WHERE id = $1 AND name IS NULL AND COALESCE(staged_at, 0) < $2",
        );
        let claim = claim.bind(gallery).bind(now() - STAGING_LEASE);
        if claim.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(true);
        }

        let subjects: Vec<i64> = sqlx::query_scalar(
            "SELECT id FROM subjects WHERE gallery_id = $1 ORDER BY id LIMIT $2",
        )
        .bind(gallery)
        .bind(SUBJECTS_PER_STEP)
        .fetch_all(&mut *transaction)
        .await?;
        let mut delete = async |sql: &str, ids: &[i64]| {
            let done = with_ids(sql, ids).execute(&mut *transaction).await;
            done.map(|done| done.rows_affected() as i64)
        };
        if subjects.is_empty() {
            delete(
                "DELETE FROM changes WHERE gallery_id IN ({ids})",
                &[gallery],
            )
            .await?;
            delete("DELETE FROM galleries WHERE id IN ({ids})", &[gallery]).await?;
        } else {
            let faces = format!(
                "DELETE FROM faces WHERE id IN
                 (SELECT id FROM faces WHERE subject_id IN ({{ids}}) LIMIT {FACES_PER_STEP})"
            );
            if delete(&faces, &subjects).await? < FACES_PER_STEP {
                delete("DELETE FROM subjects WHERE id IN ({ids})", &subjects).await?;
            }
        }
        self.demand_scrub(&mut transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }
}
