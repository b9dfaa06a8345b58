//! Fetching the models from a stand-in for the hub that misbehaves.

use std::{
    io,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Router, body::Body, extract, http::StatusCode, routing::get};
use facespan::vision::{Hub, ModelOptions, Models, ModelsUnavailable};
use futures_util::{StreamExt, stream};
use tempfile::TempDir;

use crate::server::asset;

const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy)]
enum Conduct {
    Refusing,
    Stalling,
    Truncating,
    Corrupting,
    Endless,
    Slow,
    Sound,
}

struct StandIn {
    conduct: Arc<Mutex<Conduct>>,
    hub: Hub,
    cache: TempDir,
}

impl StandIn {
    async fn new(conduct: Conduct) -> Self {
        let conduct = Arc::new(Mutex::new(conduct));
        let shared = conduct.clone();
        let serve = async move |extract::Path(name): extract::Path<String>| {
            respond(*shared.lock().unwrap(), &name)
        };
        let routes = ["face_detection_yunet", "face_recognition_sface"]
            .iter()
            .fold(Router::new(), |routes, repository| {
                routes.route(
                    &format!("/opencv/{repository}/resolve/main/{{name}}"),
                    get(serve.clone()),
                )
            });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let cache = TempDir::new().unwrap();
        let hub = Hub {
            endpoint: format!("http://{}/", listener.local_addr().unwrap()),
            stall: Duration::from_secs(3),
            cache: Some(cache.path().into()),
        };
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self {
            conduct,
            hub,
            cache,
        }
    }

    fn models(&self) -> Arc<Models> {
        Models::from_hub(ModelOptions::default(), self.hub.clone())
    }

    fn behave(&self, conduct: Conduct) {
        *self.conduct.lock().unwrap() = conduct;
    }
}

fn respond(conduct: Conduct, name: &str) -> (StatusCode, Body) {
    let file = || std::fs::read(asset("models").join(name)).unwrap();
    let chunk = |length| io::Result::Ok(vec![7; length]);
    let body = match conduct {
        Conduct::Refusing => return (StatusCode::FORBIDDEN, Body::empty()),
        Conduct::Stalling => {
            Body::from_stream(stream::iter([chunk(1000)]).chain(stream::pending()))
        }
        Conduct::Truncating => Body::from_stream(stream::iter([chunk(1000)])),
        // As long as the detector's file.
        Conduct::Corrupting => Body::from_stream(stream::iter([chunk(232_589)])),
        Conduct::Endless => Body::from_stream(stream::repeat_with(move || chunk(1000))),
        Conduct::Slow => Body::from_stream(stream::iter([file()]).then(async |file| {
            tokio::time::sleep(Duration::from_millis(300)).await;
            io::Result::Ok(file)
        })),
        Conduct::Sound => file().into(),
    };
    (StatusCode::OK, body)
}

fn files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[tokio::test]
async fn a_bad_download_says_why_and_leaves_nothing() {
    for (conduct, cause) in [
        (Conduct::Refusing, "403"),
        (Conduct::Stalling, "timed out"),
        (Conduct::Truncating, "has 1000 bytes"),
        (Conduct::Corrupting, "SHA-256"),
        (Conduct::Endless, "longer than"),
    ] {
        let hub = StandIn::new(conduct).await;
        let message = hub.models().get(PATIENCE).await.err().unwrap().to_string();
        assert!(
            message.contains(cause) && message.contains("--models-dir"),
            "{message}"
        );
        assert!(files_in(hub.cache.path()).is_empty());
    }
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn a_later_call_tries_again_and_a_slow_download_outlives_its_caller() {
    let hub = StandIn::new(Conduct::Refusing).await;
    let models = hub.models();
    assert!(matches!(
        models.get(PATIENCE).await,
        Err(ModelsUnavailable::Failed(_))
    ));
    hub.behave(Conduct::Slow);
    assert!(matches!(
        models.get(Duration::from_millis(10)).await,
        Err(ModelsUnavailable::Pending)
    ));
    crate::server::eventually("the models load", async || models.runtime()).await;
}

#[tokio::test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
async fn the_cache_is_used_while_it_is_sound() {
    let hub = StandIn::new(Conduct::Sound).await;
    hub.models().get(PATIENCE).await.unwrap();
    hub.behave(Conduct::Refusing);
    hub.models().get(PATIENCE).await.unwrap();
    std::fs::write(&files_in(hub.cache.path())[0], "damaged").unwrap();
    assert!(hub.models().get(PATIENCE).await.is_err());
    hub.behave(Conduct::Sound);
    hub.models().get(PATIENCE).await.unwrap();
}
