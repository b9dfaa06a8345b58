//! Other products' protocols, translated onto the same service. `docs/migrating.md` says what differs.

mod compreface;
mod deepstack;
mod similarity;

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::gallery::{Collection, Role, Service};
use crate::vision::Rect;

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    Router::new()
        .nest(compreface::PREFIX, compreface::routes(service))
        .nest(deepstack::PREFIX, deepstack::routes())
}

/// Rewrites every refusal under a protocol's prefix in its format, the router's own included.
pub async fn translate_refusals(request: Request, next: Next) -> Response {
    let translate = match request.uri().path() {
        path if path.starts_with(compreface::PREFIX) => compreface::refusal,
        path if path.starts_with(deepstack::PREFIX) => deepstack::refusal,
        _ => return next.run(request).await,
    };
    let response = next.run(request).await;
    let Some(mut error) = response.extensions().get::<Error>().cloned() else {
        return response;
    };
    // The usual advice names an option that these protocols lack.
    if error.code == Code::SeveralFaces {
        error.detail = "the photo shows more than one face; crop it to one".into();
    }
    let (mut parts, _) = response.into_parts();
    if parts.status == StatusCode::UNPROCESSABLE_ENTITY {
        parts.status = StatusCode::BAD_REQUEST;
    }
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    let body = translate(error, &mut parts);
    (parts, Json(body)).into_response()
}

/// The collection that `key` selects. Clients that have no key send an empty one.
fn authorise(service: &Arc<Service>, key: Option<&str>, role: Role) -> Result<Collection> {
    let access = service.authenticate(key.map(str::trim).filter(|key| !key.is_empty()))?;
    access.require(role, None)?;
    Ok(Collection::new(service.clone(), access))
}

/// A box as both protocols give it.
#[derive(Serialize)]
struct Corners {
    x_min: i32,
    y_min: i32,
    x_max: i32,
    y_max: i32,
}

impl From<Rect> for Corners {
    fn from(rect: Rect) -> Self {
        Self {
            x_min: rect.x,
            y_min: rect.y,
            x_max: rect.x + rect.width,
            y_max: rect.y + rect.height,
        }
    }
}
