//! `/recognition/faces`: CompreFace calls an enrolled face an example.

use axum::Json;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response, Result};
use bytesize::ByteSize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Caller;
use super::request::{Options, Upload, face_id, image_id, no_such_example};
use crate::error::{Code, Error};
use crate::gallery::{Collection, NamedFace, Role, without_bom};
use crate::http::App;
use crate::http::compat::authorise;
use crate::http::extract::{Path, parse_json, receive};
use crate::pipeline::{self, FaceChoice, Input};

const USUAL_PAGE_SIZE: u32 = 20;
const MAX_PAGE_SIZE: u32 = 10_000;

/// Room for some 1,600 ids, which keeps their transaction short.
const ID_LIST_SIZE: ByteSize = ByteSize::kib(64);

fn example(face: &NamedFace) -> Value {
    json!({"image_id": image_id(face.id), "subject": face.subject})
}

pub async fn add(caller: Caller, upload: Upload) -> Result<(StatusCode, Json<Value>)> {
    let (subject, image) = (upload.options.required_subject()?, upload.image("file")?);
    let choice = only_face(&caller, &image, &upload.options).await?;
    let enrolled = caller.enrol(subject, vec![image], choice).await?;
    let face = NamedFace {
        id: enrolled.faces[0].id,
        subject: enrolled.subject.to_string(),
    };
    Ok((StatusCode::CREATED, Json(example(&face))))
}

/// The one face of a photo, among those that reach `det_prob_threshold`.
pub async fn only_face(
    caller: &Collection,
    image: &Input,
    options: &Options,
) -> Result<FaceChoice> {
    let Some(least) = options.det_prob_threshold()? else {
        return Ok(FaceChoice::Only);
    };
    let found = (caller.service.detect(vec![image.clone()], FaceChoice::All)).await?;
    let faces = found.iter().flatten().enumerate();
    match Vec::from_iter(faces.filter(|(_, face)| face.confidence >= least))[..] {
        [] => Err(Error::from(pipeline::Error::NoFace).into()),
        [(index, _)] => Ok(FaceChoice::Index(index)),
        _ => Ok(FaceChoice::Only),
    }
}

pub async fn list(caller: Caller, options: Options) -> Result<Json<Value>> {
    let page = options.count("page", 0..=u32::MAX)?.unwrap_or(0);
    let size = options.count("size", 1..=MAX_PAGE_SIZE)?;
    let size = size.unwrap_or(USUAL_PAGE_SIZE);
    let (faces, total) =
        (caller.faces(options.subject()?, page.saturating_mul(size), size)).await?;
    Ok(Json(json!({
        "faces": Vec::from_iter(faces.iter().map(example)),
        "page_number": page,
        "page_size": size,
        "total_pages": total.unsigned_abs().div_ceil(size.into()),
        "total_elements": total,
    })))
}

/// Without a subject it is refused, and never clears the collection.
pub async fn erase_subject(caller: Caller, options: Options) -> Result<Json<Value>> {
    let missing = || Code::InvalidQuery.because("the query must name a `subject`");
    let subject = options.subject()?.ok_or_else(missing)?;
    let faces = caller.erase_subject(subject).await?;
    Ok(Json(json!({"deleted": faces})))
}

pub async fn erase(caller: Caller, Path(id): Path<Uuid>) -> Result<Json<Value>> {
    let erased = caller.erase_faces(Vec::from_iter(face_id(id))).await?;
    Ok(Json(example(erased.first().ok_or_else(no_such_example)?)))
}

pub async fn erase_several(caller: Caller, request: Request) -> Result<Json<Value>> {
    let limit = ID_LIST_SIZE.min(caller.service.config.max_request_size);
    let (body, _memory) = receive(request, &caller.service, limit).await?;
    let ids: Vec<Uuid> = parse_json(without_bom(&body)?)?;
    let erased = (caller.erase_faces(ids.into_iter().filter_map(face_id).collect())).await?;
    Ok(Json(erased.iter().map(example).collect()))
}

pub async fn image(caller: Caller, Path(id): Path<Uuid>) -> Result<Response> {
    crop(&caller, id).await
}

/// For another site's `<img>`. The link holds a key, so no page can guess it.
pub async fn image_by_link(
    service: App,
    Path((key, id)): Path<(String, Uuid)>,
) -> Result<Response> {
    if key.trim().is_empty() {
        return Err(Code::Unauthorized
            .because("the link must hold a key")
            .into());
    }
    let collection = authorise(&service, Some(&key), Role::Enroll)?;
    let policy = [("cross-origin-resource-policy", "cross-origin")];
    Ok((policy, crop(&collection, id).await?).into_response())
}

/// An unknown example has an empty image.
async fn crop(collection: &Collection, id: Uuid) -> Result<Response> {
    let Some(face) = find(collection, id).await? else {
        return Ok(().into_response());
    };
    let crop = collection.service.face_image(&collection.gallery, face.id);
    Ok(([(header::CONTENT_TYPE, "image/png")], crop.await?).into_response())
}

pub async fn find(collection: &Collection, id: Uuid) -> Result<Option<NamedFace>, Error> {
    match face_id(id) {
        Some(id) => collection.face(id).await,
        None => Ok(None),
    }
}
