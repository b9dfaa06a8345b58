//! `facespan serve`

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, bail};
use serde::Serialize;
use tokio::net::TcpSocket;

use crate::config::Config;
use crate::gallery::{Service, random_key};
use crate::vision::RuntimeChoice;
use crate::{http, telemetry};

/// A shorter key could be guessed.
const ADVISED_KEY_LENGTH: usize = 16;

/// A burst of connections should get its 503s, and not a retransmission timeout.
const BACKLOG: u32 = 4096;

#[derive(clap::Args, Serialize)]
#[command(after_help = "Every setting can also be given as FACESPAN_<NAME> or in --config's file.")]
pub struct Args {
    /// A TOML file of settings
    #[arg(long, env = "FACESPAN_CONFIG", value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// The address to serve on; any but loopback needs a key [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// The folder of the SQLite database [default: facespan-data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// A folder with the photo pipeline's models, instead of fetching them
    #[arg(long, value_name = "DIR")]
    models_dir: Option<PathBuf>,
    /// A PostgreSQL database to use instead of SQLite
    #[arg(long, value_name = "URL")]
    database_url: Option<String>,
    /// The administrator's key; with one, every data call needs a key
    #[arg(long, value_name = "KEY")]
    api_key: Option<String>,
    /// A file that holds the administrator's key
    #[arg(long, value_name = "FILE")]
    api_key_file: Option<PathBuf>,
    /// What runs the photo pipeline's models [default: auto]
    #[arg(long)]
    runtime: Option<RuntimeChoice>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let config = Config::load(args.config.as_deref(), &args)?;
    if config.api_key.is_none() && !config.listen.ip().to_canonical().is_loopback() {
        bail!(
            "{} can be reached from other machines, so it needs a key. Here is a fresh one:\n\n    FACESPAN_API_KEY={}",
            config.listen,
            random_key()
        );
    }
    telemetry::start(&config)?;
    if config
        .api_key
        .as_ref()
        .is_some_and(|key| key.len() < ADVISED_KEY_LENGTH)
    {
        tracing::warn!(
            "the API key is short enough to guess; use {ADVISED_KEY_LENGTH} or more random characters"
        );
    }

    let shutdown = shutdown_signal()?;
    let listener =
        listen(config.listen).with_context(|| format!("cannot listen on {}", config.listen))?;
    let service = Service::start(config).await?;
    let router = http::router(service.clone())?;
    let config = &service.config;
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        workers = config.workers,
        request_memory = %config.request_memory,
        model_memory = %config.model_memory,
        "listening on http://{}",
        listener.local_addr()?
    );

    http::serve(listener, router, config, shutdown).await;
    // What is acknowledged is on disk already, so a database that hangs need not be waited for.
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), service.stop()).await;
    tracing::info!("stopped");
    Ok(())
}

fn listen(address: SocketAddr) -> std::io::Result<tokio::net::TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

#[cfg(unix)]
pub(super) fn shutdown_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once handled, a file that passes the process's size limit fails its write and kills nothing.
    let _ = signal(SignalKind::from_raw(libc::SIGXFSZ))?;
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(super) fn shutdown_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
