//! What `deepstack-python` cannot reach, or needs no models. `.ci/checks/sdks` runs the library itself.

use reqwest::Method;
use serde_json::{Value, json};

use crate::faces::png;
use crate::forms::{form, photo};
use crate::server::{Reply, Server};

/// The fields follow the files, as in Double Take.
async fn call(server: &Server, path: &str, fields: &[(&str, &str)], files: &[&[u8]]) -> Reply {
    let files: Vec<_> = files.iter().map(|&file| ("image", file)).collect();
    let form = (fields.iter()).fold(form(&files), |form, (name, text)| {
        form.text(name.to_string(), text.to_string())
    });
    let request = server
        .api
        .with_key(None)
        .request(Method::POST, &format!("/v1/vision/face{path}"));
    Reply::to(request.multipart(form)).await
}

#[track_caller]
fn outcome(reply: Reply, status: u16) -> Value {
    let body = reply.expect(status);
    assert_eq!(body["success"], status == 200);
    assert_eq!(body["error"].is_string(), status != 200);
    body
}

#[tokio::test]
async fn people_are_registered_recognised_listed_and_deleted() {
    let server = Server::start().await;
    let list = async || {
        outcome(
            server.api.post("/v1/vision/face/list", "api_key=").await,
            200,
        )["faces"]
            .take()
    };
    assert_eq!(list().await, json!([]));
    server
        .api
        .put("/v1/galleries/default", json!({"pipeline": "crop"}))
        .await
        .expect(201);
    for (person, name) in [(0, "Ada L"), (1, "Bob"), (2, "Eve")] {
        outcome(
            call(
                &server,
                "/register",
                &[("userid", name)],
                &[&png(person, 0), &png(person, 1)],
            )
            .await,
            200,
        );
        outcome(
            call(
                &server,
                "/register",
                &[("userid", name)],
                &[&png(person, 2)],
            )
            .await,
            200,
        );
    }
    assert_eq!(
        server
            .api
            .post("/v1/galleries/default/train", "")
            .await
            .expect(200)["faces"],
        9
    );

    let recognize = async |person, least| {
        let reply = call(
            &server,
            "/recognize",
            &[("min_confidence", least)],
            &[&png(person, 5)],
        )
        .await;
        outcome(reply, 200)["predictions"][0].take()
    };
    let (ada, stranger) = (recognize(0, "").await, recognize(9, "0").await);
    assert_eq!(
        (&ada["userid"], &ada["x_max"]),
        (&json!("Ada L"), &json!(96))
    );
    assert_eq!(stranger["userid"], "unknown");
    assert!(
        ada["confidence"].as_f64().unwrap() >= 0.6
            && stranger["confidence"].as_f64().unwrap() < 0.4
    );
    assert_eq!(recognize(0, "1").await["userid"], "unknown");

    for _ in 0..2 {
        outcome(
            server
                .api
                .post("/v1/vision/face/delete", "userid=Ada+L")
                .await,
            200,
        );
    }
    assert_eq!(list().await, json!(["Bob", "Eve"]));

    outcome(call(&server, "/register", &[], &[&png(0, 0)]).await, 400);
    outcome(
        call(&server, "/register", &[("userid", "Ada")], &[]).await,
        400,
    );
    outcome(
        call(
            &server,
            "/recognize",
            &[("min_confidence", "45")],
            &[&png(0, 0)],
        )
        .await,
        400,
    );
    outcome(call(&server, "/match", &[], &[&png(0, 0)]).await, 400);
    outcome(server.api.post("/v1/vision/detection", "").await, 404);
    assert_eq!(list().await, json!(["Bob", "Eve"]));
}

#[tokio::test]
async fn every_call_needs_a_key_of_its_role() {
    let server = Server::with(&[("api_key", "secret"), ("request_memory", "4 MiB")]).await;
    let (identify, enroll) = (
        server.key("identify", None).await,
        server.key("enroll", None).await,
    );
    for path in ["", "/recognize", "/match", "/register", "/list", "/delete"] {
        let status = async |key| {
            call(
                &server,
                path,
                &[("api_key", key), ("userid", "Lovelace")],
                &[],
            )
            .await
            .status
        };
        assert_eq!([status("").await, status("wrong-key").await], [401; 2]);
        assert_eq!(
            status(&identify).await == 403,
            matches!(path, "/register" | "/list" | "/delete"),
            "{path}"
        );
        assert!(matches!(status(&enroll).await, 200 | 400));
    }
    let unvouched = outcome(
        call(&server, "/recognize", &[], &[&vec![1; 3 << 19]]).await,
        413,
    );
    assert!(unvouched["error"].as_str().unwrap().contains("a quarter"));
    for private in ["Lovelace", "wrong-key", &enroll] {
        assert!(!server.log().contains(private));
    }
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn two_photos_match_if_they_show_one_person() {
    let server = Server::with_models().await;
    for (other, band) in [("obama3", 0.6..1.0), ("biden", 0.0..0.4)] {
        let answer = outcome(
            call(&server, "/match", &[], &[&photo("obama"), &photo(other)]).await,
            200,
        );
        assert!(
            band.contains(&answer["similarity"].as_f64().unwrap()),
            "{answer}"
        );
    }
}
