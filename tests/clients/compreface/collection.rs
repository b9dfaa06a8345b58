use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::CompreFace;
use crate::faces::png;
use crate::server::Server;

#[tokio::test]
async fn names_ignore_case_and_a_rename_onto_another_merges() {
    let server = Server::start().await;
    let api = CompreFace::on_crops(&server).await;
    let rename = async |from: &str, to: &str| {
        api.json(
            &format!("PUT /recognition/subjects/{from}"),
            json!({"subject": to}),
        )
        .await
    };
    api.add("Zo%C3%AB", &png(0, 0)).await;
    api.add("ZO%C3%8B", &png(0, 1)).await;
    api.add("Twin", &png(0, 1)).await;
    api.add("Twin", &png(0, 2)).await;
    api.json("POST /recognition/subjects", json!({"subject": "twin"}))
        .await
        .numbered(400, 43);
    server
        .api
        .patch(
            "/v1/galleries/default/subjects/Twin",
            json!({"metadata": {"a": 1}}),
        )
        .await
        .expect(200);

    assert_eq!(
        rename("Twin", "Twin").await.expect(200),
        json!({"updated": false})
    );
    assert_eq!(
        rename("Twin", "zoë").await.expect(200),
        json!({"updated": true})
    );
    rename("zoë", "ZOË").await.expect(200);
    rename("Twin", "Bob").await.numbered(404, 42);
    assert_eq!(
        api.call("GET /recognition/subjects/").await.expect(200),
        json!({"subjects": ["ZOË"]})
    );
    assert_eq!(
        server
            .api
            .get("/v1/galleries/default/subjects/ZOË")
            .await
            .expect(200)["metadata"],
        json!({"a": 1})
    );
    let answer = api
        .upload("/recognition/recognize", &png(0, 2))
        .await
        .expect(200);
    assert_eq!(answer["result"][0]["subjects"][0]["subject"], "ZOË");
    assert_eq!(
        api.call("DELETE /recognition/faces?subject=zoë")
            .await
            .expect(200),
        json!({"deleted": 3})
    );
    assert_eq!(
        api.call("DELETE /recognition/faces?subject=zoë")
            .await
            .expect(200),
        json!({"deleted": 0})
    );
}

#[tokio::test]
async fn examples_are_paged_and_erased() {
    let server = Server::start().await;
    let api = CompreFace::on_crops(&server).await;
    let mut examples = Vec::new();
    for (shot, subject) in (0..).zip(["Ada", "Ada", "Ada", "Bob", "Bob"]) {
        examples
            .push(json!({"image_id": api.add(subject, &png(0, shot)).await, "subject": subject}));
    }
    assert_eq!(
        api.call("GET /recognition/faces?page=1&size=2")
            .await
            .expect(200),
        json!({"faces": examples[2..4], "page_number": 1, "page_size": 2, "total_pages": 3, "total_elements": 5})
    );
    let bobs = api
        .call("GET /recognition/faces?subject=bob&page=1&size=1")
        .await
        .expect(200);
    assert_eq!(
        (&bobs["faces"], &bobs["total_elements"]),
        (&json!(examples[4..]), &json!(2))
    );

    let ids = json!([
        examples[3]["image_id"],
        examples[4]["image_id"],
        examples[4]["image_id"],
        uuid::Uuid::max()
    ]);
    assert_eq!(
        api.json("POST /recognition/faces/delete", ids)
            .await
            .expect(200),
        json!(examples[3..])
    );
    api.call("DELETE /recognition/faces")
        .await
        .numbered(400, 26);
    api.call("DELETE /recognition/faces?subject=")
        .await
        .numbered(400, 26);
    api.call("DELETE /recognition/subjects/")
        .await
        .numbered(404, 0);
    assert_eq!(
        api.call("GET /recognition/faces").await.expect(200)["faces"],
        json!(examples[..3])
    );
    assert_eq!(
        api.call("DELETE /recognition/subjects").await.expect(200),
        json!({"deleted": 2})
    );
    let gallery = server.api.get("/v1/galleries/default").await.expect(200);
    assert_eq!(
        (&gallery["faces"], &gallery["pipeline"]),
        (&json!(0), &json!("crop"))
    );
}

#[tokio::test]
async fn thousands_of_subjects_are_listed_and_cleared() {
    let server = Server::start().await;
    let names: Vec<_> = (0..2500).map(|n| format!("{n:04}")).collect();
    let line =
        |(n, name): (usize, _)| json!({"subject": name, "vector": [1, n]}).to_string() + "\n";
    let lines: String = names.iter().enumerate().map(line).collect();
    server
        .api
        .post("/v1/galleries/default/import", &*lines)
        .await
        .expect(200);
    let api = CompreFace::new(&server, "");
    assert_eq!(
        api.call("GET /recognition/subjects").await.expect(200),
        json!({"subjects": names})
    );
    assert_eq!(
        api.call("DELETE /recognition/subjects").await.expect(200),
        json!({"deleted": 2500})
    );
    let answer = api
        .json(
            "POST /recognition/embeddings/recognize",
            json!({"embeddings": [[1, 2]]}),
        )
        .await;
    assert_eq!(answer.expect(200)["result"][0]["similarities"], json!([]));
}

#[tokio::test]
async fn clients_quirks_are_understood_and_faults_get_their_numbers() {
    let server = Server::start().await;
    let api = CompreFace::on_crops(&server).await;
    let (image, recognize) = (png(0, 0), "POST /recognition/recognize");
    let encoded = json!({"file": BASE64_STANDARD.encode(&image)});
    let added = api
        .json(
            "POST /recognition/faces?subject=Who?+Me?status=false",
            encoded,
        )
        .await;
    assert_eq!(added.expect(201)["subject"], "Who? Me");

    let quirks =
        "/recognition/recognize?&face_plugins=undefined&limit=&status=True?det_prob_threshold=0.8";
    let answer = api.upload(quirks, &image).await.expect(200);
    assert!(
        answer["plugins_versions"].is_object() && answer["result"][0]["execution_time"].is_object()
    );
    let whole = json!({"x_min": 0, "y_min": 0, "x_max": 96, "y_max": 112, "probability": 1.0});
    assert_eq!(answer["result"][0]["box"], whole);

    for query in [
        "limit=-1",
        "prediction_count=0",
        "status=maybe",
        "det_prob_threshold=NaN",
    ] {
        api.upload(&format!("/recognition/recognize?{query}"), &image)
            .await
            .numbered(400, 26);
    }
    api.call(recognize).await.numbered(400, 34);
    api.json(recognize, json!({"file": null}))
        .await
        .numbered(400, 5);
    api.json(recognize, json!({"file": "http://?"}))
        .await
        .numbered(400, 21);
    api.upload("/recognition/recognize", b"not an image")
        .await
        .numbered(400, 28);
    api.upload("/recognition/faces", &image)
        .await
        .numbered(400, 33);
    api.upload("/recognition/faces?subject=+", &image)
        .await
        .numbered(400, 26);
    api.json("POST /recognition/subjects", json!({}))
        .await
        .numbered(400, 5);
    api.json(
        "POST /recognition/embeddings/recognize",
        json!({"embeddings": []}),
    )
    .await
    .numbered(400, 37);
    api.json(
        "POST /recognition/embeddings/recognize",
        json!({"embeddings": [[1]]}),
    )
    .await
    .numbered(400, 37);
    api.call("GET /recognition/recognize")
        .await
        .numbered(404, 0);
}
