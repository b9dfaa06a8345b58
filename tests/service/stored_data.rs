//! What other releases have stored.

use sqlx::{Connection, SqliteConnection};

use crate::server::{Server, facespan};
use crate::start::refusal;

/// Stops the server, and changes its database.
async fn tamper(server: &mut Server, sql: &'static str) {
    server.terminate().await;
    let url = format!("sqlite:{}", server.data_dir().join("facespan.db").display());
    let mut database = SqliteConnection::connect(&url).await.unwrap();
    assert!(
        sqlx::query(sql)
            .execute(&mut database)
            .await
            .unwrap()
            .rows_affected()
            > 0
    );
    database.close().await.unwrap();
}

#[tokio::test]
async fn a_newer_release_s_database_is_refused_untouched() {
    let mut server = Server::start().await;
    server.gallery("staff").enrol_vectors("Ada", 1).await;
    tamper(
        &mut server,
        "UPDATE _sqlx_migrations SET version = version + 1000",
    )
    .await;
    let files = || {
        let entries = walkdir::WalkDir::new(server.data_dir())
            .min_depth(1)
            .sort_by_file_name();
        Vec::from_iter(
            entries
                .into_iter()
                .map(|entry| std::fs::read(entry.unwrap().path()).unwrap()),
        )
    };
    let before = files();
    let said = refusal(facespan().arg("--data-dir").arg(server.data_dir()));
    assert!(said.contains("newer release"), "{said}");
    assert!(files() == before);
}

#[tokio::test]
async fn features_of_another_pipeline_version_are_computed_again() {
    let mut server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_drawn("Ada", 1).await;
    staff.enrol_drawn("Grace", 2).await;
    staff.train().await;
    let (contents, answer) = (staff.contents().await, staff.identify_drawn(1).await);

    tamper(
        &mut server,
        "UPDATE faces SET version = 0, features = x'0000803f' WHERE id % 2 = 0",
    )
    .await;
    server.restart().await;
    let staff = server.gallery("staff");
    staff.train().await;
    assert_eq!(staff.identify_drawn(1).await, answer);
    assert!(staff.contents().await == contents);
}
