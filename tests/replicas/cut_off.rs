//! A replica whose database falls silent.

use serde_json::json;
use sqlx::Executor;
use tokio::time::sleep;

use crate::people::*;
use crate::postgres::{Database, connect, number};
use crate::relay::Relay;
use crate::server::{Server, eventually};
use crate::vectors::bulk_load;

/// With one connection for reads and one for writes, losing either for good would show.
async fn behind(relay: &Relay) -> Server {
    Server::with(&[
        ("database_url", &relay.url),
        ("api_key", KEY),
        ("max_staleness", "3s"),
        ("database_connections", "2"),
    ])
    .await
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn it_stops_identifying_and_recovers_by_itself() {
    let database = Database::create().await;
    let relay = Relay::to(&database.url).await;
    let (healthy, cut_off) = tokio::join!(replica(&database.url), behind(&relay));
    enrol(&cut_off.api, 1).await;
    enrol(&cut_off.api, 2).await;
    let key = cut_off
        .api
        .post("/v1/keys", json!({"role": "identify"}))
        .await
        .expect(201);
    let holder = cut_off.api.with_key(key["key"].as_str());

    relay.cut();
    assert!(knows(&holder, 1, "").await, "a short outage goes unnoticed");
    healthy.api.delete(&subject(1)).await.expect(204);
    // Enough that catching up takes a while.
    let crowd = bulk_load(10..2000, 1);
    healthy
        .api
        .post(&format!("{GALLERY}/import?mode=merge"), &*crowd)
        .await
        .expect(200);

    sleep(2 * PROMISE).await;
    cut_off.api.get("/healthz").await.expect(200);
    cut_off
        .api
        .get("/readyz")
        .await
        .refused(503, "database_unavailable");
    identify(&cut_off.api, 1, "")
        .await
        .refused(503, "database_unavailable");
    holder
        .post("/v1/detect", "")
        .await
        .refused(503, "database_unavailable");
    cut_off
        .api
        .post(&faces_of(3), face(3))
        .await
        .refused(503, "database_unavailable");

    relay.mend();
    // Without a pause, to meet the moment between reaching the database and catching up with it.
    let first_answer = async {
        loop {
            let reply = identify(&cut_off.api, 1, "").await;
            if reply.status != 503 {
                break reply.expect(200);
            }
        }
    };
    let answer = tokio::time::timeout(30 * PROMISE, first_answer)
        .await
        .unwrap();
    assert_ne!(answer["faces"][0]["subject"], "1");
    until_ready(&cut_off.api).await;
    enrol(&cut_off.api, 3).await;
    assert!(knows(&holder, 2, "").await);
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn a_write_that_is_cut_off_midway_blocks_nobody_for_good() {
    let database = Database::create().await;
    let relay = Relay::to(&database.url).await;
    let (healthy, cut_off) = tokio::join!(replica(&database.url), behind(&relay));
    enrol(&healthy.api, 1).await;

    let mut obstacle = connect(&database.url).await;
    obstacle
        .execute("BEGIN; LOCK TABLE changes IN SHARE MODE")
        .await
        .unwrap();
    let cut_while_it_holds_the_gallery = async {
        let waiting = "SELECT COUNT(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        let waits = async || (number(&database.url, waiting).await > 0).then_some(());
        eventually("the write waits", waits).await;
        relay.cut();
        obstacle.execute("COMMIT").await.unwrap();
        assert_eq!(enrol(&healthy.api, 3).await, 2);
        relay.mend();
    };
    let path = faces_of(2);
    let (reply, ()) = tokio::join!(
        cut_off.api.post(&path, face(2)),
        cut_while_it_holds_the_gallery
    );
    reply.refused(503, "database_unavailable");
    assert_eq!(enrol(&cut_off.api, 2).await, 3);
}
