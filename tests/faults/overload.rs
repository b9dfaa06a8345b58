use std::time::Duration;

use futures_util::future::join_all;
use image::ImageFormat;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::server::{Server, eventually};
use crate::{IDENTIFY, ada_at, encoded, enrol_ada, faces, metric};

async fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.api.url.replace("http://", ""))
        .await
        .unwrap()
}

/// An identification that has promised `length` bytes, and sent `body`.
async fn begin(server: &Server, length: usize, body: &[u8]) -> TcpStream {
    let mut stream = connect(server).await;
    let head =
        format!("POST {IDENTIFY} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n");
    stream
        .write_all(&[head.as_bytes(), body].concat())
        .await
        .unwrap();
    stream
}

async fn answer(mut stream: impl AsyncReadExt + Unpin) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();
    text
}

/// Small to send, and slow to decode.
fn slow_image() -> Vec<u8> {
    encoded(&ada_at(3000, 3500), ImageFormat::Png)
}

#[tokio::test]
async fn a_flood_is_refused_ahead_of_the_work_that_was_admitted() {
    let server = Server::with(&[("workers", "1"), ("queue", "7")]).await;
    enrol_ada(&server).await;
    let image = slow_image();
    let call = async |_| {
        (
            server.api.post(IDENTIFY, image.clone()).await,
            std::time::Instant::now(),
        )
    };
    let health = async {
        eventually("the queue fills", async || {
            (metric(&server, "facespan_queue_depth").await > 0.0).then_some(())
        })
        .await;
        server.api.get("/healthz").await.expect(200);
        std::time::Instant::now()
    };
    let (replies, healthy_at) = tokio::join!(join_all((0..80).map(call)), health);

    let (served, refused): (Vec<_>, Vec<_>) =
        replies.iter().partition(|(reply, _)| reply.status == 200);
    assert!(
        served.len() >= 7 && refused.len() >= 20,
        "{} were served",
        served.len()
    );
    let drained_at = served.iter().map(|&&(_, at)| at).max().unwrap();
    assert!(healthy_at < drained_at);
    for (reply, at) in refused {
        reply.refused(503, "overloaded");
        assert!(reply.headers.contains_key("retry-after") && *at < drained_at);
    }
    server.api.post(IDENTIFY, image).await.expect(200);
}

#[tokio::test]
async fn work_for_a_client_that_has_gone_is_dropped() {
    let server = Server::with(&[("workers", "1")]).await;
    enrol_ada(&server).await;
    let image = slow_image();
    let clients = join_all((0..30).map(|_| begin(&server, image.len(), &image))).await;
    eventually("they queue", async || {
        (metric(&server, "facespan_queue_depth").await >= 10.0).then_some(())
    })
    .await;
    drop(clients);
    server
        .api
        .post(IDENTIFY, faces::png(1, 9))
        .await
        .expect(200);
    assert!(metric(&server, "facespan_jobs_dropped_total").await >= 5.0);
    assert_eq!(
        metric(
            &server,
            r#"facespan_memory_reserved_bytes{budget="request"}"#
        )
        .await,
        0.0
    );
}

#[tokio::test]
async fn silent_stalled_and_slow_clients_are_timed_out() {
    let server = Server::with(&[("stall_timeout", "2s"), ("upload_timeout", "4s")]).await;
    enrol_ada(&server).await;
    let (slow, mut trickle) = begin(&server, 1000, b"").await.into_split();
    tokio::spawn(async move {
        while trickle.write_u8(0).await.is_ok() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    });
    let (stalled, silent) = (begin(&server, 1000, b"abc").await, connect(&server).await);
    let (slow, stalled, silent) = tokio::join!(answer(slow), answer(stalled), answer(silent));
    assert!(
        slow.contains("408") && slow.contains("upload_timeout"),
        "{slow}"
    );
    assert!(
        stalled.contains("408") && stalled.contains("stall_timeout"),
        "{stalled}"
    );
    assert_eq!(silent, "");
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_before_it_is_sent() {
    let server = Server::start().await;
    assert!(
        answer(begin(&server, 1 << 40, b"").await)
            .await
            .contains("request_too_large")
    );
}
