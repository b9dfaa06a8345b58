use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use bytes::Bytes;
use serde_json::json;

use crate::faces;
use crate::server::{Server, encode, eventually};
use crate::shell::{Outcome, Shell, mock, parse};

const FACES: &str = "/v1/galleries/g/subjects/{subject}/faces";

fn uploads(server: &Server) -> usize {
    let is_upload = |line: &&str| line.contains("/subjects/{subject}/faces");
    server.log().lines().filter(is_upload).count()
}

#[tokio::test]
async fn a_folder_is_enrolled_once_under_its_exact_names() {
    let server = Server::start().await;
    let shell = Shell::new(&server.api.url);
    let names = ["Ada", "50% #1?a=b&c+d", "%2e%2e", "a\\b", "李 Zoë"];
    shell.write_people(&names);
    shell.write("people/Ada/holiday/IMG.JPG", faces::png(0, 7));
    for junk in [
        "Ada/.DS_Store",
        "Ada/._0.png",
        "Ada/notes.txt",
        "Ada/Thumbs.db",
        ".trash/0.png",
        "._Ada.png",
    ] {
        shell.write(format!("people/{junk}"), "not a face");
    }

    let first = shell.run("enroll people --pipeline pixels").await.ok();
    assert_eq!(first, "Enrolled: 16. Already enrolled: 0. Refused: 0.\n");
    for name in names {
        let path = format!("/v1/galleries/default/subjects/{}", encode(name));
        assert_eq!(server.api.get(&path).await.expect(200)["subject"], name);
    }

    shell.write("people/Ada/3.png", faces::png(0, 3));
    let second = parse(shell.run("enroll people --json").await.ok());
    assert_eq!(
        second,
        json!({"enrolled": 1, "already_enrolled": 16, "refused": []})
    );
    assert_eq!(uploads(&server), 17);
    shell
        .run("enroll people --pipeline crop")
        .await
        .fails("pixels");
}

#[tokio::test]
async fn faces_that_expire_are_sent_again() {
    let server = Server::start().await;
    let settings = json!({"pipeline": "pixels", "retention_days": 30});
    server
        .api
        .put("/v1/galleries/default", settings)
        .await
        .expect(201);
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada"]);
    shell.run("enroll people").await.ok();
    assert!(
        shell
            .run("enroll people")
            .await
            .ok()
            .contains("Already enrolled: 3")
    );
    assert_eq!(uploads(&server), 6);
}

#[tokio::test]
async fn it_ends_with_what_was_refused_and_why() {
    let server = Server::with(&[("max_request_size", "1 MiB")]).await;
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada"]);
    shell.write("people/Ada/cut\x1b[2J\u{9b}.png", &faces::png(0, 4)[..500]);
    shell.write("people/Ada/empty.jpg", "");
    shell.write("people/Ada/huge.tif", vec![1; 20 << 20]);
    shell.write("people/Bob/copy.png", faces::png(0, 0));
    shell.write("people/Eve\nBob/0.png", faces::png(2, 0));
    shell.write("people/loose.png", faces::png(3, 0));

    let outcome = shell
        .run("enroll people --pipeline pixels --jobs 1 --json")
        .await;
    let text = outcome.fails("refused");
    assert!(!text.trim_end().contains(char::is_control), "{text:?}");
    let report = parse(text);
    assert_eq!(report["enrolled"], 3);
    let refused = report["refused"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(refused.map(|it| [&it["file"], &it["code"]]))),
        json!([
            ["people/Ada/cut\x1b[2J\u{9b}.png", "undecodable_image"],
            ["people/Ada/empty.jpg", "invalid_request"],
            ["people/Ada/huge.tif", "request_too_large"],
            ["people/Bob/copy.png", "duplicate_face"],
            ["people/Eve\nBob/0.png", "invalid_name"],
            ["people/loose.png", "no_subject"],
        ])
    );

    let text = shell.run("enroll people --force").await.fails("refused");
    assert!(
        text.starts_with("people/Ada/cut\\u001b[2J\\u009b.png: the image is damaged"),
        "{text}"
    );
    assert!(
        text.ends_with("Enrolled: 1. Already enrolled: 3. Refused: 5.\n"),
        "{text}"
    );
    assert_eq!(text.lines().count(), 6);
}

#[tokio::test]
async fn a_fault_that_every_image_would_meet_stops_it() {
    let server = Server::with(&[("api_key", "secret")]).await;
    let shell = Shell::new(&server.api.url);
    shell.write_people(&["Ada", "Bob"]);
    shell
        .run("enroll people --gallery g -j1")
        .await
        .fails("--api-key");
    shell
        .run("enroll people -j1 --api-key secret")
        .await
        .fails("models pull");
    assert_eq!(uploads(&server), 2);
    shell
        .run("enroll people/Ada")
        .await
        .fails("a folder of their own");
    shell
        .run("enroll nowhere")
        .await
        .fails("cannot read \"nowhere\"");
}

#[tokio::test]
async fn it_waits_as_long_as_a_busy_server_asks() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let seen = calls.clone();
    let busy_at_first = async move |body: Bytes| {
        let mut calls = seen.lock().unwrap();
        calls.push((Instant::now(), body));
        match calls.len() {
            1 => (
                StatusCode::SERVICE_UNAVAILABLE,
                [(header::RETRY_AFTER, "2")],
            )
                .into_response(),
            _ => (StatusCode::CREATED, Json(json!({"faces": []}))).into_response(),
        }
    };
    let shell = Shell::new(&mock(Router::new().route(FACES, post(busy_at_first))).await);
    shell.write("people/Ada/0.png", faces::png(0, 0));

    assert!(
        shell
            .run("enroll people --gallery g")
            .await
            .ok()
            .contains("Enrolled: 1")
    );
    let [(refused_at, _), (retried_at, body)] = &calls.lock().unwrap()[..] else {
        panic!("expected two calls");
    };
    assert!(*retried_at - *refused_at >= Duration::from_secs(2));
    assert_eq!(*body, faces::png(0, 0));
}

#[tokio::test]
async fn it_sends_several_at_once_and_reports_when_interrupted() {
    let calls = Arc::new(AtomicUsize::new(0));
    let seen = calls.clone();
    let stall_after_two = async move |_: Bytes| {
        if seen.fetch_add(1, SeqCst) >= 2 {
            std::future::pending::<()>().await;
        }
        (StatusCode::CREATED, Json(json!({"faces": []})))
    };
    let shell = Shell::new(&mock(Router::new().route(FACES, post(stall_after_two))).await);
    shell.write_people(&["Ada", "Bob", "Eve"]);

    let child = shell
        .command("enroll people --gallery g --jobs 4")
        .spawn()
        .unwrap();
    eventually("four uploads are waiting", async || {
        (calls.load(SeqCst) == 6).then_some(())
    })
    .await;
    let report = Outcome::of_interrupting(child).await.fails("interrupted");
    assert!(report.starts_with("Enrolled: 2."), "{report}");
}

#[tokio::test]
async fn a_client_is_told_when_a_refusal_costs_its_connection() {
    let server = Server::with(&[("max_request_size", "100 KiB")]).await;
    let path = "/v1/galleries/g/subjects/Ada/faces?pipeline=pixels";
    let unread = server.api.post(path, vec![1; 200 << 10]).await;
    assert_eq!(unread.status, 413);
    assert_eq!(unread.headers["connection"], "close");
    let read = server.api.post(path, vec![1; 50 << 10]).await;
    assert_eq!(read.status, 415);
    assert!(!read.headers.contains_key("connection"));
}
