//! The server's settings. `config/default.toml` documents each of them.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use bytesize::ByteSize;
use figment::Figment;
use figment::providers::{Env, Format, Serialized, Toml};
use figment::value::Value;
use serde::{Deserialize, Serialize};
use sysinfo::{ProcessesToUpdate, System};

use crate::vision::RuntimeChoice;

const DEFAULTS: &str = include_str!("../config/default.toml");

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub listen: SocketAddr,
    pub api_key: Option<String>,
    api_key_file: Option<PathBuf>,
    pub cors_origins: Vec<String>,

    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    pub database_connections: u32,
    #[serde(with = "humantime_serde")]
    pub max_staleness: Duration,

    pub models_dir: Option<PathBuf>,
    pub runtime: RuntimeChoice,
    pub onnxruntime_library: Option<PathBuf>,

    pub workers: usize,
    pub queue: usize,
    pub request_memory: ByteSize,
    pub model_memory: ByteSize,

    #[serde(with = "humantime_serde")]
    pub stall_timeout: Duration,
    #[serde(with = "humantime_serde")]
    pub upload_timeout: Duration,
    #[serde(with = "humantime_serde")]
    pub shutdown_timeout: Duration,

    pub max_request_size: ByteSize,
    pub max_megapixels: u32,
    pub max_faces_per_photo: usize,
    pub max_images_per_enrolment: usize,
    pub max_faces_per_subject: i64,
    pub max_faces_per_gallery: i64,
    pub max_faces_per_crop_gallery: i64,
    pub max_vector_values: usize,
    pub max_size_pixels: u64,
    pub max_metadata_size: ByteSize,

    pub log_level: String,
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

impl Config {
    /// Layers `flags` over the environment, over `file`, over the defaults.
    pub fn load(file: Option<&Path>, flags: impl Serialize) -> anyhow::Result<Self> {
        let mut layers = Figment::from(Toml::string(DEFAULTS));
        if let Some(file) = file {
            let text = std::fs::read_to_string(file)
                .with_context(|| format!("cannot read {}", file.display()))?;
            layers = layers.merge(Toml::string(&text));
        }
        // Other variables share the prefix: the clients' own, and those that Kubernetes
        // derives from a service called facespan.
        let environment = Env::prefixed("FACESPAN_").filter(|name| is_setting(name.as_str()));
        // As text, or a key of digits would be read as a number and lose its leading zeros.
        let variables = environment.iter().filter(|(_, text)| !text.is_empty());
        let variables = variables.map(|(name, text)| variable(name.as_str(), text));
        let mut given = Value::serialize(flags)?.into_dict().unwrap_or_default();
        given.retain(|_, value| value.to_empty().is_none());
        let layers = variables
            .fold(layers, Figment::merge)
            .merge(Serialized::defaults(given));

        let mut config: Self = layers.extract_lossy().map_err(explain)?;
        config.read_key()?;
        config.size_from_machine()?;
        ensure!(
            config.database_connections > 1,
            "database_connections must be at least 2"
        );
        Ok(config)
    }

    fn read_key(&mut self) -> anyhow::Result<()> {
        self.api_key = self.api_key.take().filter(|key| !key.trim().is_empty());
        if let Some(file) = &self.api_key_file {
            if self.api_key.is_some() {
                bail!("set api_key or api_key_file, not both");
            }
            let key = std::fs::read_to_string(file)
                .with_context(|| format!("cannot read api_key_file {}", file.display()))?;
            self.api_key = Some(key);
        }
        if let Some(key) = &mut self.api_key {
            *key = key.trim_start_matches('\u{feff}').trim().to_owned();
            ensure!(
                !key.is_empty() && key.bytes().all(|b| b == b' ' || b.is_ascii_graphic()),
                "the API key must be one line of printable ASCII, as it travels in a header"
            );
        }
        Ok(())
    }

    fn size_from_machine(&mut self) -> anyhow::Result<()> {
        if self.workers == 0 {
            self.workers = std::thread::available_parallelism().map_or(1, usize::from);
        }
        if self.queue == 0 {
            self.queue = 32 * self.workers;
        }
        let memory = memory_limit()?;
        if self.request_memory.0 == 0 {
            // Enough for one of the largest photos, and for a camera's photo on every worker.
            let useful = ByteSize::mib(64).0 * self.workers.max(20) as u64;
            self.request_memory.0 = useful.min(memory / 4);
        }
        if self.model_memory.0 == 0 {
            self.model_memory.0 = memory / 2;
        }
        Ok(())
    }
}

/// A variable as a layer. The one list is given with commas between its items.
fn variable(name: &str, text: String) -> Serialized<Value> {
    let value = match name {
        "cors_origins" => {
            let items = text
                .split([',', '[', ']', '"', ' '])
                .filter(|item| !item.is_empty());
            items.collect::<Vec<_>>().into()
        }
        _ => text.into(),
    };
    Serialized::default(name, value)
}

/// Names the setting. The library's own wording would cite this source file as the culprit.
fn explain(error: figment::Error) -> anyhow::Error {
    match error.path.join(".") {
        setting if setting.is_empty() => {
            // A syntax error quotes its line behind a `|`, and that line may hold a password.
            let text = error.kind.to_string();
            let unquoted: Vec<_> = text.lines().filter(|line| !line.contains(" |")).collect();
            anyhow!("the settings are not valid: {}", unquoted.join("; "))
        }
        setting => anyhow!("the setting `{setting}` is not valid: {}", error.kind),
    }
}

/// Whether `default.toml` has a line for this setting, commented out or not.
fn is_setting(name: &str) -> bool {
    DEFAULTS
        .lines()
        .filter_map(|line| line.trim_start_matches("# ").split_once(" = "))
        .any(|(setting, _)| setting.eq_ignore_ascii_case(name))
}

/// The machine's memory, or the container's if that is less.
fn memory_limit() -> anyhow::Result<u64> {
    let mut system = System::new().context("cannot read this machine's memory size")?;
    system.refresh_memory();
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
        system.process(pid)?.cgroup_limits()
    });
    Ok(own_group
        .into_iter()
        .chain(system.cgroup_limits())
        .map(|group| group.total_memory)
        .fold(system.total_memory(), u64::min))
}
