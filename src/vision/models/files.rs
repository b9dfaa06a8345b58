//! The model files: read from a folder or fetched from the hub, and never trusted unchecked.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, Copy)]
pub struct ModelFile {
    pub repository: &'static str,
    pub name: &'static str,
    pub bytes: usize,
    pub sha256: &'static str,
}

pub const DETECTOR: ModelFile = ModelFile {
    repository: "opencv/face_detection_yunet",
    name: "face_detection_yunet_2023mar.onnx",
    bytes: 232_589,
    sha256: "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
};

pub const EMBEDDER: ModelFile = ModelFile {
    repository: "opencv/face_recognition_sface",
    name: "face_recognition_sface_2021dec_int8bq.onnx",
    bytes: 10_667_852,
    sha256: "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
};

impl ModelFile {
    pub async fn read(self, dir: &Path) -> Result<Vec<u8>> {
        let path = dir.join(self.name);
        let read = async { self.checked(tokio::fs::read(&path).await?) };
        read.await
            .with_context(|| format!("cannot use {}", path.display()))
    }

    fn checked(self, contents: Vec<u8>) -> Result<Vec<u8>> {
        ensure!(
            contents.len() == self.bytes,
            "it has {} bytes, not {}",
            contents.len(),
            self.bytes
        );
        ensure!(
            hex::encode(Sha256::digest(&contents)) == self.sha256,
            "its SHA-256 is not {}",
            self.sha256
        );
        Ok(contents)
    }
}

/// Hugging Face, or a mirror of it.
#[derive(Debug, Clone)]
pub struct Hub {
    pub endpoint: String,
    /// How long a download may go without receiving a byte.
    pub stall: Duration,
    /// Where downloads are kept; none for a user without a home.
    pub cache: Option<PathBuf>,
}

impl Hub {
    pub fn from_env() -> Self {
        let mirror = std::env::var("HF_ENDPOINT")
            .ok()
            .filter(|url| !url.is_empty());
        Self {
            endpoint: mirror.unwrap_or_else(|| "https://huggingface.co".into()),
            stall: Duration::from_secs(20),
            cache: dirs::cache_dir().map(|cache| cache.join("facespan").join("models")),
        }
    }

    pub(super) fn cache(&self) -> Result<&Path> {
        self.cache
            .as_deref()
            .context("this user has no cache folder")
    }

    /// The file in `dir`, downloaded first unless a sound copy is there.
    pub(super) async fn fetch(&self, file: ModelFile, dir: &Path) -> Result<Vec<u8>> {
        if let Ok(contents) = file.read(dir).await {
            return Ok(contents);
        }
        tracing::info!(file = file.name, bytes = file.bytes, "downloading a model");
        let contents = self
            .download(file)
            .await
            .with_context(|| format!("cannot download {}", file.name))?;
        let path = dir.join(file.name);
        tokio::task::spawn_blocking(move || {
            save(&contents, &path).with_context(|| format!("cannot write {}", path.display()))?;
            Ok(contents)
        })
        .await?
    }

    async fn download(&self, file: ModelFile) -> Result<Vec<u8>> {
        // An error only means that the process has chosen its TLS provider already.
        #[expect(
            deprecated,
            reason = "the other provider needs more than a C compiler to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder()
            .user_agent(concat!("facespan/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(self.stall)
            .read_timeout(self.stall)
            .build()?;
        let endpoint = self.endpoint.trim_end_matches('/');
        let url = format!("{endpoint}/{}/resolve/main/{}", file.repository, file.name);
        let mut response = client.get(url).send().await?.error_for_status()?;
        let mut contents = Vec::with_capacity(file.bytes);
        while let Some(chunk) = response.chunk().await? {
            contents.extend_from_slice(&chunk);
            ensure!(
                contents.len() <= file.bytes,
                "it is longer than {} bytes",
                file.bytes
            );
        }
        file.checked(contents)
    }
}

/// Writes under another name first, so that no reader ever sees half a file.
fn save(contents: &[u8], path: &Path) -> Result<()> {
    let dir = path.parent().context("it has no folder")?;
    std::fs::create_dir_all(dir)?;
    // Models are public, and are often pulled by one user for a service that runs as another.
    let mut draft =
        tempfile::Builder::new().make_in(dir, |path| std::fs::File::create_new(path))?;
    draft.write_all(contents)?;
    draft.persist(path)?;
    Ok(())
}
