//! Replicas, and numbered people whose faces are vectors.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::server::{Client, Reply, Server, eventually};
use crate::vectors::vector;

pub const GALLERY: &str = "/v1/galleries/g";
pub const KEY: &str = "the-administrators-key";

/// How soon every replica shows a change.
pub const PROMISE: Duration = Duration::from_secs(2);

pub async fn replica(url: &str) -> Server {
    Server::with(&[("database_url", url), ("api_key", KEY)]).await
}

/// All started at the same moment.
pub async fn replicas<const N: usize>(url: &str) -> [Server; N] {
    let servers = join_all([url; N].map(replica)).await;
    servers.try_into().ok().unwrap()
}

pub async fn until_ready(api: &Client) {
    let ready = async || (api.get("/readyz").await.status == 200).then_some(());
    eventually("the replica is ready", ready).await;
}

pub fn face(person: u64) -> Value {
    json!({ "vector": vector(person, 0) })
}

pub fn subject(person: u64) -> String {
    format!("{GALLERY}/subjects/{person}")
}

pub fn faces_of(person: u64) -> String {
    format!("{}/faces?pipeline=vector", subject(person))
}

/// Returns the revision.
pub async fn enrol(api: &Client, person: u64) -> i64 {
    let enrolled = api.post(&faces_of(person), face(person)).await.expect(201);
    enrolled["revision"].as_i64().unwrap()
}

pub async fn identify(api: &Client, person: u64, query: &str) -> Reply {
    api.post(&format!("{GALLERY}/identify?{query}"), face(person))
        .await
}

/// Whether the server names `person`. It must answer.
pub async fn knows(api: &Client, person: u64, query: &str) -> bool {
    let answer = identify(api, person, query).await.expect(200);
    answer["faces"][0]["subject"] == person.to_string().as_str()
}

/// What the server says of each of `people`, once it has trained on everything.
pub async fn answers(api: &Client, people: impl IntoIterator<Item = u64>) -> Vec<Value> {
    api.post(&format!("{GALLERY}/train"), "").await.expect(200);
    let mut answers = Vec::new();
    for person in people {
        answers.push(identify(api, person, "").await.expect(200));
    }
    answers
}
