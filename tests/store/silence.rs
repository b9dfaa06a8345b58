//! A network that falls silent costs no connection for good, at whichever message it does so.

use std::time::Duration;

use facespan::store::{Result, Store};
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::fixture::new_gallery;
use crate::postgres::Database;
use crate::relay::Relay;

/// More than one round of jobs sends.
const MESSAGES: usize = 30;

const PATIENCE: Duration = Duration::from_secs(90);

/// A read, a write that is abandoned, and one that commits. A write's caller sets its limit.
async fn jobs(store: &Store, gallery: &str) -> Result<()> {
    store.gallery(gallery).await?;
    let writes = async {
        store.write("missing").await?;
        let write = store.write_or_create(gallery, &new_gallery()).await?;
        write.commit().await.map(drop)
    };
    store.within(Duration::from_secs(10), writes).await
}

/// Returns how many rounds of jobs came before the silence.
async fn recovers(store: Store, relay: Relay, messages: usize) -> usize {
    let gallery = messages.to_string();
    relay.cut_after(messages);
    let mut rounds = 0;
    while jobs(&store, &gallery).await.is_ok() {
        rounds += 1;
    }
    relay.mend();
    while jobs(&store, &gallery).await.is_err() {}
    rounds
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn the_store_recovers_wherever_the_silence_falls() {
    let database = Database::create().await;
    let mut attempts = Vec::new();
    for messages in 1..=MESSAGES {
        let relay = Relay::to(&database.url).await;
        // One connection for reads and one for writes, so that losing either shows.
        let store = Store::open(Some(&relay.url), "unused".as_ref(), 2);
        let store = store.await.unwrap();
        // The first round also connects, and prepares its statements.
        jobs(&store, &messages.to_string()).await.unwrap();
        attempts.push(recovers(store, relay, messages));
    }
    let rounds = join_all(attempts.into_iter().map(|it| timeout(PATIENCE, it))).await;
    assert!(rounds.iter().all(|it| it.is_ok()), "{rounds:?}");
    assert!(rounds.iter().any(|it| matches!(it, Ok(1..))), "{rounds:?}");
}
