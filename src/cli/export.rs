//! `facespan export`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Method, Response};
use serde::Deserialize;
use serde_json::Value;

use super::client::{STANDARD_STREAM, Target};
use super::serve::shutdown_signal;
use super::terminal::{print, transfer_bar};
use crate::gallery::Name;

/// More than an export's end line takes.
const TAIL_BYTES: usize = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, which only its owner can read; `-` is standard output
    file: PathBuf,
    /// This subject alone
    #[arg(long, value_name = "NAME")]
    subject: Option<Name>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Deserialize)]
struct LastLine {
    end: Value,
}

pub async fn run(args: Args) -> Result<()> {
    let (client, gallery) = args.target.open().await?;
    let request = client.request(Method::GET, &["v1", "galleries", &gallery, "export"]);
    let response = client.send(request.query(&[("subject", args.subject)]));
    let response = response.await?;
    if args.file == Path::new(STANDARD_STREAM) {
        return download(response, &mut io::stdout()).await.map(drop);
    }
    // Giving up on `save` removes its draft, which dying of the signal would not.
    let interrupted = shutdown_signal()?;
    let end = tokio::select! {
        end = save(response, &args.file) => end,
        () = interrupted => bail!("interrupted; nothing was written"),
    };
    let end = end.with_context(|| format!("{:?} was not written", args.file))?;
    match args.json {
        true => print(end)?,
        false => print(format!(
            "Exported from {gallery}. Subjects: {}. Faces: {}.",
            end["subjects"], end["faces"]
        ))?,
    }
    Ok(())
}

/// The name is given only to a whole export that is on disk, so the last backup outlives a failure.
async fn save(response: Response, file: &Path) -> Result<Value> {
    ensure!(
        !file.symlink_metadata().is_ok_and(|it| !it.is_file()),
        "it is a folder, a link or a device; name a file, or `-` for standard output"
    );
    let file = std::path::absolute(file)?;
    let mut draft = tempfile::Builder::new()
        .prefix("facespan-export-")
        .suffix(".partial")
        .tempfile_in(file.parent().context("it has no folder")?)?;
    let end = download(response, &mut draft).await?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(end)
}

/// Returns the counts and the checksum of the end line.
async fn download(mut response: Response, output: &mut impl Write) -> Result<Value> {
    const CUT_SHORT: &str = "the export broke off";
    let bar = transfer_bar("Exporting");
    let mut tail = Vec::new();
    while let Some(chunk) = response.chunk().await.context(CUT_SHORT)? {
        output.write_all(&chunk)?;
        bar.inc(chunk.len() as u64);
        tail.extend_from_slice(&chunk);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    output.flush()?;
    // A proxy may end a broken stream as if it were whole.
    let last = tail.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
    let last = last.and_then(|line| serde_json::from_slice::<LastLine>(line).ok());
    Ok(last.context(CUT_SHORT)?.end)
}
