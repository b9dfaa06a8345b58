//! Times the methods beside numpy and FAISS, on the same seeded faces, and checks that both sides
//! name the same subjects.
//!
//! `cargo bench --bench methods [-- papers | hundred-thousand | million | sizes]`
//!
//! `PYTHON` names an interpreter that has numpy, scipy and faiss-cpu. The peer may use every core
//! unless `OMP_NUM_THREADS` says otherwise; facespan trains on two and answers a probe on one.

#[path = "../../tests/recognition/people.rs"]
#[allow(dead_code)]
mod people;
mod workload;

use facespan::pipeline::Pipeline;
use facespan::recognition::{Method, Model, Params, Recipe};
use serde_json::json;

use people::every_method;
use workload::{Workload, fastest, peak_memory, timed};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let parts: [(&str, fn()); 4] = [
        // First, so that the peak of memory is its own.
        ("million", million),
        ("papers", papers),
        ("hundred-thousand", hundred_thousand),
        ("sizes", sizes),
    ];
    let chosen = std::env::args().nth(1).filter(|it| !it.starts_with('-'));
    println!(
        "{:<54}{:>12}{:>12}{:>8}",
        "", "facespan ms", "peer ms", "ratio"
    );
    for (name, run) in parts {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            run();
        }
    }
}

/// The parameters that peer.py has too.
fn shared_recipe(keep_all_dimensions: bool) -> Recipe {
    let params = json!({
        "ktsrc": {"sigma": 1, "mu": 1e-4, "neighbours": 200},
        "lcdrc": {"ridge": 0.3, "collaborative_ridge": 1, "criterion": "ratio", "shrinkage": 0.2},
    });
    Recipe {
        params: Params::default().with(&params).unwrap(),
        keep_all_dimensions,
        ..Recipe::default()
    }
}

fn row(work: &str, own: f64, peer: Option<f64>) {
    let peer = peer.map(|peer| format!("{:>12.3}{:>7.1}×", peer * 1e3, peer / own));
    println!(
        "  {work:<52}{:>12.3}{}",
        own * 1e3,
        peer.unwrap_or_default()
    );
}

fn assert_agree(own: &[i64], peer: &[i64], least: f64) {
    let same = own.iter().zip(peer).filter(|(a, b)| a == b).count();
    println!("  same first choice for {same} of {} probes", own.len());
    assert!(
        same as f64 >= least * own.len() as f64,
        "the answers differ"
    );
}

fn against_numpy(workload: &Workload, model: &Model, method: Method) {
    let peer = workload.peer(&method.to_string());
    let (training, trained) = fastest(7, || model.train(&[method]).unwrap());
    let (probe, choices) = workload.identify(&trained, method);
    // The peer has nothing like the score and its threshold, which are fitted here too.
    row(&format!("{method} training"), training, Some(peer.train));
    row(&format!("{method} probe"), probe, Some(peer.probe));
    assert_agree(&choices, &peer.choices, 0.99);
}

fn papers() {
    // So noisy that many first choices are wrong, and agreeing on them means something.
    let workload = Workload::new(120, 7, 50 * 40, 5.0, 500);
    let model = workload.load(shared_recipe(false));
    against_numpy(&workload, &model, Method::Ktsrc);
    against_numpy(&workload, &model, Method::Lcdrc);
}

fn hundred_thousand() {
    let workload = Workload::new(20_000, 5, 128, 0.7, 500);
    let model = workload.load(shared_recipe(true));
    against_numpy(&workload, &model, Method::Lcdrc);
}

fn million() {
    // Two faces of one person have a cosine of about 0.67, as they do with SFace.
    let workload = Workload::new(200_000, 5, 128, 0.7, 1000);
    let (loading, mut model) = timed(|| workload.load(Recipe::default()));
    row("generating and loading", loading, None);
    for work in ["training", "retraining"] {
        let seconds;
        (seconds, model) = timed(|| model.train(&[Method::Lcdrc, Method::Ktsrc]).unwrap());
        row(work, seconds, None);
    }
    report_memory(&model);
    let peer = workload.peer("flat");
    for method in [Method::Lcdrc, Method::Ktsrc] {
        let (probe, choices) = workload.identify(&model, method);
        row(
            &format!("{method} probe, against FAISS IndexFlatIP"),
            probe,
            Some(peer.probe),
        );
        assert_agree(&choices, &peer.choices, 0.999);
    }
    write_one(&workload, &model);

    let small = Workload::new(200, 5, 128, 0.7, 1);
    let model = small.load(Recipe::default()).train(&[Method::Lcdrc]);
    write_one(&small, &model.unwrap());
}

fn write_one(workload: &Workload, model: &Model) {
    row("one enrolment", workload.enrol_one(model), None);
    row("one deletion", workload.delete_one(model), None);
}

/// Every method at a usual size and at ten times that; then a large `crop` gallery.
fn sizes() {
    for (pipeline, dimensions, usual) in [(Pipeline::Photo, 128, 200), (Pipeline::Crop, 3696, 80)] {
        for subjects in [usual, 10 * usual] {
            let workload = Workload::new(subjects, 5, dimensions, 0.7, 50);
            let model = workload.load(pipeline.recipe());
            for method in every_method() {
                train_and_probe(&workload, &model, method);
            }
        }
    }
    let workload = Workload::new(4000, 5, 3696, 0.7, 50);
    let model = workload.load(Pipeline::Crop.recipe());
    train_and_probe(&workload, &model, Method::Lcdrc);
    report_memory(&model);
}

fn train_and_probe(workload: &Workload, model: &Model, method: Method) {
    let (training, trained) = timed(|| model.train(&[method]).unwrap());
    row(&format!("{method} training"), training, None);
    row(
        &format!("{method} probe"),
        workload.identify(&trained, method).0,
        None,
    );
    row(
        &format!("{method} probe, untrained"),
        workload.identify(model, method).0,
        None,
    );
}

fn report_memory(model: &Model) {
    let needed = Model::memory_needed(model.faces(), model.subjects(), model.dimensions().unwrap());
    if let Some(peak) = peak_memory() {
        println!(
            "  peak memory so far {} MB; estimated {} MB",
            peak / 1_000_000,
            needed / 1_000_000
        );
    }
}
