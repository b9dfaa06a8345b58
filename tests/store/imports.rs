//! Staging, and publishing in one step.

use crate::fixture::{Fixture, add, face};

on_both!(
    a_replacement_takes_the_name_and_the_revision,
    a_merge_joins_namesakes,
    only_abandoned_imports_are_swept,
);

async fn a_replacement_takes_the_name_and_the_revision(store: &Fixture) {
    store.enrol("g", "Ada", &[1]).await;
    let staged = store.staged(&[("Alan", &[2, 3, 3])]).await;
    assert_eq!(store.galleries().await.unwrap().len(), 1);
    assert_eq!(store.contents("g").await, "Ada 1");

    let mut write = store.begin("g").await;
    write.replace_with(staged).await.unwrap();
    let row = write.commit().await.unwrap();
    assert_eq!((row.id, row.revision), (staged, 2));
    store.sweep_all().await;
    assert_eq!(store.contents("g").await, "Alan 2 3");
    assert_eq!(store.rows_in("faces").await, 2);
}

async fn a_merge_joins_namesakes(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1, 2]).await;
    store.enrol("g", "Grace", &[5, 6, 7, 8]).await;
    let staged = store.staged(&[("Ada", &[3]), ("Alan", &[4])]).await;
    let mut write = store.stage(staged).await.unwrap();
    let namesake = add(&mut write, "Ada", &[]).await;
    let mut again = face(namesake, 2);
    again.content.sent_at = 99;
    write.add_face(again).await.unwrap();
    write
        .set_metadata(namesake, Some("1".into()))
        .await
        .unwrap();
    write.commit_unseen().await.unwrap();

    let mut write = store.begin("g").await;
    assert_eq!(write.merge_from(staged).await.unwrap(), 3);
    let gallery = write.commit().await.unwrap().id;
    store.sweep_all().await;

    assert_eq!(
        store.contents("g").await,
        "Ada 1 2 3, Alan 4, Grace 5 6 7 8"
    );
    assert_eq!(store.rows_in("faces").await, 8);
    let alan = store.subject(gallery, "Alan").await.unwrap().unwrap().id;
    assert_eq!(store.changed("g", 2).await, [ada, alan]);
    assert_eq!(
        store.subjects(&[ada]).await.unwrap()[0].metadata.as_deref(),
        Some("1")
    );
    assert_eq!(store.faces(&[ada]).await.unwrap()[1].sent_at, 99);
}

async fn only_abandoned_imports_are_swept(store: &Fixture) {
    let dead = store.staged(&[("Ada", &[1])]).await;
    let age = sqlx::query("UPDATE galleries SET staged_at = staged_at - 3600");
    age.execute(&mut store.connect().await).await.unwrap();
    let abandoned = store.staged(&[("Alan", &[2])]).await;
    let running = store.staged(&[("Grace", &[3])]).await;
    store.abandon_staging(abandoned).await.unwrap();

    // One step takes an import's faces, and what is left of it must not be published.
    assert!(store.sweep().await.unwrap());
    assert!(
        store
            .begin("g")
            .await
            .replace_with(abandoned)
            .await
            .is_err()
    );
    store.sweep_all().await;
    assert!(store.stage(dead).await.is_err());
    assert!(store.stage(running).await.is_ok());
    assert_eq!(store.rows_in("faces").await, 1);
}
