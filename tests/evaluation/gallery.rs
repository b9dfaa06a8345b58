//! Evaluating a live gallery, on made-up embeddings.

use std::cell::Cell;

use facespan::{
    evaluation::{Error, Options, Report, evaluate_gallery, memory_needed},
    recognition::{Face, Model, Recipe},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde_json::{Value, json};

fn noise(seed: u64) -> impl Iterator<Item = f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..64).map(move |_| random.random_range(-1.0..1.0))
}

/// Each subject is a list of the people that its faces show. A face's id is its subject's, times
/// 1,000, plus its place.
fn gallery(subjects: impl IntoIterator<Item = Vec<u64>>, blur: f32) -> Model {
    let subjects = (0..).zip(subjects).map(|(subject, people)| {
        let faces = (1000 * subject..).zip(people).map(|(id, person)| {
            let values = noise(person).zip(noise(!(id as u64)));
            let features = values.map(|(own, other)| own + blur * other).collect();
            Face { id, features }
        });
        (subject, faces.collect())
    });
    let mut model = Model::new(Recipe::default());
    model.update(subjects.collect());
    model.train(&[]).unwrap()
}

fn evaluate(model: &Model, options: Value) -> Result<Report, Error> {
    let options = serde_json::from_value(options).unwrap();
    evaluate_gallery(
        model,
        &Recipe::default(),
        &|id| format!("s{id}"),
        &options,
        &|| false,
    )
}

#[test]
fn the_smallest_galleries_get_rates_or_a_reason() {
    assert!(matches!(
        evaluate(&gallery([], 0.2), json!({})),
        Err(Error::NoFaces)
    ));
    let cases = [
        (vec![vec![0]], Some("one face")),
        (vec![vec![0], vec![1]], Some("one face")),
        (vec![vec![0, 0]], Some("one subject")),
        (vec![vec![0], vec![1, 1]], None),
    ];
    for (subjects, reason) in cases {
        let report = evaluate(&gallery(subjects, 0.2), json!({"plots": true})).unwrap();
        assert_eq!(report.results.is_empty(), reason.is_some());
        assert!(reason.is_none_or(|reason| report.notes[0].contains(reason)));
        for row in report.results {
            assert_eq!(row.rank1_error.mean, 0.0);
            assert!(row.open_set.fpir.is_finite() && row.open_set.fnir.is_finite());
        }
        assert!(report.plots.iter().all(|plot| !plot.svg.contains("NaN")));
    }
}

#[test]
fn one_face_each_still_shows_a_duplicate() {
    let model = gallery((0..300).chain([17]).map(|person| vec![person]), 0.2);
    let report = evaluate(&model, json!({})).unwrap();
    assert!(report.results.is_empty());
    assert_eq!(report.duplicates[0].subjects, ["s17", "s300"]);
    assert!(report.duplicates.len() <= 3, "{:?}", report.duplicates);
}

#[test]
fn a_wrong_face_among_two_is_no_duplicate() {
    let subjects = (0..100).map(|person| vec![person; 3]).chain([vec![200, 8]]);
    let report = evaluate(&gallery(subjects, 0.2), json!({"methods": ["nn"]})).unwrap();
    let found = Vec::from_iter(
        report
            .mislabelled
            .iter()
            .map(|it| (it.face_id.as_str(), it.resembles.as_deref())),
    );
    assert_eq!(found, [("100001", Some("s8"))]);
    assert_eq!(report.duplicates, []);
}

#[test]
fn a_face_of_nobody_enrolled_is_found_too() {
    let intruded = (100..120).map(|person| vec![person, person + 100, person]);
    let subjects = (0..100).map(|person| vec![person; 3]).chain(intruded);
    let report = evaluate(&gallery(subjects, 0.2), json!({"methods": ["nn"]})).unwrap();
    assert!(report.mislabelled.len() >= 15, "{:?}", report.mislabelled);
    for face in report.mislabelled {
        let id: u32 = face.face_id.parse().unwrap();
        assert!(id > 100_000 && id % 1000 == 1, "{face:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_rates() {
    let model = gallery((0..60).map(|person| vec![person; 4]), 1.8);
    let rates = |seed: u64| {
        let row = &evaluate(&model, json!({"methods": ["lcdrc"], "seed": seed}))
            .unwrap()
            .results[0];
        (row.rank1_error, row.rank5_error, row.open_set)
    };
    let (rank1, rank5, open_set) = rates(1);
    assert_eq!(rates(1), (rank1, rank5, open_set));
    assert_ne!(rates(2), (rank1, rank5, open_set));
    assert!(0.0 < rank5.mean && rank5.mean < rank1.mean && rank1.mean < open_set.fnir);
}

#[test]
fn a_large_gallery_is_sampled_around_its_few_probes() {
    let subjects = (0..6000).map(|person| vec![person; if person % 1000 == 0 { 2 } else { 1 }]);
    let options = json!({"methods": ["nn"], "splits": 1, "audit": false});
    let report = evaluate(&gallery(subjects, 0.2), options).unwrap();
    assert_eq!((report.faces, report.results[0].probes), (4096, 6));
    assert!(
        report
            .notes
            .iter()
            .any(|note| note.contains("4096 of 6006 faces"))
    );
}

#[test]
fn cancelling_ends_it_at_the_next_probe() {
    let model = gallery((0..20).map(|person| vec![person; 4]), 0.2);
    for last in [1, 50, 500] {
        let asked = Cell::new(0);
        let cancelled = || asked.replace(asked.get() + 1) + 1 >= last;
        let (recipe, options) = (Recipe::default(), Options::default());
        let outcome = evaluate_gallery(&model, &recipe, &|_| String::new(), &options, &cancelled);
        assert!(matches!(outcome, Err(Error::Cancelled)));
        assert_eq!(asked.get(), last);
    }
}

#[test]
fn options_are_bounded() {
    let model = gallery([vec![0, 0], vec![1, 1]], 0.2);
    let many = Vec::from_iter(1..=20);
    let refused = [
        json!({"methods": []}),
        json!({"splits": u64::MAX}),
        json!({"params": {"ktsrc": {"sigma": []}}}),
        json!({"params": {"ktsrc": {"sigmas": 1}}}),
        json!({"params": {"ktsrc": {"sigma": many, "mu": many}}}),
        json!({"params": {"ktsrc": {"sigma": 1}}, "methods": ["nn"]}),
    ];
    for options in refused {
        assert!(memory_needed(&model, &serde_json::from_value(options.clone()).unwrap()) < 1 << 26);
        assert!(matches!(
            evaluate(&model, options),
            Err(Error::InvalidOptions(_))
        ));
    }
    assert!(serde_json::from_value::<Options>(json!({"spilts": 3})).is_err());
}
