//! The console: the files in `web`, compiled in. They hold no data and need no key; the page asks
//! for one when the API does.

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};

use crate::error::{Code, Result};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/http/console/web");

/// Only our own files run, and no string can become markup. Blobs are pictures that the page
/// fetched with its key, or that the user chose.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new()
        .route("/", get(async || file("index.html")))
        .route(
            "/console/{*path}",
            get(async |path: Result<Path<String>, _>| file(path.as_ref().map_or("", |it| it))),
        )
}

fn file(path: &str) -> Result<Response> {
    let (file, media_type) = FILES
        .get_file(path)
        .zip(media_type(path))
        .ok_or_else(|| Code::NotFound.because("the console has no such file; it starts at /"))?;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
    ];
    Ok((headers, file.contents()).into_response())
}

fn media_type(path: &str) -> Option<&'static str> {
    match path.rsplit_once('.')?.1 {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}
