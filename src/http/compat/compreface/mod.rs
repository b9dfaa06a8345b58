//! CompreFace's recognition, detection and verification services. One key serves all three.

mod embeddings;
mod examples;
mod face;
mod recognition;
mod refusal;
mod request;
mod subjects;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Response, Result};
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};
use serde_json::{Value, json};

use self::refusal::Number;
pub use self::refusal::refusal;
use super::authorise;
use crate::gallery::{Role, Service};
use crate::http::App;

pub const PREFIX: &str = "/api/v1";

/// The gallery of the caller's key.
type Caller = axum::Extension<crate::gallery::Collection>;

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    let needing = |role| from_fn_with_state((service.clone(), role), guard);
    let identify = Router::new()
        .route("/recognition/recognize", post(recognition::recognize))
        .route(
            "/recognition/faces/{id}/verify",
            post(recognition::verify_example),
        )
        .route("/detection/detect", post(recognition::detect))
        .route("/verification/verify", post(recognition::verify))
        .route("/verification/embeddings/verify", post(embeddings::verify));
    // With made-up embeddings, a caller could search a photo gallery for its people's own.
    let enroll = Router::new()
        .route(
            "/recognition/embeddings/recognize",
            post(embeddings::recognize),
        )
        .route(
            "/recognition/embeddings/faces/{id}/verify",
            post(embeddings::verify_example),
        )
        .route(
            "/recognition/subjects",
            get(subjects::list)
                .post(subjects::add)
                .delete(subjects::erase_all),
        )
        .route(
            "/recognition/subjects/",
            get(subjects::list).post(subjects::add),
        )
        .route(
            "/recognition/subjects/{name}",
            put(subjects::rename).delete(subjects::erase),
        )
        .route(
            "/recognition/faces",
            get(examples::list)
                .post(examples::add)
                .delete(examples::erase_subject),
        )
        .route("/recognition/faces/delete", post(examples::erase_several))
        .route("/recognition/faces/{id}", delete(examples::erase))
        .route("/recognition/faces/{id}/img", get(examples::image));
    Router::new()
        .merge(identify.route_layer(needing(Role::Identify)))
        .merge(enroll.route_layer(needing(Role::Enroll)))
        .route("/static/{key}/images/{id}", get(examples::image_by_link))
        .route("/config", get(config))
        .route("/consistence/status", get(status))
}

async fn guard(
    State((service, role)): State<(Arc<Service>, Role)>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let key = request.headers().get("x-api-key");
    let key = key.map(|key| String::from_utf8_lossy(key.as_bytes()));
    if service.is_closed() && key.as_ref().is_none_or(|key| key.is_empty()) {
        return Err(Number::MissingKey.because("this call needs a key in the x-api-key header"));
    }
    let collection = authorise(&service, key.as_deref(), role)?;
    request.extensions_mut().insert(collection);
    Ok(next.run(request).await)
}

async fn config(service: App) -> Json<Value> {
    let limit = service.config.max_request_size.0;
    Json(json!({"clientMaxFileSize": limit, "clientMaxBodySize": limit}))
}

async fn status(service: App) -> Result<Json<Value>> {
    service.readiness()?;
    Ok(Json(json!({
        "status": "OK",
        "dbIsInconsistent": false,
        "demoFaceCollectionIsInconsistent": false,
        "saveImagesToDB": true,
    })))
}
