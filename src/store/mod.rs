//! Galleries, subjects, faces and keys in SQL. The database is the only truth.
//!
//! The same statements run on SQLite and PostgreSQL; `sqlite` and `postgres` hold what differs.
//! Settings, boxes and metadata are opaque JSON text here.

mod faces;
mod galleries;
mod keys;
mod pool;
mod postgres;
mod retention;
mod sqlite;
mod staging;
mod subjects;
mod sweep;
mod write;

use std::fs::File;
use std::path::Path;

use anyhow::bail;
use sqlx::any::AnyArguments;
use sqlx::migrate::Migrator;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe};

pub use faces::{FaceContent, FaceFeatures, FaceRow, NewFace};
pub use galleries::{GalleryRow, LOG_LENGTH, NewGallery};
pub use keys::KeyRow;
use pool::Pool;
pub use subjects::{NewSubject, SubjectRow};
pub use write::Write;

pub type Result<T> = std::result::Result<T, Error>;

pub struct Store {
    readers: Pool,
    writers: Pool,
    backend: Backend,
}

enum Backend {
    Sqlite { _lock: File },
    Postgres { url: String },
}

impl Store {
    /// Opens the database at `url`, or else the one in `data_dir`, and migrates it.
    pub async fn open(
        url: Option<&str>,
        data_dir: &Path,
        connections: u32,
    ) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        match url {
            None => sqlite::open(&data_dir.join("facespan.db")).await,
            Some(url) => match url.split_once(':') {
                Some(("postgres" | "postgresql", _)) => postgres::open(url, connections).await,
                Some(("sqlite", _)) => sqlite::open_url(url).await,
                _ => bail!("database_url must start with postgres:// or sqlite://"),
            },
        }
    }

    pub async fn close(&self) {
        self.readers.connections.close().await;
        self.writers.connections.close().await;
    }

    /// Whether other servers may write to it too.
    pub fn is_shared(&self) -> bool {
        !self.is_sqlite()
    }

    fn is_sqlite(&self) -> bool {
        matches!(self.backend, Backend::Sqlite { .. })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the disk is full")]
    Full,
    #[error(transparent)]
    Unreachable(sqlx::Error),
    #[error(transparent)]
    Other(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Tls};
        let code = error.as_database_error().and_then(|error| error.code());
        let code = code.unwrap_or_default().into_owned();
        if sqlite::means_full(&code) || postgres::means_full(&code) {
            Self::Full
        } else if matches!(error, Io(_) | Tls(_) | PoolTimedOut | PoolClosed)
            || postgres::means_unreachable(&code)
        {
            Self::Unreachable(error)
        } else {
            Self::Other(error)
        }
    }
}

/// Fails if a later release has migrated this database.
async fn refuse_newer(connection: &mut AnyConnection, ours: &Migrator) -> anyhow::Result<()> {
    // A new database has no such table, and any other fault recurs when migrating.
    let found: i64 = sqlx::query_scalar("SELECT MAX(version) FROM _sqlx_migrations")
        .fetch_one(connection)
        .await
        .unwrap_or(0);
    if found > 0 && !ours.version_exists(found) {
        bail!(
            "the database has format version {found}, from a newer release of facespan; \
             it was left untouched: run that release or a later one"
        );
    }
    Ok(())
}

/// A statement about a list of ids, written where `sql` says `{ids}`.
/// Each list makes another statement, so none is kept prepared.
fn with_ids(sql: &str, ids: &[i64]) -> Query<'static, Any, AnyArguments> {
    let ids: Vec<String> = ids.iter().map(i64::to_string).collect();
    let list = if ids.is_empty() {
        "NULL".into()
    } else {
        ids.join(",")
    };
    sqlx::query(AssertSqlSafe(sql.replace("{ids}", &list))).persistent(false)
}

/// Rows in one INSERT. SQLite's cost per parameter grows with their number.
const ROWS_PER_INSERT: usize = 50;

/// `($1, $2), ($3, $4)` for two rows of two columns.
fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        let cells: Vec<_> = (1..=columns)
            .map(|c| format!("${}", row * columns + c))
            .collect();
        format!("({})", cells.join(", "))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(", ")
}

fn decode_rows<T>(rows: &[sqlx::any::AnyRow]) -> Result<Vec<T>>
where
    T: for<'r> sqlx::FromRow<'r, sqlx::any::AnyRow>,
{
    Ok(rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
}

/// The time as the database holds it.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
