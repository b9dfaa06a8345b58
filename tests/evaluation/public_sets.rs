//! Rank-1 error in percent, and planted mistakes, on ORL, CMU PIE and LFW.

use std::{
    fs,
    path::{Path, PathBuf},
};

use facespan::evaluation::folder::labelled_images;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{column, report};

fn assets() -> PathBuf {
    let assets = std::env::var_os("FACESPAN_TEST_ASSETS").expect("FACESPAN_TEST_ASSETS is set");
    std::path::absolute(Path::new(&assets)).unwrap()
}

fn errors(set: &str, enrolled: usize, flags: &str) -> Vec<f64> {
    // A few strangers spare it a second gallery for each split, which only open-set rates need.
    let strangers = if set == "orl" {
        "../pie09/01"
    } else {
        "../orl/s1"
    };
    let flags =
        format!("--no-audit --strangers {strangers} --train-per-subject {enrolled} {flags}");
    let report = report(assets().join("data").join(set), &flags);
    let shares = column(&report, "/rank1_error/mean");
    shares.iter().map(|share| 100.0 * share).collect()
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_ranks_orl() {
    let errors = errors(
        "orl",
        5,
        "--pipeline crop --splits 10 --methods lcdrc,ktsrc",
    );
    assert!(errors[0] <= 1.0 && errors[1] <= 4.0, "{errors:?}");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_ranks_pie() {
    let errors = errors("pie09", 8, "--pipeline crop --splits 10 --methods lcdrc");
    assert!(errors[0] <= 1.6, "{errors:?}");
}

/// The expected errors come from an independent implementation in numpy, on other random splits.
fn pixels_match_numpy(set: &str, enrolled: usize, flags: &str, expected: [f64; 7]) {
    let flags = format!("--pipeline pixels --methods nn,lrc,crc,tptsr,ktsrc,ldrc,lcdrc {flags}");
    let errors = errors(set, enrolled, &flags);
    assert_eq!(errors.len(), expected.len());
    let mut pairs = errors.iter().zip(expected);
    assert!(
        pairs.all(|(error, expected)| *error <= expected + 1.0),
        "{errors:?}"
    );
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_rank_orl() {
    pixels_match_numpy("orl", 5, "--splits 10", [6.3, 4.8, 5.5, 4.2, 3.6, 4.1, 4.1]);
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_rank_pie_with_8_each() {
    let expected = [20.1, 7.7, 6.4, 5.2, 6.4, 5.6, 4.9];
    pixels_match_numpy("pie09", 8, "--size 64x64 --splits 3", expected);
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_rank_pie_with_12_each() {
    let expected = [10.8, 5.0, 5.4, 3.9, 4.3, 4.0, 3.7];
    pixels_match_numpy("pie09", 12, "--size 64x64 --splits 3", expected);
}

/// Audits four faces each of 30 people, with the first person's fifth filed under the second, and
/// the third person's last two under a name of their own.
fn finds_planted_mistakes(set: &str, flags: &str) {
    let mut people = labelled_images(&assets().join("data").join(set)).unwrap();
    people.retain(|person| person.files.len() >= 6);
    let dir = TempDir::new().unwrap();
    let file_under = |subject: &str, name: &str, file: &Path| {
        fs::create_dir_all(dir.path().join(subject)).unwrap();
        fs::copy(file, dir.path().join(subject).join(name)).unwrap();
    };
    for (number, person) in people[..30].iter().enumerate() {
        for (shot, file) in person.files[..4].iter().enumerate() {
            file_under(&format!("p{number}"), &format!("{shot}.jpg"), file);
        }
    }
    file_under("p1", "wrong.jpg", &people[0].files[4]);
    file_under("twin", "0.jpg", &people[2].files[4]);
    file_under("twin", "1.jpg", &people[2].files[5]);

    let report = report(dir.path(), &format!("--methods nn --splits 1 {flags}"));
    let list = |name: &str| -> &[Value] { report[name].as_array().unwrap() };
    let (mislabelled, duplicates) = (list("mislabelled"), list("duplicates"));
    let is_planted = |face: &Value| face["face_id"] == "./p1/wrong.jpg";
    assert!(mislabelled.iter().any(is_planted), "{set}: {report}");
    assert!(mislabelled.len() <= 4, "{set}: {report}");
    assert_eq!(duplicates.len(), 1, "{set}: {report}");
    assert_eq!(duplicates[0]["subjects"], json!(["p2", "twin"]));
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn planted_mistakes_are_found_among_real_faces() {
    finds_planted_mistakes("orl", "--pipeline crop");
    let models = assets().join("models");
    let flags = format!("--face central --models-dir {}", models.display());
    finds_planted_mistakes("lfw/people", &flags);
}
