use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use rand::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::column;
use crate::faces::png;
use crate::server::{Server, encode};
use crate::vectors::bulk_load;

const AWKWARD_NAMES: [&str; 12] = [
    "[test]",
    "José",
    "김민준",
    "a/b",
    "50%",
    "O'Brien & Co",
    "<b>x</b>",
    "a+b c?#",
    "faces",
    "%2F",
    "\"\\",
    "=1+1",
];

#[tokio::test]
async fn awkward_names_round_trip_everywhere() {
    let server = Server::start().await;
    let api = &server.api;
    for (person, name) in (0..).zip(AWKWARD_NAMES) {
        let gallery = server.gallery(name);
        assert_eq!(gallery.enrol_vectors(name, person).await["subject"], name);
        assert_eq!(gallery.show().await["name"], name);
        assert_eq!(gallery.identify_vector(person).await["subject"], name);
        let found = api
            .get(&gallery.at(&format!("/subjects?search={}", encode(name))))
            .await
            .expect(200);
        assert_eq!(column(&found["subjects"], "subject"), [name]);

        let export = api
            .get(&gallery.at(&format!("/export?subject={}", encode(name))))
            .await
            .body;
        api.post("/v1/galleries/all/import?mode=merge", export)
            .await
            .expect(200);

        let renamed = format!("{name}{name}");
        api.patch(&gallery.subject(name, ""), json!({"subject": renamed}))
            .await
            .expect(200);
        assert_eq!(gallery.identify_vector(person).await["subject"], renamed);
        api.delete(&gallery.subject(&renamed, "")).await.expect(204);
        api.delete(&gallery.path).await.expect(204);
    }
    let mut sorted = AWKWARD_NAMES;
    sorted.sort();
    assert_eq!(server.gallery("all").names().await, sorted);
}

#[tokio::test]
async fn names_are_composed_and_trimmed_but_keep_their_case() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors(" Jose\u{301} ", 1).await;
    staff.enrol_vectors("josé", 2).await;
    assert_eq!(staff.names().await, ["José", "josé"]);
    server
        .api
        .patch(&staff.subject("josé", ""), json!({"subject": "José"}))
        .await
        .refused(409, "subject_exists");
    for bad in ["a\nb", " ", &"x".repeat(201)] {
        staff
            .send_vectors(bad, &[vec![1.0]])
            .await
            .refused(400, "invalid_name");
    }
}

#[tokio::test]
async fn pages_cover_everyone_once_while_subjects_are_erased() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.import(&bulk_load(0..95, 1)).await;
    let everyone = staff.names().await;
    let (mut seen, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(after) = cursor {
        let page = server
            .api
            .get(&staff.at(&format!("/subjects?limit=10&cursor={after}")))
            .await
            .expect(200);
        seen.extend(column(&page["subjects"], "subject"));
        server
            .api
            .delete(&staff.subject(seen.last().unwrap(), ""))
            .await
            .expect(204);
        cursor = page["next_cursor"].as_str().map(Into::into);
    }
    assert_eq!((seen.len(), seen), (95, everyone));
}

#[tokio::test]
async fn any_cursor_gives_a_page_or_a_refusal() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Ada", 1).await;
    let mut rng = StdRng::seed_from_u64(3);
    let mut statuses = std::collections::BTreeSet::new();
    for round in 0..400 {
        let bytes = Vec::from_iter((0..round % 9).map(|_| rng.random_range(0..160)));
        let cursor = match round % 2 {
            0 => BASE64_URL_SAFE_NO_PAD.encode(bytes),
            _ => encode(&String::from_utf8_lossy(&bytes)),
        };
        statuses.insert(
            server
                .api
                .get(&staff.at(&format!("/subjects?cursor={cursor}")))
                .await
                .status,
        );
    }
    assert_eq!(statuses, [200, 400].into());
}

#[tokio::test]
async fn metadata_comes_back_digit_for_digit() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_vectors("Ada", 1).await;
    let (path, metadata) = (
        staff.subject("Ada", ""),
        r#"{"badge":12345678901234567890123,"rate":0.10}"#,
    );
    server
        .api
        .patch(&path, &*format!(r#"{{"metadata":{metadata}}}"#))
        .await
        .expect(200);
    server
        .api
        .patch(&path, json!({"subject": "Ada"}))
        .await
        .expect(200);
    assert!(server.api.get(&path).await.text().contains(metadata));
    assert!(
        server
            .api
            .patch(&path, json!({"metadata": null}))
            .await
            .expect(200)["metadata"]
            .is_null()
    );
}

#[tokio::test]
async fn a_face_has_a_digest_and_a_crop_and_belongs_to_its_gallery() {
    let server = Server::start().await;
    let (api, staff, other) = (
        &server.api,
        server.gallery("staff"),
        server.gallery("other"),
    );
    other.enrol_drawn("Bob", 2).await;
    let ids = column(&staff.enrol_drawn("Ada", 1).await["faces"], "id");
    let listed = api.get(&staff.at("/subjects")).await.expect(200);
    assert_eq!(
        listed["subjects"][0]["faces"][0]["sha256"],
        hex::encode(Sha256::digest(png(1, 0)))
    );

    let (face, crop) = (
        format!("/faces/{}", ids[0]),
        format!("/faces/{}/image", ids[0]),
    );
    image::load_from_memory(&api.get(&staff.at(&crop)).await.body).unwrap();
    api.get(&other.at(&crop))
        .await
        .refused(404, "face_not_found");
    api.delete(&other.at(&face))
        .await
        .refused(404, "face_not_found");
    api.delete(&staff.at(&face)).await.expect(204);
    api.get(&staff.at(&crop))
        .await
        .refused(404, "face_not_found");
    assert_eq!(
        column(
            &api.get(&staff.subject("Ada", "")).await.expect(200)["faces"],
            "id"
        ),
        ids[1..]
    );
}
