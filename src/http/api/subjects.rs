use axum::Json;
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::{IntoParams, ToSchema};

use super::{Freshness, GalleryPath, SubjectPath, erased};
use crate::error::{Code, Result};
use crate::gallery::{Name, SubjectInfo, SubjectPatch};
use crate::http::App;
use crate::http::extract::{Object, Path, Query};

const USUAL_LIMIT: usize = 100;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct ListQuery {
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    /// The most subjects on a page, 100 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// Only names that contain this, in any letter case.
    search: Option<String>,
    /// Answer from this revision or a later one, whichever replica made it.
    min_revision: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Subjects {
    subjects: Vec<SubjectInfo>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<String>,
    revision: i64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct SubjectAtRevision {
    #[serde(flatten)]
    subject: SubjectInfo,
    revision: i64,
}

/// List the subjects
///
/// In order of name, each with the SHA-256 of its uploads.
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects", tag = "Subjects", security(("key" = ["enroll"])),
    params(GalleryPath, ListQuery), responses((status = 200, description = "A page", body = Subjects)),
)]
pub(super) async fn list_subjects(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<ListQuery>,
) -> Result<Json<Subjects>> {
    let limit = query.limit.unwrap_or(USUAL_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(Code::InvalidQuery.because(format!("limit must be from 1 to {MAX_LIMIT}")));
    }
    let search: String = query.search.unwrap_or_default().nfc().collect();
    if search.len() > 1024 || search.contains(char::is_control) {
        return Err(Code::InvalidQuery.because("search must be a part of a name"));
    }
    let after = query
        .cursor
        .as_deref()
        .filter(|cursor| !cursor.is_empty())
        .map(name_in)
        .transpose()?;
    let after = after.as_deref().unwrap_or_default();

    let page = service
        .subjects(&path.gallery, query.min_revision, &search, after, limit)
        .await?;
    let last = page.subjects.last().filter(|_| page.more);
    Ok(Json(Subjects {
        next_cursor: last.map(|last| BASE64_URL_SAFE_NO_PAD.encode(&last.subject)),
        subjects: page.subjects,
        revision: page.revision,
    }))
}

/// A cursor is the last name of its page, so it stays valid whatever is erased.
fn name_in(cursor: &str) -> Result<Name> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok();
    let name = bytes.and_then(|bytes| String::from_utf8(bytes).ok()?.parse().ok());
    name.ok_or_else(|| {
        Code::InvalidQuery.because("cursor must be the next_cursor of an earlier page")
    })
}

/// Show a subject and its faces
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}/subjects/{subject}", tag = "Subjects", security(("key" = ["enroll"])),
    params(SubjectPath, Freshness), responses((status = 200, description = "The subject", body = SubjectAtRevision)),
)]
pub(super) async fn get_subject(
    service: App,
    Path(path): Path<SubjectPath>,
    Query(query): Query<Freshness>,
) -> Result<Json<SubjectAtRevision>> {
    let (subject, revision) = service
        .subject(&path.gallery, &path.subject, query.min_revision)
        .await?;
    Ok(Json(SubjectAtRevision { subject, revision }))
}

/// Rename a subject, or set its metadata
#[utoipa::path(
    patch, path = "/v1/galleries/{gallery}/subjects/{subject}", tag = "Subjects", security(("key" = ["enroll"])),
    params(SubjectPath), request_body = SubjectPatch,
    responses((status = 200, description = "The subject as it now is", body = SubjectAtRevision)),
)]
pub(super) async fn edit_subject(
    service: App,
    Path(path): Path<SubjectPath>,
    Object(patch): Object<SubjectPatch>,
) -> Result<Json<SubjectAtRevision>> {
    let (subject, revision) = service
        .edit_subject(path.gallery, path.subject, patch)
        .await?;
    Ok(Json(SubjectAtRevision { subject, revision }))
}

/// Erase a subject and its faces
#[utoipa::path(
    delete, path = "/v1/galleries/{gallery}/subjects/{subject}", tag = "Subjects", security(("key" = ["enroll"])),
    params(SubjectPath),
    responses((status = 204, description = "Erased", headers(("Facespan-Revision" = i64)))),
)]
pub(super) async fn erase_subject(service: App, Path(path): Path<SubjectPath>) -> Result<Response> {
    service
        .erase_subject(path.gallery, path.subject)
        .await
        .map(|subject| erased(subject.revision))
}
