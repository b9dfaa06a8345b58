//! Holds each call to what the API's description says of it: the role that it needs, and the query
//! parameters that it takes. A call that is not described is refused.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use axum::RequestExt;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;

use super::extract::Path;
use super::problem::method_not_allowed;
use crate::error::{Code, Result};
use crate::gallery::{Name, Role, Service};

pub struct Guard {
    service: Arc<Service>,
    /// By route, then by method.
    rules: HashMap<String, HashMap<Method, Rule>>,
}

struct Rule {
    /// None for the calls that hold no data.
    role: Option<Role>,
    query: Vec<String>,
}

#[derive(Deserialize)]
struct Operation {
    security: [Requirement; 1],
    #[serde(default)]
    parameters: Vec<Parameter>,
}

#[derive(Deserialize)]
struct Requirement {
    key: Option<[Role; 1]>,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    r#in: String,
}

#[derive(Deserialize)]
struct Scope {
    gallery: Option<Name>,
}

impl Guard {
    pub fn new(service: Arc<Service>, description: &Value) -> anyhow::Result<Arc<Self>> {
        let paths =
            HashMap::<String, HashMap<String, Operation>>::deserialize(&description["paths"])
                .context("every call must declare its access rule")?;
        let mut rules = HashMap::<_, HashMap<_, _>>::new();
        for (route, operations) in paths {
            for (
                method,
                Operation {
                    security: [requirement],
                    parameters,
                },
            ) in operations
            {
                let rule = Rule {
                    role: requirement.key.map(|[role]| role),
                    query: parameters
                        .into_iter()
                        .filter(|it| it.r#in == "query")
                        .map(|it| it.name)
                        .collect(),
                };
                rules
                    .entry(route.clone())
                    .or_default()
                    .insert(method.to_uppercase().parse()?, rule);
            }
        }
        Ok(Arc::new(Self { service, rules }))
    }
}

pub async fn check(
    State(guard): State<Arc<Guard>>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let method = if request.method() == Method::HEAD {
        &Method::GET
    } else {
        request.method()
    };
    let rule = guard
        .rules
        .get(route.as_str())
        .and_then(|rules| rules.get(method));
    let rule = rule.ok_or_else(method_not_allowed)?;
    if let Some(role) = rule.role {
        let access = guard.service.authenticate(bearer(request.headers())?)?;
        let Path(Scope { gallery }) = request.extract_parts().await?;
        access.require(role, gallery.as_ref())?;
        request.extensions_mut().insert(access);
    }
    rule.check_query(request.uri().query().unwrap_or_default())?;
    Ok(next.run(request).await)
}

impl Rule {
    fn check_query(&self, query: &str) -> Result<()> {
        let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
        match pairs.iter().find(|(name, _)| !self.query.contains(name)) {
            Some((name, _)) => Err(Code::InvalidQuery.because(format!(
                "unknown query parameter `{name}`; this call takes {}",
                if self.query.is_empty() {
                    "none".into()
                } else {
                    self.query.join(", ")
                }
            ))),
            None => Ok(()),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Result<Option<&str>> {
    let Some(value) = headers.get(header::AUTHORIZATION) else {
        return Ok(None);
    };
    match value.to_str().ok().and_then(|value| value.split_once(' ')) {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Some(key.trim())),
        _ => Err(Code::Unauthorized.because("the Authorization header must be `Bearer KEY`")),
    }
}
