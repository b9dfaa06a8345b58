//! Connections: accepting them, timing out the silent ones, and closing them without losing an answer.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::serve::Listener;
use futures_util::{StreamExt, stream};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::config::Config;

/// A client that is refused in mid-upload may not read until it has sent everything. Closing
/// on unread data would reset the connection, and lose the refusal.
const LINGER: Duration = Duration::from_secs(10);

/// Bounds what a connection holds outside the memory budget, and so the size of its headers.
const READ_BUFFER: usize = 128 << 10;

/// Serves until `shutdown`, then gives the requests in progress time to finish.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    config: &Config,
    shutdown: impl Future<Output = ()>,
) {
    let router = router.layer(from_fn(announce_closing));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(config.stall_timeout)
        .max_buf_size(READ_BUFFER);
    let (connections, closing) = (TaskTracker::new(), CancellationToken::new());

    let mut shutdown = pin!(shutdown);
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut shutdown => break,
        };
        connections.spawn(converse(
            stream,
            http.clone(),
            router.clone(),
            closing.clone(),
        ));
    }

    drop(listener);
    closing.cancel();
    connections.close();
    if timeout(config.shutdown_timeout, connections.wait())
        .await
        .is_err()
    {
        tracing::warn!(
            connections = connections.len(),
            "cutting off requests at shutdown_timeout"
        );
    }
}

async fn converse(
    mut stream: TcpStream,
    http: http1::Builder,
    router: Router,
    closing: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    {
        let mut connection = pin!(
            http.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router))
        );
        if closing
            .run_until_cancelled(connection.as_mut())
            .await
            .is_none()
        {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
    let _ = stream.shutdown().await;
    let discard = async { tokio::io::copy(&mut stream, &mut tokio::io::sink()).await };
    closing.run_until_cancelled(timeout(LINGER, discard)).await;
}

/// An answer that comes before the whole body ends its connection. A client that is not told so
/// sends its next call there, and loses it.
async fn announce_closing(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let read = Arc::new(AtomicBool::new(false));
    let witness = read.clone();
    let end = stream::poll_fn(move |_| {
        witness.store(true, Relaxed);
        Poll::Ready(None)
    });
    let request = request.map(|body| Body::from_stream(body.into_data_stream().chain(end)));
    let mut response = next.run(request).await;
    if !read.load(Relaxed) {
        let close = HeaderValue::from_static("close");
        response.headers_mut().insert(header::CONNECTION, close);
    }
    response
}
