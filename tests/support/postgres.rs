//! An empty database for one test, on the server that FACESPAN_TEST_POSTGRES names.

#![allow(dead_code, reason = "each test binary uses a part")]

use reqwest::Url;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

pub struct Database {
    pub url: String,
    name: String,
}

impl Database {
    pub async fn create() -> Self {
        Self::with("").await
    }

    /// With more clauses for CREATE DATABASE.
    pub async fn with(clauses: &str) -> Self {
        let name = format!("facespan_test_{:016x}", rand::random::<u64>());
        let create = format!("CREATE DATABASE {name} TEMPLATE template0 {clauses}");
        execute(&admin_url(), &create).await;
        let mut url = Url::parse(&admin_url()).unwrap();
        url.set_path(&name);
        Self {
            url: url.into(),
            name,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let sql = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        // The test's own runtime cannot be blocked on from within.
        let drop = move || {
            tokio::runtime::Runtime::new()
                .unwrap()
                .block_on(execute(&admin_url(), &sql))
        };
        let _ = std::thread::spawn(drop).join();
    }
}

fn admin_url() -> String {
    std::env::var("FACESPAN_TEST_POSTGRES").expect("FACESPAN_TEST_POSTGRES")
}

pub async fn connect(url: &str) -> PgConnection {
    PgConnection::connect(url).await.unwrap()
}

pub async fn execute(url: &str, sql: &str) {
    let sql = sqlx::raw_sql(AssertSqlSafe(sql.to_owned()));
    sql.execute(&mut connect(url).await).await.unwrap();
}

/// The answer to a query that gives one BIGINT.
pub async fn number(url: &str, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql)
        .fetch_one(&mut connect(url).await)
        .await
        .unwrap()
}
