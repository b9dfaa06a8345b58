//! The two runtimes, and the choice between them.

use facespan::{
    pipeline::{FaceChoice, Input},
    vision::RuntimeChoice,
};
use serde_json::Value;

use crate::{
    scenes::{cosine, extractor_on, photo, sightings},
    server::{Server, asset},
};

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS and FACESPAN_TEST_ONNXRUNTIME"]
fn onnx_runtime_finds_the_same_faces_and_features() {
    let extractor = extractor_on(RuntimeChoice::Onnxruntime);
    assert_eq!(
        extractor.networks.as_ref().unwrap().runtime(),
        "onnxruntime"
    );
    for name in ["obama.jpg", "two_people.jpg", "scientists.jpg"] {
        let ours = sightings(photo(name));
        let theirs = extractor
            .probe(&Input::Image(photo(name).into()), FaceChoice::All)
            .unwrap();
        assert_eq!(ours.len(), theirs.len());
        for face in ours {
            let best = theirs
                .iter()
                .map(|other| cosine(&face.features, &other.features))
                .fold(0.0, f32::max);
            assert!(best > 0.995, "{name}: {best}");
        }
    }
}

async fn server_with(library: &str, more: &[(&str, &str)]) -> Server {
    let models = asset("models");
    let models = ("models_dir", models.to_str().unwrap());
    Server::with(&[&[models, ("onnxruntime_library", library)], more].concat()).await
}

/// The runtime that `/readyz` names once a photo has been served.
async fn runtime_in_use(Server { api, .. }: &Server) -> Value {
    api.post("/v1/detect", photo("obama.jpg")).await.expect(200);
    api.get("/readyz").await.expect(200)["runtime"].take()
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn a_missing_library_matters_only_to_those_who_insist_on_it() {
    let server = server_with("/nowhere/lib.so", &[("runtime", "auto")]).await;
    assert_eq!(runtime_in_use(&server).await, "rust");
    let server = server_with("/nowhere/lib.so", &[("runtime", "onnxruntime")]).await;
    let detail = server
        .api
        .post("/v1/detect", photo("obama.jpg"))
        .await
        .refused(503, "models_unavailable");
    assert!(detail.contains("ONNX Runtime"), "{detail}");
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS and FACESPAN_TEST_ONNXRUNTIME"]
async fn a_library_that_is_named_is_used() {
    let library = std::env::var("FACESPAN_TEST_ONNXRUNTIME").unwrap();
    let server = server_with(&library, &[]).await;
    assert_eq!(runtime_in_use(&server).await, "onnxruntime");
}
