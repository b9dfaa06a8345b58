//! PostgreSQL: the one thing that replicas share.

use std::time::Duration;

use anyhow::{Context, ensure};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::Migrator;
use sqlx::postgres::PgListener;
use sqlx::{AnyConnection, ConnectOptions, Connection};
use tokio::sync::Notify;

use super::pool::{Patience, Pool, in_time};
use super::{Backend, Error, Result, Store, refuse_newer};

static MIGRATOR: Migrator = sqlx::migrate!("src/store/migrations/postgres");

/// Those of libpq's URL parameters that sqlx obeys.
const PARAMETERS: [&str; 12] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
];

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

const PATIENCE: Patience = Patience {
    statement: Duration::from_secs(20),
    ping: Duration::from_secs(1),
};

/// - An acknowledged write must be on disk.
/// - A replica that dies in a transaction must release its gallery before others give up waiting.
/// - Every statement is written to follow indexes, whatever the planner believes of a gallery's size.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '15s';
    SET lock_timeout = '20s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off; SET enable_sort = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off;
    SET jit = off";

pub(super) async fn open(url: &str, connections: u32) -> anyhow::Result<Store> {
    let options: AnyConnectOptions = url.parse().context(
        "database_url is not a valid URL; percent-encode any punctuation in its password",
    )?;
    // sqlx would log a misspelt parameter with its value, and connect without it.
    let mut parameters = options.database_url.query_pairs();
    ensure!(
        parameters.all(|(name, _)| PARAMETERS.contains(&&*name)),
        "database_url has an unknown parameter; it takes {}",
        PARAMETERS.join(", ")
    );
    let options = options.disable_statement_logging();
    migrate(&options).await?;

    // Reads have their own connections, so that writers who wait for one gallery's lock
    // cannot keep the server from following the log.
    Ok(Store {
        readers: pool(&options, connections.div_ceil(2)),
        writers: pool(&options, connections / 2),
        backend: Backend::Postgres { url: url.into() },
    })
}

/// On a connection of its own: a pool would report most faults as a timeout.
async fn migrate(options: &AnyConnectOptions) -> anyhow::Result<()> {
    let mut connection = in_time(CONNECT_TIMEOUT, options.connect())
        .await
        .flatten()
        .context("cannot connect to PostgreSQL")?;
    let encoding: String = sqlx::query_scalar("SHOW server_encoding")
        .fetch_one(&mut connection)
        .await?;
    ensure!(
        encoding == "UTF8",
        "the database's encoding is {encoding}, which cannot hold every name; create it with ENCODING 'UTF8'"
    );
    refuse_newer(&mut connection, &MIGRATOR).await?;
    // The migrator holds an advisory lock, so simultaneous first starts migrate once.
    MIGRATOR.run(&mut connection).await?;
    Ok(connection.close().await?)
}

fn pool(options: &AnyConnectOptions, connections: u32) -> Pool {
    let connections = AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(CONNECT_TIMEOUT)
        // That test would spend the whole timeout on one silent connection.
        .test_before_acquire(false)
        .before_acquire(|connection, _| {
            Box::pin(async {
                in_time(PATIENCE.ping, connection.ping()).await??;
                Ok(true)
            })
        })
        .after_connect(|connection, _| {
            Box::pin(async { sqlx::raw_sql(SESSION).execute(connection).await.map(drop) })
        })
        .connect_lazy_with(options.clone());
    Pool {
        connections,
        patience: PATIENCE,
    }
}

pub(super) fn means_full(code: &str) -> bool {
    code == "53100"
}

/// Connection faults, shutdowns, too many connections, a primary that became a standby, and
/// the session's two timeouts.
pub(super) fn means_unreachable(code: &str) -> bool {
    code.starts_with("08")
        || code.starts_with("57P")
        || matches!(code, "53300" | "25006" | "25P03" | "55P03")
}

impl Store {
    /// Abandons `work` if a database across a network keeps it waiting for longer than `limit`.
    pub async fn within<T, E: From<Error>>(
        &self,
        limit: Duration,
        work: impl Future<Output = std::result::Result<T, E>>,
    ) -> std::result::Result<T, E> {
        match self.is_shared() {
            true => in_time(limit, work).await.map_err(Error::from)?,
            false => work.await,
        }
    }

    /// Tells the other replicas, once `transaction` commits, that polling is worth their while.
    pub(super) async fn announce(&self, transaction: &mut AnyConnection) -> Result<()> {
        if !self.is_sqlite() {
            sqlx::query("NOTIFY facespan").execute(transaction).await?;
        }
        Ok(())
    }

    /// Passes announcements on to `wake`, for ever. They only shorten a wait, so some may be lost.
    pub async fn relay_announcements(&self, wake: &Notify) {
        let Backend::Postgres { url } = &self.backend else {
            return;
        };
        loop {
            if let Ok(mut listener) = PgListener::connect(url).await
                && listener.listen("facespan").await.is_ok()
            {
                while listener.recv().await.is_ok() {
                    wake.notify_one();
                }
            }
            tokio::time::sleep(CONNECT_TIMEOUT).await;
        }
    }
}
