//! Output. Names of subjects and files are other people's text, and must not steer the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{Table, presets::NOTHING};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use crate::gallery::is_printable;

/// Escapes what is not printable, as JSON does, so that JSON stays valid.
pub fn plain(text: impl Display) -> String {
    let mut plain = String::new();
    for character in text.to_string().chars() {
        match is_printable(character) {
            true => plain.push(character),
            false => plain += &format!("\\u{:04x}", character as u32),
        }
    }
    plain
}

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", plain(line))
}

pub fn print_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(plain)));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    writeln!(io::stdout(), "{}", table.trim_fmt())
}

/// A field of a server's answer, or `missing` for a null.
pub fn cell(value: &Value, missing: &str) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.into(),
        (_, Some(number)) => format!("{number:.3}"),
        _ => missing.into(),
    }
}

/// Shown only on a terminal.
pub fn progress_bar(task: &'static str, length: usize) -> ProgressBar {
    let bar = ProgressBar::new(length as u64);
    styled(bar, task, "{msg} {wide_bar} {pos}/{len}, {eta} left")
}

/// The same for a stream of bytes.
pub fn transfer_bar(task: &'static str) -> ProgressBar {
    let bar = ProgressBar::no_length();
    styled(bar, task, "{msg} {bytes}, {bytes_per_sec}")
}

fn styled(bar: ProgressBar, task: &'static str, template: &str) -> ProgressBar {
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}
