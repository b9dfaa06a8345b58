//! What the commands that call a server share: its address, the key, retries and refusals.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use indicatif::ProgressBar;
use reqwest::{Body, Method, RequestBuilder, Response, Url, header, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::AsyncRead;
use tokio_util::io::ReaderStream;

use super::refusal::Refusal;
use crate::config::Config;
use crate::gallery::{Access, Name};

/// Stands for standard input or output in place of a file.
pub const STANDARD_STREAM: &str = "-";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long one call goes on obeying `Retry-After`.
const PATIENCE: Duration = Duration::from_secs(120);

const CHUNK_BYTES: usize = 256 << 10;

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Server")]
pub struct Connection {
    /// The server's address [default: that of `serve`, http://127.0.0.1:8080]
    #[arg(long, global = true, env = "FACESPAN_URL", value_parser = parse_url)]
    #[serde(skip)]
    url: Option<Url>,
    /// The key; FACESPAN_API_KEY keeps it out of the process list
    #[arg(long, global = true, value_name = "KEY")]
    api_key: Option<String>,
    /// A file that holds the key
    #[arg(long, global = true, value_name = "FILE")]
    api_key_file: Option<PathBuf>,
    /// The server's settings, to take the address and the key from
    #[arg(long, global = true, env = "FACESPAN_CONFIG", value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Target {
    /// The gallery [default: the key's own, or `default`]
    #[arg(long, env = "FACESPAN_GALLERY", value_name = "NAME")]
    gallery: Option<Name>,
    #[command(flatten)]
    connection: Connection,
}

pub struct Client {
    http: reqwest::Client,
    base: Url,
    key: Option<String>,
}

impl Connection {
    pub fn open(&self) -> Result<Client> {
        let config = Config::load(self.config.as_deref(), self)?;
        let base = match &self.url {
            Some(url) => url.clone(),
            None => parse_url(&format!("http://{}", reachable(config.listen)))?,
        };
        #[expect(deprecated, reason = "the other provider needs more to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // Photos go where the user said: not on to a redirect's target, nor in the clear to a proxy.
        let mut http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none());
        if base.scheme() == "http" {
            http = http.no_proxy().tls_certs_only([]);
        }
        Ok(Client {
            http: http.build()?,
            base,
            key: config.api_key,
        })
    }
}

impl Target {
    pub async fn open(self) -> Result<(Client, Name)> {
        let client = self.connection.open()?;
        let gallery = match self.gallery {
            Some(gallery) => gallery,
            None => {
                let whoami = client.request(Method::GET, &["v1", "whoami"]);
                client.json::<Access>(whoami).await?.usual_gallery()
            }
        };
        Ok((client, gallery))
    }
}

fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("expected an address such as http://127.0.0.1:8080")
}

/// A server that listens on every address is reached on loopback.
fn reachable(mut listen: SocketAddr) -> SocketAddr {
    match listen.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => listen.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => listen.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    listen
}

impl Client {
    /// Each of `path` is one segment, whatever it holds.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        let request = self.http.request(method, url);
        match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    /// Any answer but a success is a [`Refusal`].
    pub async fn send_once(&self, request: RequestBuilder) -> Result<Response> {
        let response = (request.send().await.map_err(reqwest::Error::without_url))
            .with_context(|| format!("no answer from {self}; is facespan running there?"))?;
        match response.status().is_success() {
            true => Ok(response),
            false => Err(Refusal::read(response).await.into()),
        }
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        patiently(async || self.send_once(copy(&request)?).await).await
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.parse(self.send(request).await?).await
    }

    pub async fn parse<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        (response.json().await.map_err(reqwest::Error::without_url))
            .with_context(|| format!("{self} did not answer as facespan does"))
    }

    /// Streams `file` as the body, and counts its bytes on `progress`.
    pub async fn upload(
        &self,
        request: RequestBuilder,
        file: &Path,
        progress: &ProgressBar,
    ) -> Result<Response> {
        if file == Path::new(STANDARD_STREAM) {
            let request = request.body(body(tokio::io::stdin(), progress));
            return self.send_once(request).await;
        }
        let open = async || tokio::fs::File::open(file).await.map_err(Refusal::from);
        let metadata = tokio::fs::metadata(file).await.map_err(Refusal::from)?;
        if metadata.is_dir() {
            return Err(
                Refusal::from(std::io::Error::from(std::io::ErrorKind::IsADirectory)).into(),
            );
        }
        // A pipe cannot be read again, and what is left of it must not pass for the whole.
        if !metadata.is_file() {
            let request = request.body(body(open().await?, progress));
            return self.send_once(request).await;
        }
        progress.set_length(metadata.len());
        let request = request.header(header::CONTENT_LENGTH, metadata.len());
        patiently(async || {
            progress.set_position(0);
            let request = copy(&request)?.body(body(open().await?, progress));
            self.send_once(request).await
        })
        .await
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.base.origin().ascii_serialization().fmt(f)
    }
}

fn body(source: impl AsyncRead + Send + 'static, progress: &ProgressBar) -> Body {
    let progress = progress.clone();
    let chunks = ReaderStream::with_capacity(source, CHUNK_BYTES);
    Body::wrap_stream(chunks.inspect_ok(move |chunk| progress.inc(chunk.len() as u64)))
}

fn copy(request: &RequestBuilder) -> Result<RequestBuilder> {
    request.try_clone().context("the request is not valid")
}

/// Calls again for as long as a busy server asks for that.
async fn patiently(call: impl AsyncFn() -> Result<Response>) -> Result<Response> {
    let started = Instant::now();
    loop {
        let outcome = call().await;
        let refusal = outcome.as_ref().err().and_then(|it| it.downcast_ref());
        match refusal.and_then(Refusal::retry_after) {
            Some(wait) if wait < PATIENCE.saturating_sub(started.elapsed()) => {
                tokio::time::sleep(wait).await;
            }
            _ => return outcome,
        }
    }
}
