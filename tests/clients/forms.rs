//! What the protocols' tests send: photos, forms and keys.

use reqwest::multipart::{Form, Part};
use serde_json::json;

use crate::server::{Server, asset};

pub fn photo(name: &str) -> Vec<u8> {
    std::fs::read(asset(&format!("data/photos/{name}.jpg"))).unwrap()
}

/// Sent in chunks, with no declared length, as Double Take does.
pub fn form(files: &[(&str, &[u8])]) -> Form {
    files.iter().fold(Form::new(), |form, (name, bytes)| {
        let chunks = futures_util::stream::iter([std::io::Result::Ok(bytes.to_vec())]);
        let part = Part::stream(reqwest::Body::wrap_stream(chunks));
        form.part(name.to_string(), part.file_name("image"))
    })
}

impl Server {
    pub async fn key(&self, role: &str, gallery: Option<&str>) -> String {
        let created = self
            .api
            .post("/v1/keys", json!({"role": role, "gallery": gallery}))
            .await;
        created.expect(201)["key"].as_str().unwrap().into()
    }
}
