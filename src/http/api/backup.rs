use axum::Json;
use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{File, GalleryPath};
use crate::error::Result;
use crate::gallery::{ImportMode, ImportOptions, Imported, Name};
use crate::http::App;
use crate::http::extract::{Path, Query, stream};
use crate::pipeline::{FaceChoice, Kind};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ExportQuery {
    /// This subject alone.
    #[param(value_type = Option<String>, min_length = 1)]
    subject: Option<Name>,
    /// Answer from this revision or a later one, whichever replica made it.
    min_revision: Option<i64>,
}

/// Export a gallery or one subject
///
/// A header line, each subject followed by its faces, and an end line with counts and a checksum.
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/export", tag = "Backup", security(("key" = ["admin"])),
    params(GalleryPath, ExportQuery),
    responses((status = 200, description = "The export, streamed", body = inline(File), content_type = "application/x-ndjson")),
)]
pub(super) async fn export_gallery(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<ExportQuery>,
) -> Result<Response> {
    let lines = service
        .export(&path.gallery, query.subject.as_ref(), query.min_revision)
        .await?;
    Ok((
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(lines),
    )
        .into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ImportQuery {
    /// Needed if the gallery has faces.
    mode: Option<ImportMode>,
    /// The pipeline of a gallery that a bulk load creates: `photo` for images and `vector` for vectors, by default.
    pipeline: Option<Kind>,
    /// Which face of each photo in a bulk load, as in enrolment.
    #[param(value_type = Option<String>)]
    face: Option<FaceChoice>,
}

/// Restore an export, or load faces in bulk
///
/// All or nothing. A bulk load has lines of `{"subject", "vector"}` or `{"subject", "image"}`, with optional `metadata`.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/import", tag = "Backup", security(("key" = ["admin"])),
    params(GalleryPath, ImportQuery),
    request_body(content((inline(File) = "application/octet-stream"), (inline(File) = "application/x-ndjson"))),
    responses((status = 200, description = "Imported", body = Imported)),
)]
pub(super) async fn import_gallery(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<ImportQuery>,
    body: Body,
) -> Result<Json<Imported>> {
    let options = ImportOptions {
        mode: query.mode,
        pipeline: query.pipeline,
        face: query.face.unwrap_or(FaceChoice::Only),
    };
    service
        .import(path.gallery, options, stream(body, &service.config))
        .await
        .map(Json)
}
