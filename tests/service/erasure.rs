use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::column;
use crate::faces::png;
use crate::server::{Server, eventually};
use crate::vectors::{bulk_load, vector};

impl Server {
    pub fn has_on_disk(&self, needle: &[u8]) -> bool {
        let files = std::fs::read_dir(self.data_dir()).unwrap();
        let mut files = files.filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
        files.any(|bytes| bytes.windows(needle.len()).any(|window| window == needle))
    }

    async fn forgets(&self, traces: &[Vec<u8>]) {
        let is_clean = async || {
            traces
                .iter()
                .all(|trace| !self.has_on_disk(trace))
                .then_some(())
        };
        eventually("no trace is left on disk", is_clean).await;
    }
}

/// The first bytes of a vector as it is stored.
fn stored(person: u64, shot: u64) -> Vec<u8> {
    vector(person, shot)[..4]
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

#[tokio::test]
async fn no_byte_outlives_its_erasure_among_other_writes() {
    let server = Server::start().await;
    let (api, staff, drawn, gone) = (
        &server.api,
        server.gallery("staff"),
        server.gallery("drawn"),
        server.gallery("short-lived"),
    );
    let mut traces: Vec<Vec<u8>> = vec![b"short-lived".into(), stored(5000, 0)];
    gone.import(&bulk_load(5000..5100, 2)).await;
    let mut face_ids = Vec::new();
    for person in 0..150 {
        let name = format!("Name-{person}-x");
        face_ids.push(column(
            &staff.enrol_vectors(&name, person).await["faces"],
            "id",
        ));
        api.patch(
            &staff.subject(&name, ""),
            json!({"metadata": {"badge": format!("badge-{person}-x")}}),
        )
        .await
        .expect(200);
        if person % 10 == 9 {
            let early = person - 7;
            api.delete(&staff.subject(&format!("Name-{early}-x"), ""))
                .await
                .expect(204);
            api.delete(&staff.at(&format!("/faces/{}", face_ids[early as usize + 1][1])))
                .await
                .expect(204);
            traces.extend([
                format!("ame-{early}-x").into(),
                format!("badge-{early}-x").into(),
                stored(early, 2),
                stored(early + 1, 1),
            ]);
        }
    }
    let id = &column(&drawn.enrol_drawn("Drawn", 1).await["faces"], "id")[0];
    let crop = api.get(&drawn.at(&format!("/faces/{id}/image"))).await.body;
    traces.push(crop[200..232].into());
    assert!(server.has_on_disk(&crop[200..232]) && server.has_on_disk(&stored(5000, 0)));
    api.delete(&drawn.subject("Drawn", "")).await.expect(204);
    api.delete(&gone.path).await.expect(204);

    server.forgets(&traces).await;
    assert!(server.has_on_disk(b"Name-0-x") && server.has_on_disk(&stored(3, 0)));
    assert_eq!(staff.show().await["faces"], 150 * 3 - 15 * 4);
}

#[tokio::test]
async fn the_scrub_resumes_after_a_crash_and_covers_what_was_replaced() {
    let mut server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Old name", 1).await;
    staff.enrol_vectors("Erased", 2).await;
    server
        .api
        .patch(&staff.subject("Old name", ""), json!({"subject": "Ada"}))
        .await
        .expect(200);
    server
        .api
        .put(
            &staff.subject("Ada", "/faces"),
            json!({"vector": vector(1, 9)}),
        )
        .await
        .expect(201);
    server
        .api
        .delete(&staff.subject("Erased", ""))
        .await
        .expect(204);
    server.kill();
    assert!(server.has_on_disk(b"Erased"));
    server.restart().await;
    server
        .forgets(&[
            b"Erased".into(),
            b"Old name".into(),
            stored(1, 0),
            stored(2, 0),
        ])
        .await;
}

#[tokio::test]
async fn after_an_erasure_the_model_is_that_of_a_gallery_that_never_had_it() {
    let server = Server::start().await;
    let (had, never) = (server.gallery("had"), server.gallery("never"));
    had.import(&bulk_load(0..40, 4)).await;
    never.import(&bulk_load(0..39, 4)).await;
    had.train().await;
    server
        .api
        .delete(&had.subject("person 39", ""))
        .await
        .expect(204);
    let retrained =
        async || Some(had.show().await).filter(|it| it["trained_revision"] == it["revision"]);
    assert_eq!(
        eventually("it retrains unasked", retrained).await["threshold"],
        never.train().await["threshold"]
    );
    assert_eq!(
        had.identify_vector(39).await["score"],
        never.identify_vector(39).await["score"]
    );
}

#[tokio::test]
async fn faces_expire_unless_sent_again() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Leaver", 1).await;
    staff.enrol_vectors("Regular", 2).await;
    tokio::time::sleep(std::time::Duration::from_secs(12)).await;
    staff
        .send_vectors("Regular", &[vector(2, 0)])
        .await
        .expect(200);
    server
        .api
        .put(&staff.path, json!({"retention_days": 10.0 / 86_400.0}))
        .await
        .expect(200);

    let expired = async || Some(staff.show().await).filter(|shown| shown["subjects"] == 1);
    assert_eq!(
        eventually("the old faces expire", expired).await["faces"],
        1
    );
    assert_eq!(staff.names().await, ["Regular"]);
    assert_eq!(staff.identify_vector(1).await["subject"], Value::Null);
    server.forgets(&[b"Leaver".into(), stored(2, 1)]).await;
}

#[tokio::test]
async fn the_files_are_private_and_hold_no_upload_or_probe() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    let photo = [png(1, 0), b"taken at 51.5N 0.1W".into()].concat();
    server
        .api
        .post(&staff.subject("Ada", "/faces?pipeline=crop"), photo.clone())
        .await
        .expect(201);
    staff.identify_drawn(2).await;
    for trace in [&photo[200..232], b"51.5N", &png(2, 99)[200..232]] {
        assert!(!server.has_on_disk(trace));
    }
    for entry in walkdir::WalkDir::new(server.data_dir()) {
        let entry = entry.unwrap();
        assert_eq!(
            std::fs::metadata(entry.path())
                .unwrap()
                .permissions()
                .mode()
                & 0o077,
            0,
            "{entry:?}"
        );
    }
}
