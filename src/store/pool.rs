//! Lends connections, and gets every one back even if the network falls silent.
//!
//! sqlx's own pool waits without limit, both for a statement and when it takes a connection back.
//! Silent connections would come to fill it, and the server would never reach its database again.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Execute, Executor, FromRow};

use super::{Result, decode_rows};

pub(super) struct Pool {
    pub connections: AnyPool,
    pub patience: Patience,
}

/// How long a connection may keep silent before it is replaced.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// For a statement outside a transaction. Whoever begins a transaction limits it as a whole.
    pub statement: Duration,
    pub ping: Duration,
}

impl Pool {
    pub async fn all<'q, T>(&self, query: impl Execute<'q, Any> + 'q) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, AnyRow>,
    {
        let mut lease = self.lend().await?;
        decode_rows(&in_time(self.patience.statement, lease.fetch_all(query)).await??)
    }

    /// For a statement that gives at most one row.
    pub async fn one<'q, T>(&self, query: impl Execute<'q, Any> + 'q) -> Result<Option<T>>
    where
        T: for<'r> FromRow<'r, AnyRow>,
    {
        Ok(self.all(query).await?.pop())
    }

    /// For a statement that gives one column.
    pub async fn values<'q, T>(&self, query: impl Execute<'q, Any> + 'q) -> Result<Vec<T>>
    where
        (T,): for<'r> FromRow<'r, AnyRow>,
    {
        let rows: Vec<(T,)> = self.all(query).await?;
        Ok(rows.into_iter().map(|(value,)| value).collect())
    }

    pub async fn begin(&self) -> Result<Lease> {
        let mut lease = self.lend().await?;
        lease.uncommitted = true;
        lease.execute("BEGIN").await?;
        Ok(lease)
    }

    pub async fn lend(&self) -> Result<Lease> {
        let mut connection = self.connections.acquire().await?;
        // Unless the lease returns it in time.
        connection.close_on_drop();
        Ok(Lease {
            connection: Some(connection),
            uncommitted: false,
            patience: self.patience,
        })
    }
}

/// A connection on loan. Dropping it rolls back whatever was not committed.
pub(super) struct Lease {
    connection: Option<PoolConnection<Any>>,
    uncommitted: bool,
    patience: Patience,
}

impl Lease {
    pub async fn commit(mut self) -> Result<()> {
        self.execute("COMMIT").await?;
        self.uncommitted = false;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            let giving_back = give_back(connection, self.uncommitted);
            tokio::spawn(in_time(self.patience.ping, giving_back));
        }
    }
}

async fn give_back(mut connection: PoolConnection<Any>, uncommitted: bool) -> sqlx::Result<()> {
    if uncommitted {
        // An abandoned statement may yet fail, which would keep the rollback from being sent.
        connection.ping().await?;
        // After some errors SQLite has rolled back already, and says so with another.
        let _ = connection.execute("ROLLBACK").await;
    }
    connection.return_to_pool().await;
    Ok(())
}

impl Deref for Lease {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        self.connection.as_ref().expect("held until dropped")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        self.connection.as_mut().expect("held until dropped")
    }
}

/// A connection that the network has dropped does not fail; it only stays silent.
pub(super) async fn in_time<T>(limit: Duration, work: impl Future<Output = T>) -> sqlx::Result<T> {
    let outcome = tokio::time::timeout(limit, work).await;
    outcome.map_err(|late| sqlx::Error::Io(late.into()))
}
