//! Connections: accepting them, timing out the silent ones, and closing them without losing an answer.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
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
