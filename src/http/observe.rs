//! A log line and metrics for each request. Both give the route's template and never the URI,
//! which holds names.

use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, Method};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use tower::ServiceBuilder;
use tower_http::ServiceBuilderExt;
use tower_http::request_id::MakeRequestUuid;
use tracing::Instrument;

use crate::error::Error;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// Probes come every few seconds, and would bury the rest of the log.
const QUIET_ROUTES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];

const METHODS: [Method; 7] = [
    Method::GET,
    Method::POST,
    Method::PUT,
    Method::PATCH,
    Method::DELETE,
    Method::HEAD,
    Method::OPTIONS,
];

pub fn instrument<S: Clone + Send + Sync + 'static>(router: Router<S>) -> Router<S> {
    router.layer(
        ServiceBuilder::new()
            .map_request(drop_odd_request_id)
            .set_x_request_id(MakeRequestUuid)
            .propagate_x_request_id()
            .layer(from_fn(record)),
    )
}

/// A caller's own id is kept if it is a plain token, since it goes into the log.
fn drop_odd_request_id(mut request: Request) -> Request {
    let plain = |id: &[u8]| {
        id.len() <= 64
            && id
                .iter()
                .all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b))
    };
    if request
        .headers()
        .get(REQUEST_ID)
        .is_some_and(|id| !plain(id.as_bytes()))
    {
        request.headers_mut().remove(REQUEST_ID);
    }
    request
}

async fn record(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("unknown", MatchedPath::as_str)
        .to_owned();
    let method = if METHODS.contains(request.method()) {
        request.method().as_str()
    } else {
        "other"
    }
    .to_owned();
    let id = request
        .headers()
        .get(REQUEST_ID)
        .and_then(|id| id.to_str().ok());
    let span = tracing::error_span!("request", id = id.map(tracing::field::display));

    let response = next.run(request).instrument(span.clone()).await;

    let (status, took) = (response.status(), started.elapsed());
    if !(status.is_success() && QUIET_ROUTES.contains(&&*route)) {
        let code = response
            .extensions()
            .get::<Error>()
            .map(|it| <&str>::from(it.code));
        let ms = took.as_micros() as f64 / 1000.0;
        span.in_scope(|| tracing::info!(%method, %route, status = status.as_u16(), code, ms));
    }
    metrics::histogram!("facespan_request_seconds", "method" => method.clone(), "route" => route.clone()).record(took);
    metrics::counter!("facespan_requests_total", "method" => method, "route" => route, "status" => status.as_str().to_owned())
        .increment(1);
    response
}
