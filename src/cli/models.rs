//! `facespan models`

use std::path::PathBuf;

use super::terminal::print;
use crate::vision::Models;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the files that are missing or damaged, and print where they are
    #[command(after_help = "HF_ENDPOINT names a mirror to use instead of huggingface.co.")]
    Pull {
        /// The folder to fill [default: the user's cache, where `serve` looks]
        #[arg(long, value_name = "DIR", env = "FACESPAN_MODELS_DIR")]
        models_dir: Option<PathBuf>,
    },
}

pub async fn run(Command::Pull { models_dir }: Command) -> anyhow::Result<()> {
    for file in Models::pull(models_dir.as_deref()).await? {
        print(file.display())?;
    }
    Ok(())
}
