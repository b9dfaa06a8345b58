//! facespan's own calls. Each declares the role that it needs, which `guard` enforces.

mod backup;
mod compare;
mod faces;
mod galleries;
mod health;
mod identify;
mod keys;
mod subjects;

use std::sync::Arc;

use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use self::identify::in_whole_pixels;
use crate::gallery::{Name, Service};

/// Carries the revision of an answer that has no body.
pub const REVISION: HeaderName = HeaderName::from_static("facespan-revision");

pub fn routes() -> OpenApiRouter<Arc<Service>> {
    OpenApiRouter::new()
        .routes(routes!(faces::enrol, faces::replace_faces))
        .routes(routes!(identify::identify))
        .routes(routes!(identify::verify))
        .routes(routes!(compare::detect))
        .routes(routes!(compare::compare))
        .routes(routes!(galleries::list_galleries))
        .routes(routes!(
            galleries::put_gallery,
            galleries::get_gallery,
            galleries::erase_gallery
        ))
        .routes(routes!(galleries::train))
        .routes(routes!(galleries::evaluate))
        .routes(routes!(subjects::list_subjects))
        .routes(routes!(
            subjects::get_subject,
            subjects::edit_subject,
            subjects::erase_subject
        ))
        .routes(routes!(faces::face_image))
        .routes(routes!(faces::erase_face))
        .routes(routes!(backup::export_gallery))
        .routes(routes!(backup::import_gallery))
        .routes(routes!(keys::create_key, keys::list_keys))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(keys::whoami))
        .routes(routes!(health::healthz))
        .routes(routes!(health::readyz))
        .routes(routes!(health::metrics))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct GalleryPath {
    #[param(value_type = String, min_length = 1, example = "staff")]
    gallery: Name,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SubjectPath {
    #[param(value_type = String, min_length = 1, example = "staff")]
    gallery: Name,
    /// Any printable text of up to 200 characters, percent-encoded.
    #[param(value_type = String, min_length = 1, example = "Ada")]
    subject: Name,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Freshness {
    /// Answer from this revision or a later one, whichever replica made it.
    min_revision: Option<i64>,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only describes a body")]
struct File(Vec<u8>);

fn created_or_ok(created: bool) -> StatusCode {
    if created {
        StatusCode::CREATED
    } else {
        StatusCode::OK
    }
}

fn erased(revision: i64) -> Response {
    (StatusCode::NO_CONTENT, [(REVISION, revision.to_string())]).into_response()
}
