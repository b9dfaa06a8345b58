//! The command line: a file per command.

pub mod eval;
mod serve;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of `serve`")]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server; the default
    Serve(serve::Args),
    /// Measure the methods on a folder of labelled faces, with no server
    Eval(eval::Args),
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        match self.command.unwrap_or(Command::Serve(self.serve)) {
            Command::Serve(args) => serve::run(args).await,
            Command::Eval(args) => eval::run(args).await,
        }
    }
}
