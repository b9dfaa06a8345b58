use reqwest::Method;
use serde_json::json;

use crate::server::{Reply, Server};
use crate::vectors::{bulk_load, vector};

#[track_caller]
fn names_limit(reply: Reply, status: u16, limit: &str) {
    let detail = reply.expect(status)["detail"].to_string();
    assert!(detail.contains(limit), "{detail}");
}

#[tokio::test]
async fn the_default_limits_are_exact_and_named() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    let shots = |range: std::ops::Range<u64>| Vec::from_iter(range.map(|shot| vector(1, shot)));
    names_limit(
        staff.send_vectors("Ada", &shots(0..65)).await,
        422,
        "max_images_per_enrolment",
    );
    staff
        .send_vectors("person 1", &shots(0..64))
        .await
        .expect(201);

    api.post(&staff.at("/import?mode=replace"), &*bulk_load(1..2, 1000))
        .await
        .expect(200);
    names_limit(
        staff.send_vectors("person 1", &shots(1000..1001)).await,
        422,
        "max_faces_per_subject",
    );
    staff
        .send_vectors("person 1", &shots(0..1))
        .await
        .expect(200);

    let wide = server.gallery("wide");
    names_limit(
        wide.send_vectors("Ada", &[vec![1.0; 4097]]).await,
        422,
        "4096",
    );
    wide.send_vectors("Ada", &[vec![1.0; 4096]])
        .await
        .expect(201);

    let pixels = |size| {
        api.put(
            "/v1/galleries/pixels",
            json!({"pipeline": "pixels", "size": size}),
        )
    };
    names_limit(pixels([128, 129]).await, 422, "max_size_pixels");
    pixels([128, 128]).await.expect(201);

    let path = wide.subject("Ada", "");
    let metadata =
        |bytes: usize| api.patch(&path, json!({"metadata": {"a": "x".repeat(bytes - 8)}}));
    names_limit(metadata(16 * 1024 + 1).await, 422, "max_metadata_size");
    metadata(16 * 1024).await.expect(200);

    names_limit(
        api.post(&staff.at("/identify"), vec![0; (32 << 20) + 1])
            .await,
        413,
        "max_request_size",
    );
}

#[tokio::test]
async fn a_chunked_body_is_held_to_the_limit_but_an_import_only_by_its_lines() {
    let server = Server::with(&[("max_request_size", "64 KiB")]).await;
    let staff = server.gallery("staff");
    staff.import(&bulk_load(0..500, 1)).await;
    for call in ["/identify", "/import?mode=merge"] {
        let chunks =
            futures_util::stream::iter((0..20).map(|_| std::io::Result::Ok(vec![b'x'; 4096])));
        let request = server.api.request(Method::POST, &staff.at(call));
        names_limit(
            Reply::to(request.body(reqwest::Body::wrap_stream(chunks))).await,
            413,
            "max_request_size",
        );
    }
}

#[tokio::test]
async fn a_full_gallery_takes_no_more_until_someone_is_erased() {
    let server = Server::with(&[
        ("max_faces_per_gallery", "7"),
        ("max_faces_per_crop_gallery", "3"),
    ])
    .await;
    let (api, staff, drawn) = (
        &server.api,
        server.gallery("staff"),
        server.gallery("drawn"),
    );
    names_limit(
        api.post(&staff.at("/import"), &*bulk_load(0..4, 2)).await,
        422,
        "max_faces_per_gallery",
    );
    staff.import(&bulk_load(0..7, 1)).await;
    names_limit(
        staff.send_vectors("Ada", &[vector(9, 0)]).await,
        422,
        "max_faces_per_gallery",
    );
    api.delete(&staff.subject("person 0", "")).await.expect(204);
    staff.send_vectors("Ada", &[vector(9, 0)]).await.expect(201);

    drawn.enrol_drawn("Ada", 1).await;
    names_limit(
        api.post(&drawn.subject("Ada", "/faces"), crate::faces::png(1, 5))
            .await,
        422,
        "max_faces_per_crop_gallery",
    );
}

#[tokio::test]
async fn a_gallery_too_large_for_memory_can_still_be_exported_and_erased() {
    let mut server = Server::start().await;
    let load = bulk_load(0..3000, 4);
    server
        .api
        .post("/v1/galleries/large/import", &*load)
        .await
        .expect(200);
    server.gallery("small").enrol_vectors("Ada", 1).await;
    server.restart_with(&[("model_memory", "3 MiB")]).await;

    let (api, large) = (&server.api, server.gallery("large"));
    assert_eq!(
        server.gallery("small").identify_vector(1).await["subject"],
        "Ada"
    );
    names_limit(
        api.post("/v1/galleries/another/import", &*load).await,
        507,
        "model_memory",
    );
    names_limit(
        api.post(&large.at("/identify"), json!({"vector": vector(1, 9)}))
            .await,
        503,
        "model_memory",
    );
    names_limit(
        large.send_vectors("Ada", &[vector(1, 9)]).await,
        507,
        "model_memory",
    );
    assert_eq!(large.contents().await.len(), 15_000);
    api.delete(&large.subject("person 1", "")).await.expect(204);
    api.delete(&large.path).await.expect(204);
}

#[tokio::test]
async fn a_method_whose_matrices_do_not_fit_runs_on_a_shortlist() {
    let server = Server::with(&[("model_memory", "200 MiB")]).await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    staff.import(&bulk_load(0..1000, 4)).await;
    names_limit(
        api.put(&staff.path, json!({"method": "ktsrc"})).await,
        507,
        "model_memory",
    );
    names_limit(
        api.post(&staff.at("/train?method=ktsrc"), "").await,
        507,
        "model_memory",
    );

    let answer = api
        .post(
            &staff.at("/identify?method=ktsrc"),
            json!({"vector": vector(7, 9)}),
        )
        .await
        .expect(200);
    assert_eq!(
        (&answer["faces"][0]["subject"], &answer["exact"]),
        (&json!("person 7"), &json!(false))
    );
    staff.enrol_vectors("Ada", 5000).await;
    assert_eq!(staff.train().await["trained_revision"], 2);
}
