//! `facespan eval`, on drawn faces.

use std::{fs, ops::Range, path::Path};

use facespan::evaluation::folder::labelled_images;
use serde_json::json;
use tempfile::TempDir;

use crate::{column, eval, faces, report};

fn put(dir: &Path, file: &str, bytes: impl AsRef<[u8]>) {
    let file = dir.join(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

fn draw(dir: &Path, subject: &str, person: u64, shots: Range<u64>) {
    for shot in shots {
        put(
            dir,
            &format!("{subject}/{shot}.png"),
            faces::png(person, shot),
        );
    }
}

fn folder(people: u64, shots: u64) -> TempDir {
    let dir = TempDir::new().unwrap();
    for person in 0..people {
        draw(dir.path(), &format!("p{person}"), person, 0..shots);
    }
    dir
}

fn refusal(dir: &Path, flags: &str) -> String {
    let output = eval(dir, flags);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{flags}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn every_method_is_measured_and_a_clean_folder_raises_no_doubt() {
    let dir = folder(6, 4);
    let report = report(dir.path(), "--pipeline crop --splits 2");
    assert_eq!(column(&report, "/rank1_error/mean"), [0.0; 8]);
    assert_eq!(column(&report, "/probes"), [24.0; 8]);
    assert_eq!(column(&report, "/open_set/strangers"), [24.0; 8]);
    assert_eq!(report["mislabelled"], json!([]));
    assert_eq!(report["duplicates"], json!([]));
}

#[test]
fn planted_mistakes_are_found_and_names_stay_text() {
    let dir = folder(20, 4);
    put(dir.path(), "p3/wrong.png", faces::png(7, 9));
    let twin = "<b>\u{1b}[2J\n&";
    draw(dir.path(), twin, 5, 10..13);
    let flags = "--pipeline crop --methods lcdrc --splits 1";

    let report = report(dir.path(), flags);
    let [face] = report["mislabelled"].as_array().unwrap().as_slice() else {
        panic!("{report}");
    };
    assert_eq!(face["face_id"], "./p3/wrong.png");
    assert_eq!([&face["subject"], &face["resembles"]], ["p3", "p7"]);
    assert_eq!(report["duplicates"].as_array().unwrap().len(), 1);
    assert_eq!(report["duplicates"][0]["subjects"], json!([twin, "p5"]));

    let table = String::from_utf8(eval(dir.path(), flags).stdout).unwrap();
    assert!(table.contains(r#""<b>\u{1b}[2J\n&" and "p5""#), "{table}");
}

#[test]
fn a_test_folder_gives_the_probes_and_its_unknown_subjects_are_strangers() {
    let dir = folder(4, 2);
    draw(dir.path(), ".test/p0", 0, 5..8);
    draw(dir.path(), ".test/p1", 2, 5..6);
    draw(dir.path(), ".test/nobody", 30, 0..2);
    draw(dir.path(), ".others", 31, 0..3);
    let report = report(
        dir.path(),
        "--pipeline crop --methods nn --test .test --strangers .others",
    );
    assert_eq!(report["splits"], 1);
    assert_eq!(column(&report, "/rank1_error/mean"), [0.25]);
    assert_eq!(column(&report, "/rank5_error/mean"), [0.0]);
    assert_eq!(column(&report, "/open_set/strangers"), [5.0]);
}

#[test]
fn the_first_split_enrols_the_first_files() {
    let dir = TempDir::new().unwrap();
    let vectors = [
        ("a/1", [9, 0]),
        ("a/2", [9, 1]),
        ("b/1", [0, 9]),
        ("b/2", [1, 9]),
        ("b/3", [9, 2]),
    ];
    for (name, vector) in vectors {
        put(
            dir.path(),
            &format!("{name}.json"),
            json!(vector).to_string(),
        );
    }
    for (enrolled, error) in [(1, 1.0 / 3.0), (2, 0.5)] {
        let flags =
            format!("--pipeline vector --methods nn --split first --train-per-subject {enrolled}");
        assert_eq!(
            column(&report(dir.path(), &flags), "/rank1_error/mean"),
            [error]
        );
    }
}

#[test]
fn parameters_are_swept_and_plotted() {
    let dir = folder(6, 4);
    let flags = "--pipeline pixels --size 12x14 --splits 1 --methods lcdrc,ktsrc,crc \
                 --param mu=0.1,1 --param ktsrc.sigma=1,2 --plot .plot.svg";
    let report = report(dir.path(), flags);
    assert_eq!(column(&report, "/probes").len(), 1 + 4 + 2);
    assert_eq!(
        report["results"][2]["params"],
        json!({"mu": 0.1, "sigma": 2})
    );
    let svg = fs::read_to_string(dir.path().join(".plot.svg")).unwrap();
    for title in [
        "CMC",
        "DET",
        "against dimensions",
        "against neighbours",
        "against sigma",
    ] {
        assert!(svg.contains(title), "{title}");
    }
}

#[test]
fn a_damaged_image_is_reported_and_left_out() {
    let dir = folder(3, 2);
    put(dir.path(), "p0/broken.jpg", b"\xff\xd8\xff");
    let output = eval(dir.path(), "--pipeline crop --methods nn");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("broken.jpg"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("count in no rate: 1"));
}

#[test]
fn an_untidy_folder_measures_the_same_as_a_clean_one() {
    let (clean, untidy) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    for (person, name) in (0..).zip(["Al", "Bo", "Zoë"]) {
        draw(clean.path(), name, person, 0..2);
        draw(clean.path(), &format!(".test/{name}"), person, 2..4);
        draw(untidy.path(), name, person, 0..2);
        // As macOS spells it, and with a face that is enrolled already.
        let decomposed = name.replace('ë', "e\u{308}");
        draw(untidy.path(), &format!("test/{decomposed}"), person, 1..4);
    }
    draw(clean.path(), ".unknown", 9, 0..3);
    draw(untidy.path(), "unknown", 9, 0..3);
    put(untidy.path(), "Al/1 copy.png", faces::png(0, 1));
    put(untidy.path(), "cover.png", faces::png(5, 0));

    let flags = "--pipeline crop --methods lcdrc";
    let [clean, untidy] = [(clean, "."), (untidy, "")].map(|(dir, dot)| {
        let flags = format!("{flags} --test {dot}test --strangers {dot}unknown");
        report(dir.path(), &flags)
    });
    for part in [
        "/subjects",
        "/faces",
        "/results/0/probes",
        "/results/0/open_set",
    ] {
        assert_eq!(clean.pointer(part).unwrap(), untidy.pointer(part).unwrap());
    }
    assert_eq!(clean["faces"], 12);
    assert!(untidy["notes"].to_string().contains("count in no rate: 4"));
}

#[test]
fn vectors_may_be_saved_as_on_windows() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a/1.json", "\u{feff}[9,\r\n0]\r\n");
    put(dir.path(), "a/2.JSON", r#"{"vector": [9, 1]}"#);
    put(dir.path(), "b/1.json", "[0, 9]");
    assert_eq!(report(dir.path(), "--pipeline vector")["faces"], 3);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let dir = folder(2, 2);
    let cases = [
        ("--splits 0", "splits: must be"),
        ("--train-per-subject 0", "train_per_subject: must be"),
        ("--false-match-rate NaN", "false_match_rate: must be"),
        ("--methods eigenfaces", "possible values"),
        ("--size 32x32", "for --pipeline pixels"),
        ("--size 0x9", "pixels"),
        ("--face all", "one face"),
        ("--param sigma", "NAME=VALUE"),
        ("--param sigma=-1", "ktsrc.sigma: must be"),
        ("--param sigma=inf", "ktsrc.sigma"),
        ("--param sigma=1 --param ktsrc.sigma=2", "twice"),
        ("--param sigma=1 --methods nn", "none of the chosen methods"),
        ("--test missing", "cannot read \"missing\""),
        ("--test p0", "no images in subfolders"),
        ("--strangers ../missing", "cannot read"),
        ("--test p0/..", "given twice"),
        ("--plot missing/plot.svg", "folder does not exist"),
        ("--plot p0/0.png", "must end in .svg"),
    ];
    for (flags, cause) in cases {
        let refusal = refusal(dir.path(), &format!("--pipeline crop {flags}"));
        assert!(refusal.contains(cause), "{flags}: {refusal}");
    }
    assert!(refusal(folder(3, 1).path(), "--pipeline crop").contains("no error rate"));

    put(dir.path(), "p0/1.json", "[1, 2]");
    put(dir.path(), "p1/1.json", r#"{"vector": [1, 2, 3]}"#);
    assert!(refusal(dir.path(), "--pipeline vector").contains("has 3 values"));
}

#[test]
fn a_folder_lists_its_images_alone_in_order() {
    let dir = TempDir::new().unwrap();
    let images = ["Al/bare", "Al/trip/1.HEIC", "Zoë/1.png", "Zoë/2.JPG"];
    let others = [
        "loose.png",
        ".git/1.png",
        "Zoë/._1.png",
        "Zoë/notes.txt",
        "Empty/list.csv",
        "Al/@eaDir/1.png/SYNOFILE_THUMB_M.jpg",
    ];
    for file in others.iter().chain(images.iter().rev()) {
        put(dir.path(), file, faces::png(0, 0));
    }
    put(
        dir.path(),
        "Al/README",
        "These are not the pixels of an image.",
    );
    let found = labelled_images(dir.path()).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| &it.subject)),
        ["Al", "Zoë"]
    );
    let files = Vec::from_iter(found.into_iter().flat_map(|it| it.files));
    assert_eq!(files, images.map(|file| dir.path().join(file)));
}
