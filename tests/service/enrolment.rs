use std::io::Cursor;

use image::{GrayImage, ImageFormat, Luma};
use serde_json::json;

use crate::faces::png;
use crate::server::Server;
use crate::vectors::vector;
use crate::{base64, column};

#[tokio::test]
async fn a_repeat_is_harmless_and_a_second_owner_needs_force() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    let first = api
        .post(&staff.subject("Ada", "/faces?pipeline=crop"), png(1, 0))
        .await
        .expect(201);
    assert_eq!(first["subject"], "Ada");
    assert_eq!(
        first["faces"][0]["box"],
        json!({"x": 0, "y": 0, "width": 96, "height": 112})
    );

    let again = api
        .post(&staff.subject("Ada", "/faces"), png(1, 0))
        .await
        .expect(200);
    assert_eq!(column(&again["faces"], "id"), column(&first["faces"], "id"));
    assert_eq!(staff.show().await["faces"], 1);

    let detail = api
        .post(&staff.subject("Bob", "/faces"), png(1, 0))
        .await
        .refused(409, "duplicate_face");
    assert!(
        detail.contains("Ada") && detail.contains("force"),
        "{detail}"
    );
    assert_eq!(staff.names().await, ["Ada"]);
    api.post(&staff.subject("Bob", "/faces?force=true"), png(1, 0))
        .await
        .expect(201);
}

#[tokio::test]
async fn a_refused_call_creates_and_changes_nothing() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    let mut blank = Cursor::new(Vec::new());
    GrayImage::from_pixel(64, 64, Luma([128]))
        .write_to(&mut blank, ImageFormat::Png)
        .unwrap();
    let cut_short = png(1, 5)[..900].to_vec();
    let faults = [
        (blank.into_inner(), 422, "blank_image"),
        (cut_short, 422, "undecodable_image"),
        (b"no image at all".to_vec(), 415, "unsupported_format"),
    ];
    let path = staff.subject("Ada", "/faces?pipeline=crop");
    for existing in [false, true] {
        for (bad, status, code) in &faults {
            let images = json!({"images": [base64(&png(1, 4)), base64(bad)]});
            assert!(
                api.post(&path, images.clone())
                    .await
                    .refused(*status, code)
                    .starts_with("input 1")
            );
            api.put(&path, images).await.refused(*status, code);
        }
        if existing {
            let shown = staff.show().await;
            assert_eq!(
                (&shown["faces"], &shown["revision"]),
                (&json!(3), &json!(1))
            );
        } else {
            api.get(&staff.path).await.refused(404, "gallery_not_found");
            staff.enrol_drawn("Ada", 1).await;
        }
    }
}

#[tokio::test]
async fn bad_vectors_are_refused_with_the_reason() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff
        .send_vectors("Ada", &[vec![1.0, 2.0], vec![1.0]])
        .await
        .refused(422, "invalid_vector");
    server
        .api
        .get(&staff.path)
        .await
        .refused(404, "gallery_not_found");

    staff.enrol_vectors("Ada", 1).await;
    for (bad, reason) in [
        (json!(vec![0; 64]), "zero"),
        (json!([1, 2]), "length"),
        (json!([]), "empty"),
        (json!(vec![1e60; 64]), "finite"),
    ] {
        for path in [staff.subject("Bob", "/faces"), staff.at("/identify")] {
            let reply = server.api.post(&path, json!({"vector": bad})).await;
            assert!(
                (400..500).contains(&reply.status) && reply.text().contains(reason),
                "{}",
                reply.text()
            );
        }
    }
    assert_eq!(staff.show().await["revision"], 1);
}

#[tokio::test]
async fn vectors_of_any_scale_are_the_same_face() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    for (person, scale) in [(1, 1e-30), (2, 1.0), (3, 1e30)] {
        let scaled = |shot| {
            vector(person, shot)
                .iter()
                .map(|value| value * scale)
                .collect()
        };
        staff
            .send_vectors(&person.to_string(), &[0, 1, 2].map(scaled))
            .await
            .expect(201);
    }
    staff.train().await;
    for person in 1..=3 {
        assert_eq!(
            staff.identify_vector(person).await["subject"],
            person.to_string()
        );
    }
}

#[tokio::test]
async fn put_replaces_the_faces_and_keeps_those_sent_again() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    let before = column(&staff.enrol_vectors("Ada", 1).await["faces"], "id");
    let replacement = json!({"vectors": [vector(1, 0), vector(1, 7)]});
    server
        .api
        .put(&staff.subject("Ada", "/faces"), replacement)
        .await
        .expect(201);

    let after = column(
        &server.api.get(&staff.subject("Ada", "")).await.expect(200)["faces"],
        "id",
    );
    assert_eq!((after.len(), &after[0]), (2, &before[0]));
    assert!(!before.contains(&after[1]));
}

#[tokio::test]
async fn one_pipeline_never_stands_in_for_another() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    let detail = api
        .post(&staff.subject("Ada", "/faces"), png(1, 0))
        .await
        .refused(503, "models_unavailable");
    assert!(
        detail.contains("models pull") && detail.contains("crop"),
        "{detail}"
    );
    api.post("/v1/detect", png(1, 0))
        .await
        .refused(503, "models_unavailable");
    api.get(&staff.path).await.refused(404, "gallery_not_found");

    staff.enrol_drawn("Ada", 1).await;
    api.post(&staff.subject("Ada", "/faces?pipeline=pixels"), png(1, 5))
        .await
        .refused(409, "pipeline_conflict");
    api.post(&staff.at("/identify?pipeline=photo"), png(1, 5))
        .await
        .refused(409, "pipeline_conflict");
    api.post(&staff.at("/identify"), json!({"vector": [1]}))
        .await
        .refused(422, "wrong_input");
}

#[tokio::test]
async fn simultaneous_first_enrolments_share_one_gallery() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    let enrol = async |person: u64| {
        staff.enrol_vectors(&person.to_string(), person).await["revision"].as_u64()
    };
    let mut revisions = futures_util::future::join_all((0..24).map(enrol)).await;
    revisions.sort();
    assert_eq!(revisions, Vec::from_iter((1..=24).map(Some)));
    assert_eq!(staff.show().await["faces"], 72);
}
