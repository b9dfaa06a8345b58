use clap::Parser;
use facespan::cli::{Command, eval};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Command::Eval(args) = Command::parse();
    eval::run(args).await
}
