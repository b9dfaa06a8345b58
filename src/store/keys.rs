//! API keys, of which only a digest is kept.

use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, FromRow};

use super::{Result, Store};

#[derive(FromRow)]
pub struct KeyRow {
    pub id: String,
    pub sha256: Vec<u8>,
    pub role: String,
    pub gallery: Option<String>,
    pub created_at: i64,
}

impl Store {
    pub async fn keys(&self) -> Result<Vec<KeyRow>> {
        let query = sqlx::query("SELECT * FROM api_keys ORDER BY created_at, id");
        self.readers.all(query).await
    }

    /// Rises whenever a key is added or revoked.
    pub async fn keys_revision(&self) -> Result<i64> {
        self.counter("keys").await
    }

    pub async fn add_key(&self, key: KeyRow) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO api_keys (id, sha256, role, gallery, created_at) VALUES ($1, $2, $3, $4, $5)",
        );
        let query = query.bind(key.id).bind(key.sha256).bind(key.role);
        self.change_keys(query.bind(key.gallery).bind(key.created_at))
            .await
    }

    pub async fn revoke_key(&self, id: &str) -> Result<()> {
        self.change_keys(sqlx::query("DELETE FROM api_keys WHERE id = $1").bind(id))
            .await
    }

    async fn change_keys(&self, change: Query<'_, Any, AnyArguments>) -> Result<()> {
        let mut transaction = self.writers.begin().await?;
        change.execute(&mut *transaction).await?;
        sqlx::query("UPDATE counters SET value = value + 1 WHERE name = 'keys'")
            .execute(&mut *transaction)
            .await?;
        self.announce(&mut transaction).await?;
        transaction.commit().await
    }

    pub(super) async fn counter(&self, name: &str) -> Result<i64> {
        let query = sqlx::query("SELECT value FROM counters WHERE name = $1");
        Ok(self.readers.values(query.bind(name)).await?[0])
    }
}
