use reqwest::Method;
use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::vectors::vector;

#[tokio::test]
async fn logs_and_metrics_hold_no_names_vectors_or_keys() {
    let server = Server::with(&[
        ("api_key", "secret-administrator-key"),
        ("log_level", "trace"),
    ])
    .await;
    let (api, gallery) = (&server.api, server.gallery("secret-gallery"));
    gallery.enrol_vectors("secret-name", 1).await;
    gallery
        .send_vectors("secret-twin", &[vector(1, 0)])
        .await
        .expect(409);
    gallery.identify_vector(1).await;
    gallery.train().await;
    api.patch(
        &gallery.subject("secret-name", ""),
        json!({"metadata": {"a": "secret-badge"}}),
    )
    .await
    .expect(200);
    api.get(&gallery.at("/subjects?search=secret&secret=1"))
        .await
        .expect(400);
    api.post(&gallery.at("/import?mode=merge"), r#"{"secret": 1}"#)
        .await
        .expect(400);
    api.get("/secret/path").await.expect(404);
    api.with_key(Some("secret-guess"))
        .get(&gallery.path)
        .await
        .expect(401);

    let (log, metrics) = (server.log(), api.get("/metrics").await.text());
    for text in [&log, &metrics] {
        assert!(text.contains("/v1/galleries/{gallery}/identify"));
        assert!(
            !text.contains("secret") && !text.contains(&vector(1, 0)[0].to_string()),
            "{text}"
        );
    }
    for series in [
        "facespan_requests_total{",
        r#"facespan_stage_seconds_count{stage="rank"} 1"#,
        "facespan_queue_depth 0",
        "facespan_training_seconds_count",
        r#"facespan_faces{pipeline="vector"} 3"#,
    ] {
        assert!(metrics.contains(series), "{series} in {metrics}");
    }
}

#[tokio::test]
async fn each_request_has_an_id_in_its_answer_and_its_log_line() {
    let server = Server::with(&[("log_format", "json")]).await;
    for (sent, kept) in [("trace-7", true), ("not \"plain\"", false)] {
        let reply = Reply::to(
            server
                .api
                .request(Method::GET, "/v1/galleries")
                .header("x-request-id", sent),
        )
        .await;
        let id = reply.headers["x-request-id"].to_str().unwrap();
        assert_eq!(id == sent, kept);
        let log = server.log();
        let mut lines = log
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert_eq!(
            lines.find(|line| line["span"]["id"] == id).unwrap()["status"],
            200
        );
    }
}
