use serde_json::json;

use crate::column;
use crate::faces::png;
use crate::server::Server;
use crate::vectors::bulk_load;

#[tokio::test]
async fn put_changes_only_the_settings_that_it_names() {
    let mut server = Server::start().await;
    let path = "/v1/galleries/papers";
    let settings = json!({"pipeline": "pixels", "size": [20, 25], "method": "ktsrc", "params": {"ktsrc": {"neighbours": 7}}});
    assert_eq!(
        server.api.put(path, settings).await.expect(201)["dimensions"],
        500
    );
    server
        .api
        .put(
            path,
            json!({"false_match_rate": 0.01, "retention_days": 30}),
        )
        .await
        .expect(200);
    server
        .api
        .put(path, json!({"retention_days": null}))
        .await
        .expect(200);

    server.restart().await;
    let shown = server.api.get(path).await.expect(200);
    let kept =
        ["size", "method", "false_match_rate", "retention_days"].map(|name| shown[name].clone());
    assert_eq!(json!(kept), json!([[20, 25], "ktsrc", 0.01, null]));
    assert_eq!(shown["params"]["ktsrc"]["neighbours"], 7);

    server
        .api
        .put(path, json!({"pipeline": "crop"}))
        .await
        .refused(409, "pipeline_conflict");
    server
        .api
        .put(path, json!({"size": [32, 32]}))
        .await
        .refused(409, "pipeline_conflict");
}

#[tokio::test]
async fn a_typo_is_never_ignored() {
    let server = Server::start().await;
    let (api, staff) = (&server.api, server.gallery("staff"));
    for (settings, culprit) in [
        (json!({"metod": "nn"}), "metod"),
        (json!({"method": "svm"}), "svm"),
        (json!({"params": {"ktsrc": {"sigmaa": 1}}}), "sigmaa"),
        (json!({"params": {"ktsrc": {"sigma": -1}}}), "sigma"),
        (json!({"false_match_rate": 0}), "false_match_rate"),
        (json!({"retention_days": -1}), "retention_days"),
        (json!({"size": [8, 8]}), "size"),
    ] {
        let detail = api
            .put(&staff.path, settings)
            .await
            .refused(400, "invalid_settings");
        assert!(detail.contains(culprit), "{detail}");
    }
    assert_eq!(
        api.get("/v1/galleries").await.expect(200),
        json!({"galleries": []})
    );

    staff.enrol_drawn("Ada", 1).await;
    for query in [
        "tpo=3",
        "top=0",
        "top=51",
        "top=many",
        "method=svm",
        "face=biggest",
        "false_match_rate=NaN",
    ] {
        let reply = api
            .post(&staff.at(&format!("/identify?{query}")), png(1, 9))
            .await;
        let detail = reply.refused(400, "invalid_query");
        assert!(
            detail.contains(query.split('=').next().unwrap()),
            "{detail}"
        );
    }
}

#[tokio::test]
async fn the_router_s_own_refusals_are_problems_too() {
    let server = Server::start().await;
    server
        .api
        .get("/v2/galleries")
        .await
        .refused(404, "not_found");
    server
        .api
        .get("/v1/galleries/%FF")
        .await
        .refused(400, "invalid_name");
    let reply = server.api.get("/v1/detect").await;
    reply.refused(405, "method_not_allowed");
    assert_eq!(reply.headers["allow"], "POST");
}

#[tokio::test]
async fn a_gallery_made_anew_inherits_nothing() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.enrol_drawn("Ada", 1).await;
    server.gallery("other").enrol_vectors("Bob", 2).await;
    server.api.delete(&staff.path).await.expect(204);
    server
        .api
        .post(&staff.at("/identify"), png(1, 9))
        .await
        .refused(404, "gallery_not_found");
    assert_eq!(
        column(
            &server.api.get("/v1/galleries").await.expect(200)["galleries"],
            "name"
        ),
        ["other"]
    );

    staff.enrol_vectors("Grace", 3).await;
    assert_eq!(
        column(&staff.identify_vector(2).await["candidates"], "subject"),
        ["Grace"]
    );
}

#[tokio::test]
async fn evaluation_reports_on_each_method_asked_for() {
    let server = Server::start().await;
    let staff = server.gallery("staff");
    staff.import(&bulk_load(0..20, 4)).await;
    let report = server
        .api
        .post(&staff.at("/evaluate"), json!({"methods": ["lcdrc", "nn"]}))
        .await
        .expect(200);
    assert_eq!(column(&report["results"], "method"), ["lcdrc", "nn"]);
}
