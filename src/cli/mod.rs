//! The command line: a file per command.

mod client;
mod completions;
mod enroll;
pub mod eval;
mod export;
mod healthcheck;
mod identify;
mod import;
mod keys;
mod models;
mod refusal;
mod serve;
mod terminal;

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
    /// Enrol a folder of DIR/<subject>/<images>; safe to interrupt and to run again
    #[command(alias = "enrol")]
    Enroll(enroll::Args),
    /// Name the faces in some images
    Identify(identify::Args),
    /// Back a gallery up
    Export(export::Args),
    /// Restore a backup, or load faces in bulk; all or nothing
    Import(import::Args),
    /// Make, list and revoke keys
    Keys(keys::Args),
    /// Measure the methods on a folder of labelled faces, with no server
    Eval(eval::Args),
    /// Fetch the photo pipeline's models ahead of time
    #[command(subcommand)]
    Models(models::Command),
    /// Exit with 0 if a server is ready, and with 1 if not
    Healthcheck(client::Connection),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        match self.command.unwrap_or(Command::Serve(self.serve)) {
            Command::Serve(args) => serve::run(args).await,
            Command::Enroll(args) => enroll::run(args).await,
            Command::Identify(args) => identify::run(args).await,
            Command::Export(args) => export::run(args).await,
            Command::Import(args) => import::run(args).await,
            Command::Keys(args) => keys::run(args).await,
            Command::Eval(args) => eval::run(args).await,
            Command::Models(command) => models::run(command).await,
            Command::Healthcheck(connection) => healthcheck::run(connection).await,
            Command::Completions { shell } => completions::run(shell),
        }
    }
}
