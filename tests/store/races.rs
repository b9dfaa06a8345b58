//! Writers on several connections at once.

use std::collections::BTreeSet;

use futures_util::future::join_all;

use crate::fixture::{Fixture, add, add_crowd};

on_both!(
    simultaneous_writes_create_once_and_take_turns,
    a_write_finds_a_gallery_that_is_being_replaced,
    a_reader_of_the_log_misses_nothing,
    simultaneous_sweeps_finish,
);

async fn simultaneous_writes_create_once_and_take_turns(store: &Fixture) {
    let writes = (0..5).map(async |number| {
        let mut write = store.begin("g").await;
        add(&mut write, "Ada", &[number]).await;
        write.commit().await.unwrap().revision
    });
    assert_eq!(
        BTreeSet::from_iter(join_all(writes).await),
        BTreeSet::from_iter(1..=5)
    );
    assert_eq!(store.contents("g").await, "Ada 0 1 2 3 4");
}

async fn a_write_finds_a_gallery_that_is_being_replaced(store: &Fixture) {
    store.enrol("g", "Ada", &[1]).await;
    let replace = async |_| {
        for _ in 0..10 {
            let staged = store.staged(&[]).await;
            let mut write = store.write("g").await.unwrap().unwrap();
            write.replace_with(staged).await.unwrap();
            write.commit().await.unwrap();
        }
    };
    join_all((0..4).map(replace)).await;
    assert_eq!(store.row("g").await.revision, 41);
}

async fn a_reader_of_the_log_misses_nothing(store: &Fixture) {
    let mut written = BTreeSet::from([store.enrol("g", "first", &[]).await]);
    let writers = join_all((0..4).map(async |writer| {
        let mut ids = Vec::new();
        for number in 0..15 {
            ids.push(
                store
                    .enrol("g", &format!("{writer}.{number}"), &[number])
                    .await,
            );
        }
        ids
    }));
    let reader = async {
        let (mut seen, mut revision) = (BTreeSet::new(), 0);
        while revision < 61 {
            let row = store.row("g").await;
            seen.extend(store.changed_subjects(&row, revision).await.unwrap());
            revision = row.revision;
        }
        seen
    };
    let (ids, seen) = tokio::join!(writers, reader);
    written.extend(ids.concat());
    assert_eq!(seen, written);
}

async fn simultaneous_sweeps_finish(store: &Fixture) {
    let mut write = store.begin("g").await;
    add_crowd(&mut write, 1200).await;
    write.erase_gallery();
    write.commit().await.unwrap();
    join_all((0..3).map(|_| store.sweep_all())).await;
    assert_eq!(store.rows_in("galleries").await, 0);
}
