use serde_json::json;

use super::CompreFace;
use crate::faces::png;
use crate::server::{Reply, Server};

/// Every call that takes the key in a header, with the least role that it needs.
const CALLS: [(&str, &str); 19] = [
    ("identify", "POST /recognition/recognize"),
    ("identify", "POST /recognition/faces/ID/verify"),
    ("identify", "POST /detection/detect"),
    ("identify", "POST /verification/verify"),
    ("identify", "POST /verification/embeddings/verify"),
    ("enroll", "POST /recognition/embeddings/recognize"),
    ("enroll", "POST /recognition/embeddings/faces/ID/verify"),
    ("enroll", "GET /recognition/subjects"),
    ("enroll", "GET /recognition/subjects/"),
    ("enroll", "POST /recognition/subjects"),
    ("enroll", "PUT /recognition/subjects/Ada"),
    ("enroll", "DELETE /recognition/subjects/Ada"),
    ("enroll", "GET /recognition/faces"),
    ("enroll", "POST /recognition/faces"),
    ("enroll", "DELETE /recognition/faces"),
    ("enroll", "POST /recognition/faces/delete"),
    ("enroll", "DELETE /recognition/faces/ID"),
    ("enroll", "GET /recognition/faces/ID/img"),
    ("admin", "DELETE /recognition/subjects"),
];

#[tokio::test]
async fn every_call_needs_a_key_of_its_role() {
    let server = Server::with(&[("api_key", "secret")]).await;
    let roles = ["identify", "enroll", "admin"];
    let mut callers = Vec::new();
    for role in roles {
        callers.push(CompreFace::new(&server, &server.key(role, None).await));
    }
    let (keyless, wrong) = (
        CompreFace::new(&server, ""),
        CompreFace::new(&server, "wrong-key"),
    );
    for (needed, call) in CALLS {
        let call = call.replace("ID", "00000000-0000-4000-8000-000000000001");
        keyless.call(&call).await.numbered(400, 20);
        wrong.call(&call).await.numbered(404, 10);
        let least = roles.iter().position(|&role| role == needed).unwrap();
        for (rank, caller) in callers.iter().enumerate() {
            let refused = caller.call(&call).await.text().ends_with("\"code\":10}");
            assert_eq!(refused, rank < least, "{call} as {}", roles[rank]);
        }
    }
    assert_eq!(
        keyless.call("GET /config").await.expect(200)["clientMaxFileSize"],
        32 << 20
    );
    assert_eq!(
        keyless.call("GET /consistence/status").await.expect(200)["status"],
        "OK"
    );
}

#[tokio::test]
async fn a_key_sees_no_more_than_it_does_in_our_own_api() {
    let server = Server::with(&[("api_key", "secret")]).await;
    let admin = CompreFace::on_crops(&server).await;
    let id = admin.add("Lovelace", &png(0, 0)).await;
    admin.add("Turing", &png(1, 0)).await;

    let door = CompreFace::new(&server, &server.key("identify", None).await);
    let recognize = "/recognition/recognize?prediction_count=5";
    let known = door.upload(recognize, &png(0, 0)).await.text();
    assert!(
        known.contains("Lovelace") && !known.contains("Turing"),
        "{known}"
    );
    assert_eq!(
        door.upload(recognize, &png(9, 0)).await.expect(200)["result"][0]["subjects"],
        json!([])
    );
    let verified = door
        .upload(&format!("/recognition/faces/{id}/verify"), &png(9, 0))
        .await;
    assert!(verified.status == 200 && !verified.text().contains("Lovelace"));

    let other = CompreFace::new(&server, &server.key("admin", Some("other")).await);
    assert_eq!(
        other.call("GET /recognition/subjects").await.expect(200),
        json!({"subjects": []})
    );
    assert_eq!(
        other.call("DELETE /recognition/subjects").await.expect(200),
        json!({"deleted": 0})
    );
    other
        .json("POST /recognition/subjects", json!({"subject": "Hopper"}))
        .await
        .expect(201);
    assert_eq!(
        server.api.get("/v1/galleries/other").await.expect(200)["subjects"],
        1
    );
    other
        .call(&format!("DELETE /recognition/faces/{id}"))
        .await
        .numbered(404, 44);

    let link = async |key: &str| {
        Reply::to(admin.http.request(
            reqwest::Method::GET,
            &format!("/api/v1/static/{key}/images/{id}"),
        ))
        .await
    };
    assert!(link(&admin.key).await.body.starts_with(b"\x89PNG"));
    assert!(link(&other.key).await.body.is_empty());
    for key in [&door.key, "wrong-key", "%20"] {
        link(key).await.numbered(404, 10);
    }

    admin
        .call("DELETE /recognition/subjects/Turing")
        .await
        .expect(200);
    admin.call("GET /recognition/Turing").await.numbered(404, 0);
    let records = server.log() + &server.api.get("/metrics").await.text();
    assert!(records.contains("/api/v1/static/{key}/images/{id}"));
    for private in [
        "Lovelace",
        "Turing",
        "Hopper",
        "secret",
        "wrong-key",
        &admin.key,
        &door.key,
    ] {
        assert!(!records.contains(private), "{private}");
    }
}

#[tokio::test]
async fn the_limits_and_the_guards_of_a_keyless_server_hold() {
    let server = Server::with(&[
        ("max_request_size", "100 KiB"),
        ("max_faces_per_subject", "1"),
    ])
    .await;
    let api = CompreFace::on_crops(&server).await;
    api.upload("/recognition/recognize", &[1; 200 << 10])
        .await
        .numbered(413, 0);
    api.add("Ada", &png(0, 0)).await;
    api.add("Twin", &png(0, 1)).await;
    api.upload("/recognition/faces?subject=Ada", &png(0, 2))
        .await
        .numbered(400, 0);
    api.json("PUT /recognition/subjects/Twin", json!({"subject": "Ada"}))
        .await
        .numbered(400, 0);

    let keyless = CompreFace::new(&server, "");
    assert_eq!(
        keyless.call("GET /recognition/subjects").await.expect(200)["subjects"],
        json!(["Ada", "Twin"])
    );
    let foreign = keyless
        .request("GET /recognition/subjects")
        .header("origin", "https://example.com");
    Reply::to(foreign).await.numbered(403, 0);
    let no_models = api.upload("/detection/detect", &png(0, 0)).await;
    no_models.numbered(503, 41);
    assert!(no_models.headers.contains_key("retry-after"));
}
