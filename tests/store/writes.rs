//! Revisions and the log.

use facespan::store::LOG_LENGTH;
use sqlx::AssertSqlSafe;

use crate::fixture::{Fixture, add, add_crowd};

on_both!(
    each_write_logs_what_it_touched,
    a_dropped_write_leaves_nothing,
    a_write_that_changes_nothing_keeps_the_revision,
    ids_are_never_reused,
    the_log_keeps_its_length,
    a_merge_keeps_one_copy_of_each_face,
    an_erased_gallery_is_hidden_and_then_swept,
);

async fn each_write_logs_what_it_touched(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1, 2]).await;
    let alan = store.enrol("g", "Alan", &[3]).await;
    store.enrol("other", "Ada", &[1]).await;
    let second = store.row("g").await;
    assert_eq!((second.revision, second.erased_revision), (2, 0));
    assert_eq!(store.changed("g", 0).await, [ada, alan]);
    assert_eq!(store.changed("g", 1).await, [alan]);

    let mut write = store.begin("g").await;
    let faces = write.faces(ada).await.unwrap();
    write.erase_faces(&faces[..1]).await.unwrap();
    assert_eq!(write.commit().await.unwrap().erased_revision, 3);
    assert_eq!(store.changed("g", 2).await, [ada]);
    assert_eq!(store.changed_subjects(&second, 1).await.unwrap(), [alan]);

    let mut write = store.begin("g").await;
    write.rename_subject(alan, "Turing").await.unwrap();
    let crowd = add_crowd(&mut write, 120).await;
    write.commit().await.unwrap();
    assert_eq!(store.changed("g", 3).await, [&[alan][..], &crowd].concat());

    let mut write = store.begin("g").await;
    write.erase_subjects(&crowd).await.unwrap();
    write.commit().await.unwrap();
    assert_eq!(store.changed("g", 4).await, crowd);
    assert_eq!(store.contents("g").await, "Ada 2, Turing 3");
    assert_eq!(store.contents("other").await, "Ada 1");
}

async fn a_dropped_write_leaves_nothing(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1]).await;
    for gallery in ["g", "new"] {
        let mut write = store.begin(gallery).await;
        add(&mut write, "Alan", &[2]).await;
        write.erase_subjects(&[ada]).await.unwrap();
        assert_eq!(store.contents("g").await, "Ada 1");
    }
    assert!(store.write("new").await.unwrap().is_none());
    assert_eq!(store.contents("g").await, "Ada 1");
    assert_eq!(store.row("g").await.revision, 1);
}

async fn a_write_that_changes_nothing_keeps_the_revision(store: &Fixture) {
    for (settings, creates, revision) in [("{}", true, 1), ("{}", false, 1), ("[]", false, 2)] {
        let mut write = store.begin("g").await;
        assert_eq!(write.creates(), creates);
        write.set_settings(settings.into());
        write.commit().await.unwrap();
        let row = store.row("g").await;
        assert_eq!((&*row.settings, row.revision), (settings, revision));
    }
}

async fn ids_are_never_reused(store: &Fixture) {
    let mut last = [0; 3];
    for _ in 0..2 {
        let subject = store.enrol("g", "Ada", &[1]).await;
        let face = store.faces(&[subject]).await.unwrap()[0].id;
        let ids = [store.row("g").await.id, subject, face];
        assert!(ids.iter().zip(last).all(|(&id, last)| id > last));
        last = ids;
        let mut write = store.begin("g").await;
        write.erase_gallery();
        write.commit().await.unwrap();
        store.sweep_all().await;
    }
}

async fn the_log_keeps_its_length(store: &Fixture) {
    store.enrol("g", "Ada", &[1]).await;
    let alan = store.enrol("g", "Alan", &[2]).await;
    let skip = AssertSqlSafe(format!("UPDATE galleries SET revision = {LOG_LENGTH}"));
    sqlx::query(skip)
        .execute(&mut store.connect().await)
        .await
        .unwrap();
    let grace = store.enrol("g", "Grace", &[3]).await;
    assert_eq!(store.changed("g", 0).await, [alan, grace]);
}

async fn a_merge_keeps_one_copy_of_each_face(store: &Fixture) {
    let ada = store.enrol("g", "Ada", &[1, 2]).await;
    let lovelace = store.enrol("g", "Lovelace", &[2, 3]).await;
    let mut write = store.begin("g").await;
    write.merge_subjects(lovelace, ada).await.unwrap();
    write.commit().await.unwrap();
    assert_eq!(store.contents("g").await, "Ada 1 2 3");
    assert_eq!(store.changed("g", 2).await, [ada, lovelace]);
}

async fn an_erased_gallery_is_hidden_and_then_swept(store: &Fixture) {
    store.enrol("kept", "Ada", &[1]).await;
    let mut write = store.begin("g").await;
    // More subjects, and more faces of one, than a step of the sweep takes.
    add(&mut write, "Many", &Vec::from_iter(0..2600)).await;
    add_crowd(&mut write, 600).await;
    let id = write.commit().await.unwrap().id;

    let mut write = store.begin("g").await;
    write.erase_gallery();
    write.commit().await.unwrap();
    assert!(store.gallery_by_id(id).await.unwrap().is_none());
    assert_eq!(store.galleries().await.unwrap().len(), 1);

    store.enrol("g", "Alan", &[2]).await;
    store.sweep_all().await;
    for table in ["galleries", "subjects", "faces", "changes"] {
        assert_eq!(store.rows_in(table).await, 2, "{table}");
    }
    assert_eq!(store.contents("g").await, "Alan 2");
    assert_eq!(store.needs_scrub().await.unwrap(), !store.is_shared());
}
