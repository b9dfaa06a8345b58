//! `facespan enroll`: a call for each image, so that a bad one costs no other.

use std::collections::HashSet;
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio_util::io::ReaderStream;

use super::client::{Client, Target};
use super::refusal::Refusal;
use super::serve::shutdown_signal;
use super::terminal::{cell, plain, print, progress_bar};
use crate::evaluation::folder::{self, Labelled};
use crate::gallery::Name;
use crate::pipeline::{FaceChoice, Kind};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of DIR/<subject>/<images>
    dir: PathBuf,
    #[command(flatten)]
    options: Options,
    /// How many images are sent at once
    #[arg(long, short, value_name = "N", default_value = "8")]
    jobs: NonZero<usize>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Options {
    /// The pipeline of a new gallery; it must agree with an existing one [default: photo]
    #[arg(long)]
    pipeline: Option<Kind>,
    /// Which face of a photo: only, largest, central, all or an index
    #[arg(long, default_value = "only")]
    face: FaceChoice,
    /// Accepts an image that another subject has
    #[arg(long)]
    force: bool,
}

struct Enroller {
    client: Client,
    gallery: Name,
    options: Options,
}

#[derive(Default, Serialize)]
struct Report {
    enrolled: usize,
    already_enrolled: usize,
    refused: Vec<Refused>,
}

#[derive(Serialize)]
struct Refused {
    file: String,
    #[serde(flatten)]
    refusal: Refusal,
}

pub async fn run(args: Args) -> Result<()> {
    ensure!(
        args.options.pipeline != Some(Kind::Vector),
        "enroll takes images; `facespan import` loads vectors"
    );
    let mut report = Report::default();
    let subjects = list(&args.dir, &mut report)?;
    let (client, gallery) = args.target.open().await?;
    let enroller = Enroller {
        client,
        gallery,
        options: args.options,
    };

    let interrupted = shutdown_signal()?;
    let outcome = tokio::select! {
        outcome = enroller.enrol_all(&subjects, args.jobs.get(), &mut report) => outcome,
        () = interrupted => Err(anyhow!("interrupted; run the same command again to go on")),
    };
    report.refused.sort_by(|a, b| a.file.cmp(&b.file));
    report.print(args.json)?;
    outcome?;
    ensure!(report.refused.is_empty(), "some images were refused");
    Ok(())
}

/// Each subject with their images. An image that has no usable subject is refused.
fn list(dir: &Path, report: &mut Report) -> Result<Vec<(Name, Vec<PathBuf>)>> {
    let unreadable = |error: io::Error| anyhow!("cannot read {dir:?}: {}", plain(error));
    let found = folder::labelled_images(dir).map_err(unreadable)?;
    ensure!(
        !found.is_empty(),
        "{dir:?} has no images in subfolders; give each subject a folder of their own"
    );
    for entry in dir.read_dir().map_err(unreadable)? {
        let file = entry.map_err(unreadable)?.path();
        let hidden = (file.file_name()).is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        if !hidden && file.is_file() && folder::is_image(&file) {
            let advice = "it is in no subject's folder; move it into one";
            report.refuse(&file, Refusal::new("no_subject", advice));
        }
    }
    let mut subjects = Vec::new();
    for Labelled { subject, files } in found {
        match subject.parse::<Name>() {
            Ok(name) => subjects.push((name, files)),
            Err(error) => (files.iter())
                .for_each(|file| report.refuse(file, Refusal::new(error.code.into(), &error))),
        }
    }
    Ok(subjects)
}

impl Enroller {
    async fn enrol_all(
        &self,
        subjects: &[(Name, Vec<PathBuf>)],
        jobs: usize,
        report: &mut Report,
    ) -> Result<()> {
        let total = subjects.iter().map(|(_, files)| files.len()).sum();
        let bar = progress_bar("Enrolling", total);
        let may_skip = self.may_skip().await;
        let images = stream::iter(subjects).map(async |(subject, files)| {
            let known = match may_skip {
                true => Rc::new(self.digests_of(subject).await),
                false => Rc::default(),
            };
            stream::iter(files).map(move |file| (subject, file, known.clone()))
        });
        let mut outcomes = (images.buffered(jobs).flatten())
            .map(async |(subject, file, known)| (file, self.enrol(subject, file, &known).await))
            .buffer_unordered(jobs);
        while let Some((file, outcome)) = outcomes.next().await {
            match outcome {
                Ok(true) => report.enrolled += 1,
                Ok(false) => report.already_enrolled += 1,
                Err(error) => report.refuse(file, Refusal::of_file(error)?),
            }
            bar.inc(1);
        }
        Ok(())
    }

    /// Whether images that the gallery has need not be sent. Where faces expire, sending them
    /// again is what keeps them; so it is done too if the key cannot read the settings.
    async fn may_skip(&self) -> bool {
        let gallery = self.read(&["v1", "galleries", &self.gallery]).await;
        gallery.get("retention_days") == Some(&Value::Null)
            && (self.options.pipeline).is_none_or(|asked| gallery["pipeline"] == json!(asked))
    }

    async fn digests_of(&self, subject: &Name) -> HashSet<String> {
        let path = ["v1", "galleries", &self.gallery, "subjects", subject];
        let subject = self.read(&path).await;
        let faces = subject["faces"].as_array().into_iter().flatten();
        faces.map(|face| cell(&face["sha256"], "")).collect()
    }

    /// Null if it cannot be had. Such reads only save work, and the enrolment reports any fault.
    async fn read(&self, path: &[&str]) -> Value {
        let request = self.client.request(Method::GET, path);
        self.client.json(request).await.unwrap_or_default()
    }

    /// Whether the image was new.
    async fn enrol(&self, subject: &str, file: &Path, known: &HashSet<String>) -> Result<bool> {
        if !known.is_empty() && known.contains(&digest(file).await.map_err(Refusal::from)?) {
            return Ok(false);
        }
        let path = [
            "v1",
            "galleries",
            &self.gallery,
            "subjects",
            subject,
            "faces",
        ];
        let request = (self.client.request(Method::POST, &path))
            .query(&[("pipeline", self.options.pipeline)])
            .query(&[("face", self.options.face.to_string())])
            .query(&[("force", self.options.force)]);
        let unseen = ProgressBar::hidden();
        let response = self.client.upload(request, file, &unseen).await?;
        let added = response.status() == StatusCode::CREATED;
        let enrolled: Value = self.client.parse(response).await?;
        ensure!(
            enrolled["faces"].is_array(),
            "{} is not facespan",
            self.client
        );
        Ok(added)
    }
}

async fn digest(file: &Path) -> io::Result<String> {
    let chunks = ReaderStream::with_capacity(tokio::fs::File::open(file).await?, 1 << 20);
    let hash = chunks.try_fold(Sha256::new(), async |hash, chunk| {
        Ok(hash.chain_update(chunk))
    });
    Ok(hex::encode(hash.await?.finalize()))
}

impl Report {
    fn refuse(&mut self, file: &Path, refusal: Refusal) {
        let file = file.display().to_string();
        self.refused.push(Refused { file, refusal });
    }

    fn print(&self, as_json: bool) -> io::Result<()> {
        if as_json {
            return print(json!(self));
        }
        for Refused { file, refusal } in &self.refused {
            print(format!("{file}: {refusal}"))?;
        }
        print(format!(
            "Enrolled: {}. Already enrolled: {}. Refused: {}.",
            self.enrolled,
            self.already_enrolled,
            self.refused.len()
        ))
    }
}
