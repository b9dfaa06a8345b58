//! `/recognition/subjects`

use axum::Json;
use axum::http::StatusCode;
use axum::response::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Caller;
use super::refusal::Number;
use crate::gallery::{Name, Names, Role};
use crate::http::extract::{Object, Path};

#[derive(Deserialize)]
pub struct Naming {
    subject: Option<String>,
}

impl Naming {
    fn name(self) -> Result<Name> {
        let missing = || Number::MissingField.because("the JSON has no `subject`");
        Ok(self.subject.ok_or_else(missing)?.parse()?)
    }
}

#[derive(Serialize)]
pub struct List {
    subjects: Names,
}

pub async fn list(caller: Caller) -> Result<Json<List>> {
    let subjects = caller.names().await?;
    Ok(Json(List { subjects }))
}

pub async fn add(
    caller: Caller,
    Object(body): Object<Naming>,
) -> Result<(StatusCode, Json<Value>)> {
    let name = body.name()?;
    caller.add_subject(name.clone()).await?;
    Ok((StatusCode::CREATED, Json(json!({"subject": name}))))
}

pub async fn rename(
    caller: Caller,
    Path(name): Path<Name>,
    Object(body): Object<Naming>,
) -> Result<Json<Value>> {
    let new_name = body.name()?;
    Ok(Json(
        json!({"updated": caller.rename(name, new_name).await?}),
    ))
}

pub async fn erase(caller: Caller, Path(name): Path<Name>) -> Result<Json<Value>> {
    let name = caller.spelling(name).await?;
    (caller
        .service
        .erase_subject(caller.gallery.clone(), name.clone()))
    .await?;
    Ok(Json(json!({"subject": name})))
}

/// As with erasing a gallery, it takes an administrator.
pub async fn erase_all(caller: Caller) -> Result<Json<Value>> {
    caller.access.require(Role::Admin, None)?;
    Ok(Json(json!({"deleted": caller.clear().await?})))
}
