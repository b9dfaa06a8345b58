use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{File, SubjectPath, created_or_ok, erased};
use crate::error::Result;
use crate::gallery::{EnrolOptions, Enrolled, Name};
use crate::http::App;
use crate::http::extract::{Path, Query};
use crate::http::upload::{Inputs, Upload};
use crate::pipeline::{FaceChoice, Kind};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct EnrolQuery {
    /// The pipeline of a gallery that this call creates, `photo` by default. It must agree with an existing one.
    pipeline: Option<Kind>,
    /// Which face of a photo: `only` (the default), `largest`, `central`, `all`, or an index, largest first.
    #[param(value_type = Option<String>)]
    face: Option<FaceChoice>,
    /// Accept an image that another subject has.
    force: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct FacePath {
    #[param(value_type = String, min_length = 1, example = "staff")]
    gallery: Name,
    #[param(example = "1")]
    id: String,
}

/// Enrol faces
///
/// All of them or none. Creates the subject, and the gallery if need be. Safe to repeat.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/subjects/{subject}/faces", tag = "Faces", security(("key" = ["enroll"])),
    params(SubjectPath, EnrolQuery), request_body = Inputs,
    responses(
        (status = 201, description = "Enrolled", body = Enrolled),
        (status = 200, description = "The subject had them all already", body = Enrolled),
    ),
)]
pub(super) async fn enrol(
    service: App,
    Path(path): Path<SubjectPath>,
    Query(query): Query<EnrolQuery>,
    upload: Upload,
) -> Result<(StatusCode, Json<Enrolled>)> {
    store_faces(service, path, query.options(false), upload).await
}

/// Replace a subject's faces
///
/// Enrols these and erases the others. A refusal keeps the old ones.
#[utoipa::path(
    put, path = "/v1/galleries/{gallery}/subjects/{subject}/faces", tag = "Faces", security(("key" = ["enroll"])),
    params(SubjectPath, EnrolQuery), request_body = Inputs,
    responses(
        (status = 201, description = "Enrolled", body = Enrolled),
        (status = 200, description = "The subject had them all already", body = Enrolled),
    ),
)]
pub(super) async fn replace_faces(
    service: App,
    Path(path): Path<SubjectPath>,
    Query(query): Query<EnrolQuery>,
    upload: Upload,
) -> Result<(StatusCode, Json<Enrolled>)> {
    store_faces(service, path, query.options(true), upload).await
}

impl EnrolQuery {
    fn options(self, replace: bool) -> EnrolOptions {
        EnrolOptions {
            pipeline: self.pipeline,
            face: self.face.unwrap_or(FaceChoice::Only),
            force: self.force.unwrap_or(false),
            replace,
        }
    }
}

async fn store_faces(
    service: App,
    path: SubjectPath,
    options: EnrolOptions,
    Upload(inputs, _memory): Upload,
) -> Result<(StatusCode, Json<Enrolled>)> {
    let enrolled = service
        .enrol(path.gallery, path.subject, inputs, options)
        .await?;
    Ok((created_or_ok(enrolled.added), Json(enrolled)))
}

/// Get a face's stored crop
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/faces/{id}/image", tag = "Faces", security(("key" = ["enroll"])),
    params(FacePath),
    responses((status = 200, description = "The crop", body = inline(File), content_type = "image/png")),
)]
pub(super) async fn face_image(service: App, Path(path): Path<FacePath>) -> Result<Response> {
    let crop = service.face_image(&path.gallery, path.id.parse()?).await?;
    Ok(([(header::CONTENT_TYPE, "image/png")], crop).into_response())
}

/// Erase a face
///
/// Its subject stays, even with no face left.
#[utoipa::path(
    delete, path = "/v1/galleries/{gallery}/faces/{id}", tag = "Faces", security(("key" = ["enroll"])),
    params(FacePath),
    responses((status = 204, description = "Erased", headers(("Facespan-Revision" = i64)))),
)]
pub(super) async fn erase_face(service: App, Path(path): Path<FacePath>) -> Result<Response> {
    service
        .erase_face(path.gallery, path.id.parse()?)
        .await
        .map(erased)
}
