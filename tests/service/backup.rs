use rand::prelude::*;
use serde_json::{Value, json};

use crate::faces::png;
use crate::server::Server;
use crate::vectors::{bulk_load, vector};
use crate::{Gallery, base64};

impl Gallery {
    pub async fn export(&self) -> String {
        let reply = self.api.get(&self.at("/export")).await;
        reply.expect(200);
        reply.text()
    }

    /// The export without its first and last lines, which depend on when it was made.
    pub async fn contents(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.export().await.lines().skip(1).map(String::from));
        lines.pop();
        lines
    }
}

#[tokio::test]
async fn an_export_restores_the_gallery_whole_on_another_server() {
    let (source, target) = (Server::start().await, Server::start().await);
    let (staff, copy) = (source.gallery("staff"), target.gallery("copy"));
    for person in 0..5 {
        staff.enrol_drawn(&person.to_string(), person).await;
    }
    source
        .api
        .patch(&staff.subject("1", ""), json!({"metadata": {"floor": 3}}))
        .await
        .expect(200);
    source
        .api
        .put(
            &staff.path,
            json!({"method": "ktsrc", "retention_days": 90}),
        )
        .await
        .expect(200);

    let imported = target
        .api
        .post(&copy.at("/import"), &*staff.export().await)
        .await
        .expect(200);
    assert_eq!(
        (&imported["subjects"], &imported["faces"]),
        (&json!(5), &json!(15))
    );
    assert_eq!(copy.contents().await, staff.contents().await);
    let (original, restored) = (staff.train().await, copy.train().await);
    for setting in ["pipeline", "method", "retention_days", "threshold"] {
        assert_eq!(restored[setting], original[setting]);
    }
    assert_eq!(
        copy.identify_drawn(1).await["score"],
        staff.identify_drawn(1).await["score"]
    );
}

#[tokio::test]
async fn a_gallery_with_faces_needs_a_mode() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    staff.import(&bulk_load(0..3, 2)).await;
    let more = bulk_load(2..5, 3);
    api.post(&staff.at("/import"), &*more)
        .await
        .refused(409, "gallery_not_empty");

    for (mode, subjects, faces) in [("merge", 5, 13), ("merge", 5, 13), ("replace", 3, 9)] {
        api.post(&staff.at(&format!("/import?mode={mode}")), &*more)
            .await
            .expect(200);
        let shown = staff.show().await;
        assert_eq!(
            (&shown["subjects"], &shown["faces"]),
            (&json!(subjects), &json!(faces))
        );
        assert_eq!(staff.identify_vector(4).await["subject"], "person 4");
        assert_eq!(
            staff.identify_vector(0).await["subject"].is_null(),
            mode == "replace"
        );
    }
}

#[tokio::test]
async fn a_bulk_load_takes_images_and_files_as_editors_save_them() {
    let server = Server::start().await;
    let lines =
        [0, 1].map(|shot| json!({"subject": "Ada", "image": base64(&png(1, shot))}).to_string());
    for (name, text) in [
        ("plain", lines.join("\n")),
        ("windows", format!("\u{feff}{}\r\n\r\n", lines.join("\r\n"))),
    ] {
        let gallery = server.gallery(name);
        assert_eq!(
            server
                .api
                .post(&gallery.at("/import?pipeline=crop"), &*text)
                .await
                .expect(200)["faces"],
            2
        );
        assert_eq!(gallery.identify_drawn(1).await["subject"], "Ada");
        let export = gallery.export().await.replace('\n', "\r\n");
        server
            .api
            .post(&gallery.at("/import?mode=replace"), &*export)
            .await
            .expect(200);
    }
}

#[tokio::test]
async fn a_fault_on_the_last_line_leaves_nothing_behind() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    let load = bulk_load(0..4000, 3) + &json!({"subject": "short", "vector": [1]}).to_string();
    let detail = api
        .post(&staff.at("/import"), &*load)
        .await
        .refused(422, "invalid_vector");
    assert!(detail.starts_with("line 12001"), "{detail}");
    api.get(&staff.path).await.refused(404, "gallery_not_found");

    staff.enrol_vectors("Ada", 1).await;
    let export = staff.export().await;
    let without_end = &export[..=export.trim_end().rfind('\n').unwrap()];
    for (text, reason) in [
        (without_end, "end line"),
        (&export.replace("Ada", "Eve"), "checksum"),
        ("", "empty"),
    ] {
        let detail = api
            .post(&staff.at("/import?mode=replace"), text)
            .await
            .refused(400, "invalid_import");
        assert!(detail.contains(reason), "{detail}");
    }
    assert_eq!(staff.show().await["revision"], 1);
}

#[tokio::test]
async fn a_damaged_export_is_refused_or_restores_the_same_gallery() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Ada", 1).await;
    let (export, contents) = (staff.export().await.into_bytes(), staff.contents().await);
    let mut rng = StdRng::seed_from_u64(4);
    for _ in 0..400 {
        let damaged = damage(export.clone(), &mut rng);
        let reply = server
            .api
            .post(&staff.at("/import?mode=replace"), damaged)
            .await;
        assert!(reply.status < 500, "{}", reply.text());
        assert_eq!(staff.contents().await, contents);
    }
}

#[tokio::test]
async fn a_damaged_bulk_load_is_refused_or_leaves_a_gallery_that_works() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    let line =
        |person| json!({"subject": "é", "metadata": {"a": [1]}, "vector": vector(person, 0)[..3]});
    let load = format!("{}\n{}\n", line(1), line(2));
    let (mut rng, mut accepted) = (StdRng::seed_from_u64(5), 0);
    for _ in 0..400 {
        let damaged = damage(load.clone().into(), &mut rng);
        let reply = server
            .api
            .post(&staff.at("/import?mode=replace&pipeline=vector"), damaged)
            .await;
        assert!(reply.status < 500, "{}", reply.text());
        if reply.status == 200 {
            accepted += 1;
            assert_eq!(staff.train().await["state"], "ready");
            assert!(
                staff
                    .export()
                    .await
                    .lines()
                    .all(|line| serde_json::from_str::<Value>(line).is_ok())
            );
        }
    }
    assert!((20..380).contains(&accepted), "{accepted}");
}

fn damage(mut bytes: Vec<u8>, rng: &mut StdRng) -> Vec<u8> {
    let at = rng.random_range(0..bytes.len());
    let span = at..bytes.len().min(at + rng.random_range(1..40));
    match rng.random_range(0..5) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.random(),
        2 => bytes.insert(at, *b"\n\r\"{}[],:-e9\\\0".choose(rng).unwrap()),
        3 => drop(bytes.drain(span)),
        _ => drop(bytes.splice(at..at, bytes[span].to_vec())),
    }
    bytes
}
