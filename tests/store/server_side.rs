//! What only PostgreSQL has: an encoding, statistics, and a count of the work that it does.

use tempfile::TempDir;

use crate::fixture::{Fixture, add, add_crowd, open};
use crate::postgres::{Database, execute, number};

const ANALYZE: &str = "VACUUM ANALYZE galleries, subjects, faces, changes";

fn url(store: &Fixture) -> &str {
    &store.database.as_ref().unwrap().url
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn a_database_that_cannot_hold_every_name_is_refused() {
    let database = Database::with("ENCODING 'LATIN1' LOCALE 'C'").await;
    let refusal = open(Some(&database), &TempDir::new().unwrap())
        .await
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("UTF8"), "{refusal}");
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn the_planner_samples_nothing_personal() {
    let store = Fixture::postgres().await;
    let mut write = store.begin("g").await;
    add_crowd(&mut write, 10).await;
    write.commit().await.unwrap();
    execute(url(&store), "ANALYZE subjects, faces").await;
    let sampled = "SELECT COUNT(*) FROM pg_stats JOIN information_schema.columns
                   ON table_name = tablename AND column_name = attname
                   WHERE tablename IN ('subjects', 'faces') AND data_type <> 'bigint'";
    assert_eq!(number(url(&store), sampled).await, 0);
}

/// The pages that the database has touched so far. Sessions report theirs when they end.
async fn pages_touched(store: Fixture) -> (Fixture, i64) {
    let store = store.reopen().await.unwrap();
    let others = "SELECT COUNT(*) FROM pg_stat_activity
                  WHERE datname = current_database() AND pid <> pg_backend_pid()";
    while number(url(&store), others).await > 0 {}
    let pages = "SELECT SUM(heap_blks_read + heap_blks_hit + idx_blks_read + idx_blks_hit)::BIGINT
                 FROM pg_statio_user_tables";
    let pages = number(url(&store), pages).await;
    (store, pages)
}

/// Every kind of call on a few faces, often enough that statements settle on a generic plan.
async fn small_jobs(store: &Fixture) {
    for (gallery, n) in ["large", "small"]
        .into_iter()
        .flat_map(|it| (0..8).map(move |n| (it, n)))
    {
        let ada = store.enrol(gallery, "Ada", &[-n]).await;
        let row = store.row(gallery).await;
        let face = store.faces(&[ada]).await.unwrap().remove(0);
        store.changed(gallery, row.revision - 1).await;
        store.subject(row.id, "Ada").await.unwrap();
        store.subjects_in_any_case(row.id, "ADA").await.unwrap();
        store.subjects_after(row.id, ada, 1000).await.unwrap();
        store.subjects(&[ada]).await.unwrap();
        store.features(&[ada]).await.unwrap();
        store.face(row.id, face.id).await.unwrap();
        store.faces_at(row.id, 0, 2).await.unwrap();
        store.subjects_after(row.id, 0, 2).await.unwrap();
        store.search_subjects(row.id, "", "5", 2).await.unwrap();
        store.expiring_subjects(row.id, -99).await.unwrap();

        let staged = store.staged(&[("Ada", &[-n, -50]), ("Alan", &[-51])]).await;
        let mut write = store.begin(gallery).await;
        write.merge_from(staged).await.unwrap();
        write.commit().await.unwrap();

        let mut write = store.begin(gallery).await;
        write.faces_from(&face.sha256).await.unwrap();
        write.mark_sent(face, 0).await.unwrap();
        let alan = add(&mut write, "Alan", &[]).await;
        write.merge_subjects(alan, ada).await.unwrap();
        write.expire(&[ada], 1).await.unwrap();
        write.commit().await.unwrap();
        store.sweep_all().await;
    }
}

/// The pages for importing and merging `size` subjects, and then for small jobs beside them.
async fn cost(size: usize, statistics: Statistics) -> [i64; 2] {
    let store = Fixture::postgres().await;
    let manual = ["galleries", "subjects", "faces", "changes"]
        .map(|table| format!("ALTER TABLE {table} SET (autovacuum_enabled = off);"));
    execute(url(&store), &manual.concat()).await;
    small_jobs(&store).await;
    store.enrol("large", "Grace", &[-60]).await;
    if statistics == Statistics::Stale {
        execute(url(&store), ANALYZE).await;
    }
    for _ in 0..2 {
        let staged = store.staged(&[]).await;
        let mut write = store.stage(staged).await.unwrap();
        add_crowd(&mut write, size).await;
        write.commit_unseen().await.unwrap();
        let mut write = store.begin("large").await;
        write.merge_from(staged).await.unwrap();
        write.commit().await.unwrap();
        store.sweep_all().await;
    }
    let (store, imports) = pages_touched(store).await;
    if statistics == Statistics::Fresh {
        execute(url(&store), ANALYZE).await;
    } else {
        // The first scans step over the rows that the merge left dead.
        small_jobs(&store).await;
    }
    let (store, before) = pages_touched(store).await;
    small_jobs(&store).await;
    [imports, pages_touched(store).await.1 - before]
}

/// What the planner knows of the tables.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Statistics {
    None,
    Stale,
    Fresh,
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_POSTGRES"]
async fn work_grows_with_the_job_and_not_with_the_gallery() {
    for statistics in [Statistics::None, Statistics::Stale, Statistics::Fresh] {
        let costs = [cost(300, statistics).await, cost(3000, statistics).await];
        let [[imports, jobs], [large_imports, same_jobs]] = costs;
        assert!(large_imports < 15 * imports, "{statistics:?}: {costs:?}");
        assert!(2 * same_jobs < 3 * jobs, "{statistics:?}: {costs:?}");
    }
}
