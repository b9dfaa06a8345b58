//! What other releases have stored.

use serde_json::json;
use sqlx::{Connection, SqliteConnection};

use crate::server::{Server, facespan};
use crate::start::refusal;
use crate::{Gallery, column};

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

/// What the fixtures of format 1 hold in `staff`.
async fn check_staff(staff: &Gallery) {
    let shown = staff.train().await;
    let settings =
        ["pipeline", "method", "false_match_rate", "faces"].map(|name| shown[name].clone());
    assert_eq!(json!(settings), json!(["crop", "ktsrc", 0.001, 3]));
    let face = staff
        .api
        .post(&staff.at("/identify"), sample("probe/ada.png"))
        .await
        .expect(200)["faces"][0]
        .take();
    assert_eq!(column(&face["candidates"], "subject"), ["Ada", "김민준"]);
    assert_eq!(
        (&face["subject"], &face["candidates"][0]["metadata"]),
        (&json!("Ada"), &json!({"floor": 3}))
    );
    staff
        .api
        .post(&staff.subject("Ada", "/faces"), sample("enrol/Ada/1.png"))
        .await
        .expect(200);
    staff
        .api
        .post(&staff.subject("Ada", "/faces"), sample("enrol/Ada/3.png"))
        .await
        .expect(201);
}

fn sample(path: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/examples/faces/{path}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[tokio::test]
async fn a_database_of_format_1_opens_whole() {
    let mut server = Server::with(&[("api_key", "the-administrator-s-key")]).await;
    server.terminate().await;
    std::fs::remove_dir_all(server.data_dir()).unwrap();
    std::fs::create_dir(server.data_dir()).unwrap();
    std::fs::write(
        server.data_dir().join("facespan.db"),
        include_bytes!("fixtures/format-1.db"),
    )
    .unwrap();
    server.restart().await;

    check_staff(&server.gallery("staff")).await;
    let door = server
        .api
        .with_key(Some(include_str!("fixtures/format-1.key").trim()));
    let answer = door
        .post(
            "/v1/galleries/embeddings/identify",
            json!({"vector": [1, 2, 3]}),
        )
        .await
        .expect(200);
    assert_eq!(answer["faces"][0]["subject"], "José");
    let answer = server
        .api
        .post("/v1/galleries/papers/identify", sample("enrol/Alan/1.png"))
        .await
        .expect(200);
    assert_eq!(answer["faces"][0]["subject"], "Alan");
    assert_eq!(server.gallery("photos").names().await, ["Grace"]);
}

#[tokio::test]
async fn an_export_of_format_1_is_restored_whole() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.import(include_str!("fixtures/format-1.ndjson")).await;
    check_staff(&staff).await;
}
