//! What the official SDK cannot reach, or needs no models. `.ci/checks/sdks` runs the SDK itself.

mod access;
mod collection;
mod photos;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::forms::form;
use crate::server::{Client, Reply, Server};

struct CompreFace {
    http: Client,
    key: String,
}

impl CompreFace {
    fn new(server: &Server, key: &str) -> Self {
        Self {
            http: server.api.with_key(None),
            key: key.into(),
        }
    }

    /// On a `crop` gallery, which needs no models.
    async fn on_crops(server: &Server) -> Self {
        server
            .api
            .put("/v1/galleries/default", json!({"pipeline": "crop"}))
            .await
            .expect(201);
        Self::new(server, &server.key("admin", None).await)
    }

    /// `call` is a method and a path.
    fn request(&self, call: &str) -> RequestBuilder {
        let (method, path) = call.split_once(' ').unwrap();
        let method: Method = method.parse().unwrap();
        self.http
            .request(method, &format!("/api/v1{path}"))
            .header("x-api-key", &self.key)
    }

    async fn call(&self, call: &str) -> Reply {
        Reply::to(self.request(call)).await
    }

    async fn json(&self, call: &str, body: Value) -> Reply {
        Reply::to(self.request(call).json(&body)).await
    }

    async fn upload(&self, path: &str, file: &[u8]) -> Reply {
        Reply::to(
            self.request(&format!("POST {path}"))
                .multipart(form(&[("file", file)])),
        )
        .await
    }

    /// Gives the example's id.
    async fn add(&self, subject: &str, file: &[u8]) -> String {
        let example = self
            .upload(&format!("/recognition/faces?subject={subject}"), file)
            .await;
        example.expect(201)["image_id"].as_str().unwrap().into()
    }
}

impl Reply {
    /// Asserts a refusal in CompreFace's format.
    #[track_caller]
    fn numbered(&self, status: u16, code: u8) {
        let body = self.expect(status);
        assert_eq!(
            body,
            json!({"message": body["message"].as_str().unwrap(), "code": code})
        );
        assert_eq!(self.headers["content-type"], "application/json");
    }
}
