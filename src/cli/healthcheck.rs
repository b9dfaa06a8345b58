//! `facespan healthcheck`, for images that have no curl.

use std::time::Duration;

use anyhow::ensure;
use reqwest::Method;
use serde_json::Value;

use super::client::Connection;
use super::terminal::print;

const TIMEOUT: Duration = Duration::from_secs(4);

pub async fn run(connection: Connection) -> anyhow::Result<()> {
    let client = connection.open()?;
    let request = client.request(Method::GET, &["readyz"]).timeout(TIMEOUT);
    let answer: Value = client.parse(client.send_once(request).await?).await?;
    ensure!(answer["status"] == "ready", "{client} is not facespan");
    Ok(print("ready")?)
}
