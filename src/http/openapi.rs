//! The API's description, made from its handlers, and the page that shows it.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use bytes::Bytes;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::problem::{self, Problem};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "facespan",
        description = "Enrol people, then POST a photo to learn who is in it. \
            Each call names the least role that its key needs: `identify`, `enroll` or `admin`.",
    ),
    components(schemas(Problem, crate::gallery::ImportMode))
)]
struct Outline;

/// Splits the routes from their description, and adds to it what all calls have in common.
pub fn describe<S: Clone + Send + Sync + 'static>(routes: OpenApiRouter<S>) -> (Router<S>, Value) {
    let (router, description) = OpenApiRouter::with_openapi(Outline::openapi())
        .merge(routes)
        .split_for_parts();
    let mut description = json!(description);
    description["components"]["securitySchemes"] =
        json!({"key": {"type": "http", "scheme": "bearer"}});

    let problem =
        json!({problem::MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    let file = json!({"type": "string", "format": "binary"});
    for operation in children(&mut description["paths"]).flat_map(children) {
        operation["responses"]["default"] = json!({"description": "Refused", "content": problem});
        if let Some(bodies) = operation.pointer_mut("/requestBody/content")
            && bodies.pointer("/application~1json/schema/$ref")
                == Some(&json!("#/components/schemas/Inputs"))
        {
            let files = json!({"type": "object", "properties": {"files": {"type": "array", "items": file}}});
            bodies["multipart/form-data"] = json!({"schema": files});
            bodies["application/octet-stream"] = json!({"schema": file});
        }
    }
    (router, description)
}

fn children(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object
        .as_object_mut()
        .into_iter()
        .flat_map(|fields| fields.values_mut())
}

pub fn routes<S: Clone + Send + Sync + 'static>(description: &Value) -> anyhow::Result<Router<S>> {
    let yaml = Bytes::from(yaml_serde::to_string(description)?);
    // By default the page would send the description's address to an outside validator.
    let page = SwaggerUi::new("/docs").config(
        Config::from("../openapi.yaml")
            .use_base_layout()
            .validator_url("none"),
    );
    let description = get(async || ([(header::CONTENT_TYPE, "application/yaml")], yaml));
    Ok(Router::from(page).route("/openapi.yaml", description))
}
