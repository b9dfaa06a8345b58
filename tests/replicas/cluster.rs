//! A PostgreSQL server of one test's own, which it may crash.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;
use tokio::task::block_in_place;

pub struct Cluster {
    pub url: String,
    folder: TempDir,
}

impl Cluster {
    pub fn create() -> Self {
        let mut cluster = Self {
            url: String::new(),
            folder: TempDir::new().unwrap(),
        };
        cluster.url = cluster.order("start").trim().into();
        cluster
    }

    pub fn crash(&self) {
        self.order("stop");
    }

    pub fn start(&self) {
        self.order("start");
    }

    /// The certificate that signed the server's.
    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("ca.crt")
    }

    fn order(&self, action: &str) -> String {
        let output = block_in_place(|| self.script(action));
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn script(&self, action: &str) -> Output {
        let mut script = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/postgres"));
        script.arg(action).arg(self.folder.path()).output().unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.script("stop");
    }
}
