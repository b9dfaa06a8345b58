//! The command line: a file per command.

pub mod eval;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(version, about)]
pub enum Command {
    /// Measures the methods on a folder of labelled faces, with no server
    Eval(eval::Args),
}
