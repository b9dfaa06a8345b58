//! Rank-1 error on ORL, CMU PIE and LFW, in percent.

use std::path::{Path, PathBuf};

use crate::{column, report};

fn assets() -> PathBuf {
    let assets = std::env::var_os("FACESPAN_TEST_ASSETS").expect("FACESPAN_TEST_ASSETS is set");
    std::path::absolute(Path::new(&assets)).unwrap()
}

fn errors(set: &str, enrolled: usize, flags: &str) -> Vec<f64> {
    let flags = format!("--no-audit --splits 10 --train-per-subject {enrolled} {flags}");
    let report = report(assets().join("data").join(set), &flags);
    let shares = column(&report, "/rank1_error/mean");
    shares.iter().map(|share| 100.0 * share).collect()
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_ranks_orl() {
    let errors = errors("orl", 5, "--pipeline crop --methods lcdrc,ktsrc");
    assert!(errors[0] <= 1.0 && errors[1] <= 4.0, "{errors:?}");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_ranks_pie() {
    let errors = errors("pie09", 8, "--pipeline crop --methods lcdrc");
    assert!(errors[0] <= 1.6, "{errors:?}");
}

/// The expected errors come from an independent implementation in numpy, on other random splits.
#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_match_an_independent_implementation() {
    let table = [
        ("orl", 5, "32x32", [6.3, 4.8, 5.5, 4.2, 3.6, 4.1, 4.1]),
        ("pie09", 8, "64x64", [20.1, 7.7, 6.4, 5.2, 6.4, 5.6, 4.9]),
        ("pie09", 12, "64x64", [10.8, 5.0, 5.4, 3.9, 4.3, 4.0, 3.7]),
    ];
    for (set, enrolled, size, expected) in table {
        let methods = "nn,lrc,crc,tptsr,ktsrc,ldrc,lcdrc";
        let flags = format!("--pipeline pixels --size {size} --methods {methods}");
        let errors = errors(set, enrolled, &flags);
        let mut pairs = errors.iter().zip(expected);
        assert!(
            pairs.all(|(error, expected)| *error <= expected + 1.0),
            "{set} with {enrolled} each: {errors:?}"
        );
    }
}
