//! HTTP: `api` holds facespan's own calls, a file per resource, and the rest is what they share.

mod api;
mod compat;
mod console;
mod extract;
mod guard;
mod locality;
mod observe;
mod openapi;
mod problem;
mod server;
mod upload;

use std::sync::Arc;

use anyhow::Context;
use axum::Router;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowMethods, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;

pub use self::server::serve;
use crate::error::{Code, Error};
use crate::gallery::Service;

type App = axum::extract::State<Arc<Service>>;

pub fn router(service: Arc<Service>) -> anyhow::Result<Router> {
    let (api, description) = openapi::describe(api::routes());
    let guard = guard::Guard::new(service.clone(), &description)?;
    let always = |name: HeaderName, value| {
        SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
    };

    let router = api
        .route_layer(from_fn_with_state(guard, guard::check))
        .merge(compat::routes(&service))
        .merge(openapi::routes(&description)?)
        .merge(console::routes())
        .method_not_allowed_fallback(async || problem::method_not_allowed())
        .fallback(async || {
            Code::NotFound
                .because("there is no such call; /docs lists them. A `/` in a name is sent as %2F")
        })
        .layer(
            ServiceBuilder::new()
                .layer(always(header::CACHE_CONTROL, "no-store"))
                .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
                // Otherwise any page could show a stored face with an <img>.
                .layer(always(
                    HeaderName::from_static("cross-origin-resource-policy"),
                    "same-origin",
                ))
                .layer(from_fn(compat::translate_refusals))
                .layer(CatchPanicLayer::custom(|_| {
                    problem::response(Error::internal("a handler panicked"))
                }))
                .layer(from_fn_with_state(service.clone(), locality::check)),
        );
    let router = match &service.config.cors_origins[..] {
        [] => router,
        origins => router.layer(cors(origins)?),
    };
    Ok(observe::instrument(router).with_state(service))
}

fn cors(origins: &[String]) -> anyhow::Result<CorsLayer> {
    let parse = |origin: &String| {
        let exact = reqwest::Url::parse(origin)
            .ok()
            .filter(|url| url.origin().ascii_serialization() == *origin);
        exact.and_then(|_| origin.parse().ok()).with_context(|| {
            format!(
                "cors_origins: {origin:?} is not an origin such as \"https://door.example.com\""
            )
        })
    };
    Ok(CorsLayer::new()
        .allow_origin(
            origins
                .iter()
                .map(parse)
                .collect::<anyhow::Result<Vec<HeaderValue>>>()?,
        )
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER, observe::REQUEST_ID, api::REVISION]))
}
