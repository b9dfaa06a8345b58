//! SQLite: one server's private file, and scrubbing what was erased out of it.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::Migrator;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyConnection, AssertSqlSafe, ConnectOptions, Connection};

use super::pool::{Patience, Pool};
use super::{Backend, Result, Store, refuse_newer};

static MIGRATOR: Migrator = sqlx::migrate!("src/store/migrations/sqlite");

const READERS: u32 = 4;

/// Writes queue behind a scrub, which takes a while on a large file.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(300);

/// A file is slow at times, but never silent.
const PATIENCE: Patience = Patience {
    statement: Duration::MAX,
    ping: Duration::MAX,
};

pub(super) async fn open_url(url: &str) -> anyhow::Result<Store> {
    open(url.parse::<SqliteConnectOptions>()?.get_filename()).await
}

pub(super) async fn open(path: &Path) -> anyhow::Result<Store> {
    let path = std::path::absolute(path)?;
    let lock = claim(&path).with_context(|| format!("cannot use {}", path.display()))?;
    let text = path.to_str().context("the database's path is not UTF-8")?;
    let url = format!("sqlite:{}", utf8_percent_encode(text, NON_ALPHANUMERIC));

    // With no log to recover, an immutable connection does not even create files.
    let has_log = Path::new(&format!("{text}-wal")).exists();
    let mut inspector = AnyConnection::connect(&format!("{url}?mode=ro&immutable={}", !has_log))
        .await
        .with_context(|| format!("cannot open {text}"))?;
    refuse_newer(&mut inspector, &MIGRATOR).await?;
    inspector.close().await?;

    // VACUUM copies the database to a temporary file, which belongs in the same private folder.
    let folder = path
        .parent()
        .unwrap_or(&path)
        .to_string_lossy()
        .replace('\'', "''");
    let writer_pragmas = format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA secure_delete = ON; PRAGMA cache_size = -32768;
         PRAGMA journal_size_limit = 67108864; PRAGMA temp_store_directory = '{folder}'"
    );
    // One writing connection: writers wait their turn here, and never meet SQLITE_BUSY.
    let writers = pool(&url, 1, writer_pragmas)
        .await
        .with_context(|| format!("cannot open {text}"))?;
    MIGRATOR.run(&writers.connections).await?;
    // No import outlives the only server.
    sqlx::query("UPDATE galleries SET staged_at = NULL WHERE staged_at IS NOT NULL")
        .execute(&writers.connections)
        .await?;

    Ok(Store {
        readers: pool(&url, READERS, "PRAGMA query_only = ON".into()).await?,
        writers,
        backend: Backend::Sqlite { _lock: lock },
    })
}

/// Creates the database's file for its owner alone, and locks other servers out.
fn claim(path: &Path) -> anyhow::Result<File> {
    let mut folder = DirBuilder::new();
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    folder
        .recursive(true)
        .create(path.parent().unwrap_or(path))?;
    file.create(true).append(true);

    let lock = file.open(path.with_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!(
            "another facespan server is using this data folder; stop it, choose another \
             --data-dir, or share a PostgreSQL database"
        ),
        other => other?,
    }
    // SQLite gives its log files the database's mode. A restored copy may have a wider one.
    let database = file.open(path)?;
    database.set_permissions(lock.metadata()?.permissions())?;
    Ok(lock)
}

async fn pool(url: &str, connections: u32, pragmas: String) -> sqlx::Result<Pool> {
    let connections = AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(QUEUE_TIMEOUT)
        .acquire_slow_threshold(QUEUE_TIMEOUT)
        .test_before_acquire(false)
        .idle_timeout(None)
        .max_lifetime(None)
        .after_connect(move |connection, _| {
            let pragmas = sqlx::raw_sql(AssertSqlSafe(pragmas.clone()));
            Box::pin(async move { pragmas.execute(connection).await.map(drop) })
        })
        .connect_with(
            url.parse::<AnyConnectOptions>()?
                .disable_statement_logging(),
        )
        .await?;
    Ok(Pool {
        connections,
        patience: PATIENCE,
    })
}

/// SQLITE_FULL, and the I/O errors that a quota or a full disk gives on the log and its index.
pub(super) fn means_full(code: &str) -> bool {
    matches!(code, "13" | "778" | "4874")
}

impl Store {
    /// Whether the files may still hold bytes of something erased.
    pub async fn needs_scrub(&self) -> Result<bool> {
        Ok(self.is_sqlite() && self.counter("unscrubbed").await? > 0)
    }

    /// Rewrites the files without what was erased. `secure_delete` alone leaves copies in
    /// pages that were once split, and in the log.
    pub async fn scrub(&self) -> Result<()> {
        // Holding the only writer keeps new erasures out until the counter is cleared.
        let mut writer = self.writers.lend().await?;
        let vacuumed = sqlx::raw_sql("VACUUM").execute(&mut *writer).await;
        // Even after a failure, this gives back the space that the attempt took.
        let blocked: i64 = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)")
            .fetch_one(&mut *writer)
            .await?;
        vacuumed?;
        if blocked == 0 {
            sqlx::query("UPDATE counters SET value = 0 WHERE name = 'unscrubbed'")
                .execute(&mut *writer)
                .await?;
        }
        Ok(())
    }

    /// Makes a scrub due, in the transaction that erases, so that it survives a crash.
    pub(super) async fn demand_scrub(&self, transaction: &mut AnyConnection) -> Result<()> {
        if self.is_sqlite() {
            sqlx::query("UPDATE counters SET value = value + 1 WHERE name = 'unscrubbed'")
                .execute(transaction)
                .await?;
        }
        Ok(())
    }
}
