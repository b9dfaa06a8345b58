//! `facespan identify`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::client::Target;
use super::refusal::Refusal;
use super::terminal::{cell, print, print_table, progress_bar};
use crate::pipeline::{FaceChoice, Kind};
use crate::recognition;
use crate::vision::Rect;

const JOBS: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// Images, or JSON files of {"vector": […]}; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Which faces of a photo: all, only, largest, central or an index
    #[arg(long, default_value = "all")]
    face: FaceChoice,
    #[command(flatten)]
    options: Options,
    /// Prints a line of JSON for each file, with the candidates
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args, Serialize)]
struct Options {
    /// Refuses unless the gallery has this pipeline
    #[arg(long)]
    pipeline: Option<Kind>,
    /// The method [default: the gallery's]
    #[arg(long)]
    method: Option<recognition::Method>,
    /// The most candidates for each face, with --json [default: 5]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The share of strangers that may be given a name [default: the gallery's]
    #[arg(long, value_name = "RATE")]
    false_match_rate: Option<f64>,
}

pub async fn run(args: Args) -> Result<()> {
    let (client, gallery) = args.target.open().await?;
    let identify = async |file: &Path| {
        let request = client
            .request(Method::POST, &["v1", "galleries", &gallery, "identify"])
            .query(&args.options)
            .query(&[("face", args.face.to_string())]);
        let mut answer = Map::from_iter([("file".into(), json!(file.to_string_lossy()))]);
        match client.upload(request, file, &ProgressBar::hidden()).await {
            Ok(response) => answer.append(&mut client.parse(response).await?),
            Err(error) => answer.extend([("refused".into(), json!(Refusal::of_file(error)?))]),
        }
        anyhow::Ok(Value::Object(answer))
    };

    let bar = progress_bar("Identifying", args.files.len());
    let mut answers = stream::iter(args.files.iter().map(|file| identify(file))).buffered(JOBS);
    let (mut table, mut refused) = (Vec::new(), 0);
    while let Some(answer) = answers.next().await.transpose()? {
        bar.inc(1);
        if let Ok(refusal) = Refusal::deserialize(&answer["refused"]) {
            refused += 1;
            bar.suspend(|| eprintln!("{:?}: {refusal}", cell(&answer["file"], "")));
        }
        match args.json {
            true => bar.suspend(|| print(&answer))?,
            false => table.extend(rows(&answer)),
        }
    }
    bar.finish_and_clear();
    if !table.is_empty() {
        print_table(["file", "subject", "score", "threshold", "box"], table)?;
    }
    ensure!(refused == 0, "refused: {refused} of {}", args.files.len());
    Ok(())
}

/// One for each face, and one for a photo without any.
fn rows(answer: &Value) -> Vec<[String; 5]> {
    let row = |face: &Value, nobody| {
        let place = Rect::deserialize(&face["box"])
            .map(|it| format!("{}x{}+{}+{}", it.width, it.height, it.x, it.y));
        [
            cell(&answer["file"], ""),
            cell(&face["subject"], nobody),
            cell(&face["score"], ""),
            cell(&face["threshold"], ""),
            place.unwrap_or_default(),
        ]
    };
    match answer["faces"].as_array().map(Vec::as_slice) {
        None => Vec::new(),
        Some([]) => vec![row(&Value::Null, "(no face)")],
        Some(faces) => faces.iter().map(|face| row(face, "(unknown)")).collect(),
    }
}
