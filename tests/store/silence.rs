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

const PATIENCE: Duration = Duration::from_secs(60);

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
async fn recovers(database: &Database, messages: usize) -> usize {
    let relay = Relay::to(&database.url).await;
    // One connection for reads and one for writes, so that losing either shows.
    let store = Store::open(Some(&relay.url), "unused".as_ref(), 2);
    let (store, gallery) = (store.await.unwrap(), messages.to_string());
    while jobs(&store, &gallery).await.is_err() {}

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
    let attempts = (1..=MESSAGES).map(|messages| timeout(PATIENCE, recovers(&database, messages)));
    let rounds = join_all(attempts).await;
    assert!(rounds.iter().all(|it| it.is_ok()), "{rounds:?}");
    assert!(matches!(rounds[MESSAGES - 1], Ok(1..)), "{rounds:?}");
}
