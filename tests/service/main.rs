//! The HTTP API, called as a client would call the real binary.

mod access;
mod backup;
mod description;
mod enrolment;
mod erasure;
#[path = "../support/faces.rs"]
mod faces;
mod galleries;
mod identification;
mod limits;
mod observability;
mod real_faces;
#[path = "../support/server.rs"]
mod server;
mod start;
mod stored_data;
mod subjects;
mod uploads;
#[path = "../support/vectors.rs"]
mod vectors;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use self::server::{Client, Reply, Server, encode};

/// Calls on one gallery. Drawn faces go with the `crop` pipeline, and made-up embeddings with `vector`.
struct Gallery {
    api: Client,
    path: String,
}

impl Server {
    fn gallery(&self, name: &str) -> Gallery {
        let path = format!("/v1/galleries/{}", encode(name));
        Gallery {
            api: self.api.clone(),
            path,
        }
    }
}

impl Gallery {
    fn at(&self, rest: &str) -> String {
        format!("{}{rest}", self.path)
    }

    fn subject(&self, name: &str, rest: &str) -> String {
        self.at(&format!("/subjects/{}{rest}", encode(name)))
    }

    async fn show(&self) -> Value {
        self.api.get(&self.path).await.expect(200)
    }

    async fn train(&self) -> Value {
        self.api.post(&self.at("/train"), "").await.expect(200)
    }

    async fn import(&self, lines: &str) {
        self.api.post(&self.at("/import"), lines).await.expect(200);
    }

    /// Three shots of `person`.
    async fn enrol_drawn(&self, name: &str, person: u64) -> Value {
        let images = [0, 1, 2].map(|shot| base64(&faces::png(person, shot)));
        let path = self.subject(name, "/faces?pipeline=crop");
        self.api
            .post(&path, json!({"images": images}))
            .await
            .expect(201)
    }

    async fn send_vectors(&self, name: &str, vectors: &[Vec<f32>]) -> Reply {
        let path = self.subject(name, "/faces?pipeline=vector");
        self.api.post(&path, json!({"vectors": vectors})).await
    }

    /// Three shots of `person`.
    async fn enrol_vectors(&self, name: &str, person: u64) -> Value {
        let shots = [0, 1, 2].map(|shot| vectors::vector(person, shot));
        self.send_vectors(name, &shots).await.expect(201)
    }

    /// The one face in the answer about a new shot of `person`.
    async fn identify_vector(&self, person: u64) -> Value {
        let probe = json!({"vector": vectors::vector(person, 99)});
        self.api
            .post(&self.at("/identify"), probe)
            .await
            .expect(200)["faces"][0]
            .take()
    }

    async fn identify_drawn(&self, person: u64) -> Value {
        let probe = faces::png(person, 99);
        self.api
            .post(&self.at("/identify"), probe)
            .await
            .expect(200)["faces"][0]
            .take()
    }

    async fn names(&self) -> Vec<String> {
        let page = self
            .api
            .get(&self.at("/subjects?limit=1000"))
            .await
            .expect(200);
        column(&page["subjects"], "subject")
    }
}

fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// A text field of each item.
fn column(items: &Value, field: &str) -> Vec<String> {
    let items = items.as_array().unwrap().iter();
    items
        .map(|item| item[field].as_str().unwrap().into())
        .collect()
}
