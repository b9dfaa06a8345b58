//! `facespan completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

pub fn run(shell: Shell) -> anyhow::Result<()> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), "facespan", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
