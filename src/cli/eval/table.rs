//! A report for the terminal.

use comfy_table::{CellAlignment, Table, presets::NOTHING};

use crate::evaluation::{Report, Spread};

const HEADER: [&str; 9] = [
    "\nmethod",
    "rank-1\nerror %",
    "rank-5\nerror %",
    "FNIR % at\nFPIR 1%",
    "FNIR % at\nFPIR 0.3%",
    "\nFPIR %",
    "\nFNIR %",
    "ms per\nprobe",
    "ms to\ntrain",
];

/// Names are quoted and escaped, so that none can pass for a line of its own or steer the terminal.
pub fn render(report: &Report) -> String {
    let mut lines = vec![format!(
        "Subjects: {}. Faces: {}. Splits: {}. Seed: {}. False match rate: {}.",
        report.subjects, report.faces, report.splits, report.seed, report.false_match_rate
    )];
    if !report.results.is_empty() {
        lines.push(format!("\n{}\n", rates(report).trim_fmt()));
    }
    lines.extend(report.mislabelled.iter().map(|face| {
        let other = match (&face.resembles, face.score) {
            (Some(name), Some(score)) => format!("{score:.2} as {name:?}"),
            _ => "matches nobody else".to_owned(),
        };
        format!(
            "Mislabelled? {:?} scores {:.2} as {:?}, and {other}.",
            face.face_id, face.own_score, face.subject
        )
    }));
    lines.extend(report.duplicates.iter().map(|pair| {
        let [first, second] = &pair.subjects;
        format!(
            "One person? {first:?} and {second:?} score {:.2}.",
            pair.score
        )
    }));
    lines.extend(report.notes.iter().cloned());
    lines.join("\n")
}

fn rates(report: &Report) -> Table {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(HEADER);
    for row in &report.results {
        table.add_row([
            row.label(),
            spread(row.rank1_error),
            spread(row.rank5_error),
            row.open_set.fnir_at_fpir_1.map_or("-".to_owned(), percent),
            row.open_set
                .fnir_at_fpir_0_3
                .map_or("-".to_owned(), percent),
            percent(row.open_set.fpir),
            percent(row.open_set.fnir),
            format!("{:.3}", row.probe_ms),
            format!("{:.0}", row.train_ms),
        ]);
    }
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table
}

fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

fn spread(Spread { mean, deviation }: Spread) -> String {
    let deviation = deviation.map(|it| format!(" ± {}", percent(it)));
    percent(mean) + &deviation.unwrap_or_default()
}
