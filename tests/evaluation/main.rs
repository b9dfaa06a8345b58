//! Measuring accuracy: the `eval` command, a live gallery, and the public face sets.

mod command;
#[path = "../support/faces.rs"]
mod faces;
mod gallery;
mod public_sets;
mod samples;

use std::{
    ffi::OsStr,
    process::{Command, Output},
};

use serde_json::Value;

/// Runs `facespan eval DIR`, with `flags` split at spaces, from inside `DIR`.
fn eval(dir: impl AsRef<OsStr>, flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_facespan"));
    command.current_dir(dir.as_ref()).args(["eval", "."]);
    command.args(flags.split_whitespace()).output().unwrap()
}

fn report(dir: impl AsRef<OsStr>, flags: &str) -> Value {
    let output = eval(dir, &format!("--json {flags}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A number from each row of a report, by JSON pointer.
fn column(report: &Value, pointer: &str) -> Vec<f64> {
    let rows = report["results"].as_array().unwrap().iter();
    rows.map(|row| row.pointer(pointer).unwrap().as_f64().unwrap())
        .collect()
}
