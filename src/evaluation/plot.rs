//! The curves of an evaluation.

use std::collections::BTreeMap;

use super::{
    Plot,
    chart::{Chart, Series},
    sweep::label,
    tally::{RANKS, Tally},
    trial::Row,
};
use crate::recognition::Method;

/// More lines than this cannot be told apart.
const MOST_LINES: usize = 8;

/// `curves` are the extra rows that were measured for plotting alone.
pub fn all(rows: &[Row], curves: &[Row]) -> Vec<Plot> {
    let shown = best_rows(rows);
    let lines = |points: fn(&Tally) -> Vec<(f64, f64)>| {
        let lines = shown
            .iter()
            .enumerate()
            .map(|(place, (variant, tally))| Series {
                label: label(variant.method, &variant.settings),
                colour: if is_one_per_method(&shown) {
                    variant.method as usize
                } else {
                    place
                },
                points: points(tally),
            });
        lines.collect()
    };
    let mut charts = vec![
        (
            "cmc",
            Chart {
                title: "Cumulative match (CMC)".to_owned(),
                x: "Rank",
                y: "Probes matched by this rank (%)",
                is_error: false,
                logarithmic: false,
                series: lines(cumulative_match),
            },
        ),
        (
            "det",
            Chart {
                title: "Detection error trade-off (DET)".to_owned(),
                x: "FPIR: strangers named (%)",
                y: "FNIR: enrolled people missed (%)",
                is_error: true,
                logarithmic: true,
                series: lines(trade_off),
            },
        ),
    ];
    let mut swept = sweeps(rows);
    for (name, series) in sweeps(curves) {
        swept.entry(name).or_default().extend(series);
    }
    charts.extend(swept.into_iter().map(|(name, series)| {
        let mut values = series.iter().flat_map(|line| &line.points);
        let chart = Chart {
            title: format!("Error against {name}"),
            x: name,
            y: "Rank-1 error (%)",
            is_error: true,
            logarithmic: values.all(|&(value, _)| value > 0.0),
            series,
        };
        (name, chart)
    }));
    let plots = charts.into_iter().map(|(name, chart)| Plot {
        name: name.to_owned(),
        svg: chart.svg(),
    });
    plots.collect()
}

fn is_one_per_method(rows: &[&Row]) -> bool {
    rows.windows(2).all(|it| it[0].0.method != it[1].0.method)
}

/// Every row if they are few, or else each method's best.
fn best_rows(rows: &[Row]) -> Vec<&Row> {
    let together = |a: &Row, b: &Row| rows.len() > MOST_LINES && a.0.method == b.0.method;
    let by_error = |a: &&Row, b: &&Row| a.1.error(1).mean.total_cmp(&b.1.error(1).mean);
    let groups = rows.chunk_by(together);
    groups.filter_map(|it| it.iter().min_by(by_error)).collect()
}

fn cumulative_match(tally: &Tally) -> Vec<(f64, f64)> {
    let point = |rank| (rank as f64, 100.0 * (1.0 - tally.error(rank).mean));
    (1..=RANKS).map(point).collect()
}

/// Ten points to a decade, as far down as there are strangers to count.
fn trade_off(tally: &Tally) -> Vec<(f64, f64)> {
    let rates = (0..=40).map(|step| 10f64.powf(-f64::from(step) / 10.0));
    let points = rates.map_while(|fpir| Some((100.0 * fpir, 100.0 * tally.fnir_at(fpir)?)));
    points.collect()
}

/// For each numeric parameter that varies, a line for each method: its least error at each value.
fn sweeps(rows: &[Row]) -> BTreeMap<&str, Vec<Series>> {
    let mut points = BTreeMap::<(&str, Method), Vec<(f64, f64)>>::new();
    for (variant, tally) in rows {
        for (name, value) in &variant.settings {
            let point = value.as_f64().map(|it| (it, 100.0 * tally.error(1).mean));
            points
                .entry((name, variant.method))
                .or_default()
                .extend(point);
        }
    }
    let mut sweeps = BTreeMap::<_, Vec<_>>::new();
    for ((name, method), mut points) in points {
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        points.dedup_by_key(|point| point.0);
        if points.len() > 1 {
            sweeps.entry(name).or_default().push(Series {
                label: method.to_string(),
                colour: method as usize,
                points,
            });
        }
    }
    sweeps
}
