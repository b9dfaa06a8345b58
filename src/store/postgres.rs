//! PostgreSQL: the one thing that replicas share.

use std::time::Duration;

use anyhow::Context;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::Migrator;
use sqlx::postgres::PgListener;
use sqlx::{AnyConnection, ConnectOptions};
use tokio::sync::Notify;

use super::{Backend, Result, Store, refuse_newer};

static MIGRATOR: Migrator = sqlx::migrate!("src/store/migrations/postgres");

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// An acknowledged write must be on disk, and a replica that dies in the middle of a
/// transaction must not keep its gallery locked.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '15s';
    SET default_transaction_isolation = 'read committed';
    SET client_min_messages = 'warning';
    SET jit = off";

pub(super) async fn open(url: &str, connections: u32) -> anyhow::Result<Store> {
    let options: AnyConnectOptions = url.parse().context("database_url is not a valid URL")?;
    let options = options.disable_statement_logging();
    // Reads have their own connections, so that writers who wait for one gallery's lock
    // cannot keep the server from following the log.
    let pool = |connections| {
        AnyPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(CONNECT_TIMEOUT)
            .after_connect(|connection, _| {
                Box::pin(async { sqlx::raw_sql(SESSION).execute(connection).await.map(drop) })
            })
            .connect_lazy_with(options.clone())
    };
    let (readers, writers) = (pool(connections.div_ceil(2)), pool(connections / 2));

    let mut connection = writers
        .acquire()
        .await
        .context("cannot connect to PostgreSQL")?;
    refuse_newer(&mut connection, &MIGRATOR).await?;
    // The migrator holds an advisory lock, so simultaneous first starts migrate once.
    MIGRATOR.run(&mut *connection).await?;

    Ok(Store {
        readers,
        writers,
        backend: Backend::Postgres { url: url.into() },
    })
}

pub(super) fn means_full(code: &str) -> bool {
    code == "53100"
}

/// Connection faults, shutdowns, too many connections, and a primary that became a standby.
pub(super) fn means_unreachable(code: &str) -> bool {
    code.starts_with("08") || code.starts_with("57P") || matches!(code, "53300" | "25006" | "25P03")
}

impl Store {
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
