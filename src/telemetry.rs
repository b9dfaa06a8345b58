//! Where logs and metrics go.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Context;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{Config, LogFormat};

const BUCKET_SECONDS: [f64; 14] = [
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0, 120.0,
];

/// Samples pile up until they are put in buckets, whether or not anyone scrapes.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(2);

static METRICS: OnceLock<PrometheusHandle> = OnceLock::new();

pub fn start(config: &Config) -> anyhow::Result<()> {
    let level: LevelFilter = config.log_level.parse().context("log_level")?;
    // At any level libraries log only their errors: below that they may quote URIs and values.
    let targets = Targets::new()
        .with_default(level.min(LevelFilter::ERROR))
        .with_target("facespan", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false);
    // A log that cannot be written, as on a full disk, must not fail requests.
    let lines = lines.log_internal_errors(false);
    let lines = match config.log_format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    tracing_subscriber::registry()
        .with(lines)
        .with(targets)
        .try_init()?;

    let recorder = PrometheusBuilder::new()
        .set_buckets(&BUCKET_SECONDS)?
        .install_recorder()?;
    let metrics = METRICS.get_or_init(|| recorder);
    tokio::spawn(async {
        loop {
            tokio::time::sleep(UPKEEP_INTERVAL).await;
            metrics.run_upkeep();
        }
    });
    Ok(())
}

/// Prometheus's text format.
pub fn render() -> String {
    METRICS
        .get()
        .map(PrometheusHandle::render)
        .unwrap_or_default()
}
