//! What one replica is told, the others show.

use serde_json::json;
use tokio::time::sleep;

use crate::people::*;
use crate::postgres::{Database, execute, number};
use crate::server::{Server, eventually};

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn simultaneous_first_starts_migrate_once() {
    let database = Database::create().await;
    let servers: [_; 5] = replicas(&database.url).await;
    let runs = "SELECT COUNT(*) FROM _sqlx_migrations WHERE version = 1 AND success";
    assert_eq!(number(&database.url, runs).await, 1);
    for (person, server) in (1..).zip(&servers) {
        assert_eq!(enrol(&server.api, person).await, person as i64);
        assert!(!server.data_dir().exists());
    }
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn changes_reach_every_replica_in_time() {
    let database = Database::create().await;
    let [a, b, c] = replicas(&database.url).await;
    enrol(&a.api, 1).await;
    enrol(&a.api, 2).await;
    let key = a
        .api
        .post("/v1/keys", json!({"role": "identify"}))
        .await
        .expect(201);
    let holders = [&b, &c].map(|server| server.api.with_key(key["key"].as_str()));
    sleep(PROMISE).await;
    for holder in &holders {
        assert!(knows(holder, 1, "").await);
    }

    a.api.delete(&subject(1)).await.expect(204);
    a.api
        .delete(&format!("/v1/keys/{}", key["id"].as_str().unwrap()))
        .await
        .expect(204);
    sleep(PROMISE).await;
    for (server, holder) in [&b, &c].into_iter().zip(&holders) {
        assert!(!knows(&server.api, 1, "").await);
        assert!(knows(&server.api, 2, "").await);
        identify(holder, 2, "").await.refused(401, "unauthorized");
    }

    b.api.delete(GALLERY).await.expect(204);
    sleep(PROMISE).await;
    identify(&a.api, 2, "")
        .await
        .refused(404, "gallery_not_found");
}

/// A change that is logged and not announced, as if its announcement were lost.
#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn polling_alone_keeps_the_promise() {
    let database = Database::create().await;
    let server = replica(&database.url).await;
    enrol(&server.api, 1).await;
    sleep(PROMISE / 4).await;
    let erase = "INSERT INTO changes SELECT gallery_id, 2, id FROM subjects;
                 DELETE FROM faces; DELETE FROM subjects;
                 UPDATE galleries SET revision = 2, erased_revision = 2, subjects = 0, faces = 0";
    execute(&database.url, erase).await;
    sleep(PROMISE).await;
    assert!(!knows(&server.api, 1, "").await);
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn min_revision_reads_a_write_from_any_replica() {
    let database = Database::create().await;
    let [a, b] = replicas(&database.url).await;
    for person in 0..40 {
        // A gallery that is made anew counts from 1 again, and the old one must not answer for it.
        if person % 4 == 3 {
            a.api.delete(GALLERY).await.expect(204);
        }
        let revision = enrol(&a.api, person).await;
        assert!(
            knows(&b.api, person, &format!("min_revision={revision}")).await,
            "{person}"
        );
    }
    identify(&b.api, 0, "min_revision=99")
        .await
        .refused(409, "revision_ahead");
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn a_replica_follows_a_database_that_goes_back_in_time() {
    let database = Database::create().await;
    let server = replica(&database.url).await;
    enrol(&server.api, 1).await;
    let copy = "CREATE TABLE backup AS SELECT * FROM galleries";
    execute(&database.url, copy).await;
    enrol(&server.api, 2).await;
    sleep(PROMISE).await;

    let restore = "DELETE FROM faces WHERE id = 2; DELETE FROM subjects WHERE id = 2;
                   DELETE FROM changes WHERE revision = 2;
                   UPDATE galleries SET (revision, subjects, faces) = (SELECT revision, subjects, faces FROM backup)";
    execute(&database.url, restore).await;
    eventually("it forgets", async || {
        (!knows(&server.api, 2, "").await).then_some(())
    })
    .await;
    assert_eq!(enrol(&server.api, 3).await, 2);
    assert!(knows(&server.api, 3, "").await && knows(&server.api, 1, "").await);
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn a_gallery_moves_from_sqlite_to_postgres() {
    let (database, old) = (Database::create().await, Server::start().await);
    let [a, b] = replicas(&database.url).await;
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/faces");
    let sample = |path: &str| std::fs::read(format!("{samples}/{path}.png")).unwrap();
    let settings = json!({"pipeline": "crop", "method": "lrc", "retention_days": 30});
    old.api.put(GALLERY, settings).await.expect(201);
    for name in ["Ada", "Alan", "Grace"] {
        let subject = format!("{GALLERY}/subjects/{name}");
        for number in 1..=3 {
            let image = sample(&format!("enrol/{name}/{number}"));
            old.api
                .post(&format!("{subject}/faces"), image)
                .await
                .expect(201);
        }
        old.api
            .patch(&subject, json!({"metadata": {"badge": "é\u{0}"}}))
            .await
            .expect(200);
    }

    let export = async |server: &Server| server.api.get(&format!("{GALLERY}/export")).await.text();
    let before = export(&old).await;
    let imported = a
        .api
        .post(&format!("{GALLERY}/import"), &*before)
        .await
        .expect(200);
    assert_eq!(imported["faces"], 9);

    // The first line has the time and the revision, and the last a checksum of all.
    let entries = |text: &str| Vec::from_iter(text.lines().skip(1).take(12).map(String::from));
    assert!(entries(&export(&b).await) == entries(&before));
    assert_eq!(b.api.get(GALLERY).await.expect(200)["retention_days"], 30.0);
    let mut found = Vec::new();
    for server in [&old, &b] {
        server
            .api
            .post(&format!("{GALLERY}/train"), "")
            .await
            .expect(200);
        let answer = server
            .api
            .post(&format!("{GALLERY}/identify"), sample("probe/ada"))
            .await;
        let face = answer.expect(200)["faces"][0].take();
        found.push((face["subject"].clone(), face["score"].clone()));
    }
    assert_eq!(found[0].0, "Ada");
    assert_eq!(found[0], found[1]);
}
