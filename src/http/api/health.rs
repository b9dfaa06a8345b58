use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Result;
use crate::http::App;
use crate::telemetry;

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Ready {
    /// Always `ready`.
    status: &'static str,
    version: &'static str,
    /// What runs the `photo` pipeline: `onnxruntime` or `rust`. Null while its models are missing.
    #[schema(required)]
    runtime: Option<&'static str>,
}

/// Is the process alive?
#[utoipa::path(
    get, path = "/healthz", tag = "Health", security(()),
    responses((status = 200, description = "Alive", body = Health)),
)]
pub(super) async fn healthz() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Should this server be sent calls?
///
/// Not while its galleries load at start, nor while it is cut off from a shared database.
#[utoipa::path(
    get, path = "/readyz", tag = "Health", security(()),
    responses((status = 200, description = "Ready", body = Ready)),
)]
pub(super) async fn readyz(service: App) -> Result<Json<Ready>> {
    service.readiness()?;
    Ok(Json(Ready {
        status: "ready",
        version: env!("CARGO_PKG_VERSION"),
        runtime: service.runtime(),
    }))
}

/// Metrics for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "Health", security(()),
    responses((status = 200, description = "The text format", body = String, content_type = "text/plain")),
)]
pub(super) async fn metrics(service: App) -> impl IntoResponse {
    service.measure();
    (
        [(header::CONTENT_TYPE, "text/plain; version=0.0.4")],
        telemetry::render(),
    )
}
