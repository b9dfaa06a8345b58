//! The store's contract. Each case runs on SQLite and on PostgreSQL.

/// Makes two tests of each `async fn(&Fixture)` that it names.
macro_rules! on_both {
    ($($case:ident),+ $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $case() {
                super::$case(&crate::fixture::Fixture::sqlite().await).await;
            }
        )+}
        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs FACESPAN_TEST_POSTGRES"]
            async fn $case() {
                super::$case(&crate::fixture::Fixture::postgres().await).await;
            }
        )+}
    };
}

mod fixture;
mod imports;
#[path = "../support/postgres.rs"]
mod postgres;
mod races;
#[path = "../support/relay.rs"]
mod relay;
mod retention;
mod rows;
mod server_side;
mod silence;
mod writes;
