//! The real binary on a free port, and a client for it.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;

/// Generous, since tests share the machine. Nothing is measured against it.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Server {
    pub api: Client,
    process: Child,
    folder: TempDir,
    settings: Vec<(String, String)>,
}

/// The binary with no settings from the environment.
pub fn facespan() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facespan"));
    for (name, _) in std::env::vars() {
        if name.starts_with("FACESPAN_") {
            command.env_remove(name);
        }
    }
    command
}

/// A path in the folder of real faces and models.
pub fn asset(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("FACESPAN_TEST_ASSETS").expect("FACESPAN_TEST_ASSETS")).join(path)
}

impl Server {
    /// With default settings, and no models.
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with_models() -> Self {
        Self::with(&[("models_dir", asset("models").to_str().unwrap())]).await
    }

    /// Settings go by their names in `config/default.toml`. The client gets `api_key`, if there is one.
    pub async fn with(settings: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let settings: Vec<_> = settings
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        let (process, api) = launch(folder.path(), &settings).await;
        Self {
            api,
            process,
            folder,
            settings,
        }
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    pub async fn terminate(&mut self) -> ExitStatus {
        assert!(
            Command::new("kill")
                .arg(self.pid().to_string())
                .status()
                .unwrap()
                .success()
        );
        eventually("the server exits", async || {
            self.process.try_wait().unwrap()
        })
        .await
    }

    /// Kills the server if it is running, and starts it on the same data and another port.
    pub async fn restart(&mut self) {
        self.restart_with(&[]).await;
    }

    pub async fn restart_with(&mut self, settings: &[(&str, &str)]) {
        self.kill();
        self.settings.extend(
            settings
                .iter()
                .map(|&(name, value)| (name.into(), value.into())),
        );
        (self.process, self.api) = launch(self.folder.path(), &self.settings).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            log.lines()
                .filter(|line| !line.contains(" INFO "))
                .for_each(|line| eprintln!("server: {line}"));
        }
    }
}

async fn launch(folder: &Path, settings: &[(String, String)]) -> (Child, Client) {
    let log = folder.join("log");
    let mut process = facespan()
        .env("FACESPAN_LISTEN", "127.0.0.1:0")
        .env("FACESPAN_DATA_DIR", folder.join("data"))
        .env("FACESPAN_MODELS_DIR", folder.join("no-models"))
        .envs(
            settings
                .iter()
                .map(|(name, value)| (format!("FACESPAN_{}", name.to_uppercase()), value)),
        )
        .stdout(Stdio::null())
        .stderr(File::create(&log).unwrap())
        .spawn()
        .unwrap();
    let address = eventually("the server listens", async || {
        let text = std::fs::read_to_string(&log).unwrap();
        assert!(
            process.try_wait().unwrap().is_none(),
            "the server did not start: {text}"
        );
        Some(
            text.split_once("listening on ")?
                .1
                .split_once([' ', '"'])?
                .0
                .to_owned(),
        )
    });
    let key = settings
        .iter()
        .rfind(|(name, _)| name == "api_key")
        .map(|(_, key)| key.as_str());
    let api = Client::new(&address.await).with_key(key);
    eventually("the server is ready", async || {
        (api.get("/readyz").await.status == 200).then_some(())
    })
    .await;
    (process, api)
}

/// Polls until `check` gives a value.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10).max(started.elapsed() / 20)).await;
    }
}

/// A name as one segment of a path.
pub fn encode(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    key: Option<String>,
    http: reqwest::Client,
}

/// A request's body: JSON, or bytes with no content type.
pub trait Content {
    fn attach(self, request: RequestBuilder) -> RequestBuilder;
}

impl Content for Value {
    fn attach(self, request: RequestBuilder) -> RequestBuilder {
        request.json(&self)
    }
}

impl Content for Vec<u8> {
    fn attach(self, request: RequestBuilder) -> RequestBuilder {
        request.body(self)
    }
}

impl Content for &str {
    fn attach(self, request: RequestBuilder) -> RequestBuilder {
        request.body(self.to_owned())
    }
}

impl Client {
    pub fn new(url: &str) -> Self {
        #[expect(
            deprecated,
            reason = "it is the provider that the server is built with"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        Self {
            url: url.into(),
            key: None,
            http,
        }
    }

    pub fn with_key(&self, key: Option<&str>) -> Self {
        Self {
            key: key.map(Into::into),
            ..self.clone()
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: impl Content) -> Reply {
        Reply::to(body.attach(self.request(Method::POST, path))).await
    }

    pub async fn put(&self, path: &str, body: impl Content) -> Reply {
        Reply::to(body.attach(self.request(Method::PUT, path))).await
    }

    pub async fn patch(&self, path: &str, body: impl Content) -> Reply {
        Reply::to(body.attach(self.request(Method::PATCH, path))).await
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::try_to(request).await.unwrap()
    }

    pub async fn try_to(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        Ok(Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.bytes().await?.into(),
        })
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Asserts the status, and gives the JSON, or null for another kind of body.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// Asserts a problem, and gives its detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let problem = self.expect(status);
        assert_eq!(problem["code"], code, "{problem}");
        assert_eq!(self.headers["content-type"], "application/problem+json");
        problem["detail"].as_str().unwrap().into()
    }
}
