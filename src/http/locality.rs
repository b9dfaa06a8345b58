//! Without a key, only this machine's own programs may call. Listening on loopback is not enough:
//! a web page in a local browser, or a proxy, can reach it on a stranger's behalf.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;

use super::App;
use crate::error::{Code, Result};

pub async fn check(service: App, request: Request, next: Next) -> Result<Response> {
    if !service.is_closed()
        && let Some(sign) = foreign_sign(request.headers(), &service.config.cors_origins)
    {
        return Err(Code::ForeignRequest.because(format!(
            "this server has no key, so it refuses {sign}; start it with --api-key to serve others"
        )));
    }
    Ok(next.run(request).await)
}

fn foreign_sign(headers: &HeaderMap, allowed_origins: &[String]) -> Option<&'static str> {
    let text = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let host = text(header::HOST);
    let is_own = |origin: &str| {
        origin
            .strip_prefix("http://")
            .is_some_and(|rest| Some(rest) == host)
    };
    let is_allowed = |origin: &str| allowed_origins.iter().any(|allowed| allowed == origin);

    if headers
        .keys()
        .any(|name| is_added_by_proxies(name.as_str()))
    {
        Some("a request that a proxy forwarded")
    } else if host.is_some_and(|host| !is_loopback(host)) {
        Some("a Host other than localhost")
    } else if text(header::ORIGIN).is_some_and(|origin| !is_own(origin) && !is_allowed(origin)) {
        Some("a request from another site's page")
    } else {
        None
    }
}

fn is_added_by_proxies(header: &str) -> bool {
    header.starts_with("x-forwarded-")
        || matches!(
            header,
            "forwarded" | "via" | "x-real-ip" | "cf-connecting-ip"
        )
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name
                .parse::<IpAddr>()
                .is_ok_and(|ip| ip.to_canonical().is_loopback())
    })
}
