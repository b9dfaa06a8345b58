//! `facespan import`

use std::path::PathBuf;

use anyhow::Context;
use reqwest::Method;
use serde_json::Value;

use super::client::Target;
use super::terminal::{print, transfer_bar};
use crate::gallery::ImportMode;
use crate::pipeline::{FaceChoice, Kind};

#[derive(clap::Args)]
pub struct Args {
    /// An export, or lines of {"subject", "vector"} or {"subject", "image"}; `-` is standard input
    file: PathBuf,
    /// What becomes of the gallery's faces; needed if it has any
    #[arg(long)]
    mode: Option<ImportMode>,
    /// The pipeline of a gallery that a bulk load creates [default: photo, or vector for vectors]
    #[arg(long)]
    pipeline: Option<Kind>,
    /// Which face of each photo in a bulk load: only, largest, central, all or an index
    #[arg(long, default_value = "only")]
    face: FaceChoice,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (client, gallery) = args.target.open().await?;
    let request = client
        .request(Method::POST, &["v1", "galleries", &gallery, "import"])
        .query(&[("mode", args.mode)])
        .query(&[("pipeline", args.pipeline)])
        .query(&[("face", args.face.to_string())]);
    let bar = transfer_bar("Importing");
    let response = client.upload(request, &args.file, &bar).await;
    bar.finish_and_clear();
    let response = response.with_context(|| format!("cannot import {:?}", args.file))?;
    let imported: Value = client.parse(response).await?;
    match args.json {
        true => print(imported)?,
        false => print(format!(
            "Imported into {gallery}. Subjects: {}. Faces: {}.",
            imported["subjects"], imported["faces"]
        ))?,
    }
    Ok(())
}
