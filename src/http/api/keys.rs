use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::error::Result;
use crate::gallery::{Access, KeyInfo};
use crate::http::App;
use crate::http::extract::{Object, Path};

#[derive(Serialize, ToSchema)]
pub(super) struct Keys {
    keys: Vec<KeyInfo>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct KeyPath {
    id: String,
}

/// Create a key
///
/// The answer is the only place where the key is ever shown. No key creates a wider one.
#[utoipa::path(
    post, path = "/v1/keys", tag = "Keys", security(("key" = ["admin"])), request_body = Access,
    responses((status = 201, description = "Created", body = KeyInfo)),
)]
pub(super) async fn create_key(
    service: App,
    Extension(issuer): Extension<Access>,
    Object(access): Object<Access>,
) -> Result<(StatusCode, Json<KeyInfo>)> {
    Ok((
        StatusCode::CREATED,
        Json(service.issue_key(&issuer, access).await?),
    ))
}

/// List the keys
#[utoipa::path(
    get, path = "/v1/keys", tag = "Keys", security(("key" = ["admin"])),
    responses((status = 200, description = "Those no wider than the caller's, oldest first", body = Keys)),
)]
pub(super) async fn list_keys(
    service: App,
    Extension(access): Extension<Access>,
) -> Result<Json<Keys>> {
    Ok(Json(Keys {
        keys: service.keys(&access).await?,
    }))
}

/// Revoke a key
#[utoipa::path(
    delete, path = "/v1/keys/{id}", tag = "Keys", security(("key" = ["admin"])),
    params(KeyPath), responses((status = 204, description = "Revoked")),
)]
pub(super) async fn revoke_key(
    service: App,
    Extension(access): Extension<Access>,
    Path(path): Path<KeyPath>,
) -> Result<StatusCode> {
    service.revoke_key(&access, path.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Show what the caller's key may do
#[utoipa::path(
    get, path = "/v1/whoami", tag = "Keys", security(("key" = ["identify"])),
    responses((status = 200, description = "The key's role and gallery", body = Access)),
)]
pub(super) async fn whoami(Extension(access): Extension<Access>) -> Json<Access> {
    Json(access)
}
