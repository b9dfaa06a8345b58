//! Runs commands as a user would, and stands in for a server that misbehaves.

use std::path::Path;
use std::process::{Output, Stdio};

use axum::Router;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::faces;
use crate::server::facespan;

/// A working folder, with the address of a server in the environment.
pub struct Shell {
    folder: TempDir,
    url: String,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new(url: &str) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            url: url.into(),
        }
    }

    pub fn dir(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, file: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let file = self.dir().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, contents).unwrap();
    }

    /// Three shots of each, as `people/<name>/<shot>.png`. Person n is the nth name.
    pub fn write_people(&self, names: &[&str]) {
        for (person, name) in (0..).zip(names) {
            (0..3).for_each(|shot| {
                self.write(
                    format!("people/{name}/{shot}.png"),
                    faces::png(person, shot),
                )
            });
        }
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::from(facespan());
        command
            .args(words.split(' '))
            .current_dir(self.dir())
            .env("FACESPAN_URL", &self.url);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    pub async fn run(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.command(words)).await
    }
}

impl Outcome {
    pub async fn of(command: &mut Command) -> Self {
        command.output().await.unwrap().into()
    }

    /// Presses Ctrl-C.
    pub async fn of_interrupting(child: Child) -> Self {
        let pid = child.id().unwrap().to_string();
        assert!(
            Command::new("kill")
                .args(["-INT", &pid])
                .status()
                .await
                .unwrap()
                .success()
        );
        child.wait_with_output().await.unwrap().into()
    }

    /// Asserts success, and gives the output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts failure for this reason, and gives the output.
    #[track_caller]
    pub fn fails(self, reason: &str) -> String {
        assert_eq!(self.code, Some(1), "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(reason), "{}", self.stderr);
        self.stdout
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[track_caller]
pub fn parse(text: impl AsRef<str>) -> Value {
    serde_json::from_str(text.as_ref()).unwrap()
}

/// Serves `router` until the test ends, and gives its URL.
pub async fn mock(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}
