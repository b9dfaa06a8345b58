use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Freshness, GalleryPath, created_or_ok};
use crate::error::{Code, Error, Result};
use crate::evaluation::{Options, Report};
use crate::gallery::{Access, GalleryInfo, SettingsPatch};
use crate::http::App;
use crate::http::extract::{Object, Path, Query};
use crate::pipeline::Kind;
use crate::recognition::Method;

#[derive(Serialize, ToSchema)]
pub(super) struct Galleries {
    galleries: Vec<GalleryInfo>,
}

/// List the galleries
#[utoipa::path(
    get, path = "/v1/galleries", tag = "Galleries", security(("key" = ["admin"])),
    responses((status = 200, description = "Those that the key reaches, by name", body = Galleries)),
)]
pub(super) async fn list_galleries(
    service: App,
    Extension(access): Extension<Access>,
) -> Result<Json<Galleries>> {
    Ok(Json(Galleries {
        galleries: service.galleries(&access).await?,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PutQuery {
    /// The same as `pipeline` in the body.
    pipeline: Option<Kind>,
}

/// Create a gallery, or change its settings
#[utoipa::path(
    put, path = "/v1/galleries/{gallery}", tag = "Galleries", security(("key" = ["admin"])),
    params(GalleryPath, PutQuery), request_body = SettingsPatch,
    responses(
        (status = 201, description = "Created", body = GalleryInfo),
        (status = 200, description = "Changed", body = GalleryInfo),
    ),
)]
pub(super) async fn put_gallery(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<PutQuery>,
    settings: Result<Object<SettingsPatch>>,
) -> Result<(StatusCode, Json<GalleryInfo>)> {
    let Object(mut settings) = settings.map_err(|error| match error.code {
        Code::InvalidRequest => Error {
            code: Code::InvalidSettings,
            ..error
        },
        _ => error,
    })?;
    if query
        .pipeline
        .is_some_and(|asked| *settings.pipeline.get_or_insert(asked) != asked)
    {
        return Err(
            Code::PipelineConflict.because("the query and the body name different pipelines")
        );
    }
    let (gallery, created) = service.configure(path.gallery, settings).await?;
    Ok((created_or_ok(created), Json(gallery)))
}

/// Show a gallery's settings and state
#[utoipa::path(
    get, path = "/v1/galleries/{gallery}", tag = "Galleries", security(("key" = ["admin"])),
    params(GalleryPath, Freshness),
    responses((status = 200, description = "The gallery", body = GalleryInfo)),
)]
pub(super) async fn get_gallery(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<Freshness>,
) -> Result<Json<GalleryInfo>> {
    service
        .gallery(&path.gallery, query.min_revision)
        .await
        .map(Json)
}

/// Erase a gallery and everyone in it
#[utoipa::path(
    delete, path = "/v1/galleries/{gallery}", tag = "Galleries", security(("key" = ["admin"])),
    params(GalleryPath), responses((status = 204, description = "Erased")),
)]
pub(super) async fn erase_gallery(
    service: App,
    Path(path): Path<GalleryPath>,
) -> Result<StatusCode> {
    service.erase_gallery(path.gallery).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct TrainQuery {
    /// Train this method as well as the gallery's own.
    method: Option<Method>,
}

/// Wait for training
///
/// Training follows every change by itself. This answers once it has covered all that was enrolled before the call.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/train", tag = "Galleries", security(("key" = ["admin"])),
    params(GalleryPath, TrainQuery),
    responses((status = 200, description = "Trained", body = GalleryInfo)),
)]
pub(super) async fn train(
    service: App,
    Path(path): Path<GalleryPath>,
    Query(query): Query<TrainQuery>,
) -> Result<Json<GalleryInfo>> {
    service.train(&path.gallery, query.method).await.map(Json)
}

/// Measure each method on the gallery's own faces
///
/// Cross-validated errors, plots, faces that look mislabelled, and subjects that look like one person.
#[utoipa::path(
    post, path = "/v1/galleries/{gallery}/evaluate", tag = "Galleries", security(("key" = ["admin"])),
    params(GalleryPath), request_body = Options,
    responses((status = 200, description = "The report", body = Report)),
)]
pub(super) async fn evaluate(
    service: App,
    Path(path): Path<GalleryPath>,
    Object(options): Object<Options>,
) -> Result<Json<Report>> {
    service.evaluate(&path.gallery, options).await.map(Json)
}
