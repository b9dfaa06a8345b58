//! Whatever moves a subject's faces, it expires with the oldest of them.

use crate::fixture::Fixture;

on_both!(
    expiry_takes_old_faces_and_emptied_subjects,
    age_follows_every_change
);

async fn expiring(store: &Fixture, cutoff: i64) -> Vec<i64> {
    store
        .expiring_subjects(store.row("g").await.id, cutoff)
        .await
        .unwrap()
}

async fn expiry_takes_old_faces_and_emptied_subjects(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[10, 30]).await;
    let alan = store.enrol("g", "Alan", &[19]).await;
    store.enrol("g", "Grace", &[20]).await;
    store.enrol("g", "Faceless", &[]).await;
    store.enrol("other", "Ada", &[1]).await;
    assert_eq!(expiring(store, 20).await, [ada, alan]);

    let mut write = store.begin("g").await;
    write.expire(&[ada, alan], 20).await.unwrap();
    write.commit().await.unwrap();
    assert_eq!(store.contents("g").await, "Ada 30, Faceless, Grace 20");
    assert!(expiring(store, 20).await.is_empty());
    assert_eq!(expiring(store, i64::MAX).await.len(), 3);
}

async fn age_follows_every_change(store: &Fixture) {
    let oldest_is = async |time: i64| {
        assert!(expiring(store, time).await.is_empty());
        assert_eq!(expiring(store, time + 1).await.len(), 1);
    };
    let staged = store.staged(&[("Ada", &[50, 60])]).await;
    let mut write = store.begin("g").await;
    write.replace_with(staged).await.unwrap();
    write.commit().await.unwrap();
    oldest_is(50).await;

    let mut write = store.begin("g").await;
    let ada = write.subject("Ada").await.unwrap().unwrap().id;
    let first = write.faces(ada).await.unwrap().remove(0);
    write.mark_sent(first, 70).await.unwrap();
    assert_eq!(write.commit().await.unwrap().revision, 1);
    oldest_is(60).await;

    let staged = store.staged(&[("Ada", &[40])]).await;
    let mut write = store.begin("g").await;
    write.merge_from(staged).await.unwrap();
    write.commit().await.unwrap();
    oldest_is(40).await;

    let lovelace = store.enrol("g", "Lovelace", &[30]).await;
    let mut write = store.begin("g").await;
    write.merge_subjects(lovelace, ada).await.unwrap();
    write.commit().await.unwrap();
    oldest_is(30).await;
}
