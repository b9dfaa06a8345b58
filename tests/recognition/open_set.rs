//! The decision on real faces, with each pipeline's defaults. `--nocapture` shows the rates.

use std::path::Path;

use facespan::pipeline::Pipeline;
use facespan::recognition::{Candidate, Method, Recipe, compare};

use crate::people::{Vector, enrolled, every_method, states};
use crate::rates::{Probes, Rates, first_only, percent};
use crate::sets::{CROPS, GREY_PIXELS, LFW, Picture, Set};

const EVEN: &[usize] = &[3];
const UNEVEN: &[usize] = &[1, 1, 2, 3, 5, 10, 20];

/// For each state of the model, its name and the rates of each seeded gallery.
fn measure(
    set: &Set,
    recipe: &Recipe,
    method: Method,
    (subjects, sizes): (usize, &[usize]),
    seeds: std::ops::Range<u64>,
) -> [(String, Vec<Rates>); 3] {
    let mut results = <[(String, Vec<Rates>); 3]>::default();
    for seed in seeds {
        let (gallery, probes) = set.split(subjects, sizes, seed);
        for ((case, rates), (state, model)) in
            results.iter_mut().zip(states(recipe, &gallery, method))
        {
            let kind = recipe.prior.map_or("vector".into(), |_| {
                set.extractor.pipeline.kind().to_string()
            });
            *case = format!(
                "{} as {kind}, {subjects} × {sizes:?}, {method}, {state}",
                set.name
            );
            rates.push(probes.rates(&model, method));
        }
    }
    results
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_meets_its_rates_on_lfw() {
    let recipe = Pipeline::Photo.recipe();
    for (sizes, fnir) in [(EVEN, 2.5), (UNEVEN, 4.0)] {
        for method in every_method() {
            for (case, rates) in measure(&LFW, &recipe, method, (LFW.people.len(), sizes), 0..1) {
                // Without the gallery's mean face, more faces are missed.
                let allowance = if case.ends_with("untrained") {
                    2.0
                } else {
                    1.0
                };
                rates[0].assert_within(0.6, allowance * fnir, &case);
            }
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_keeps_its_rate_in_small_galleries() {
    for (subjects, galleries) in [(1, 60), (2, 40), (10, 20), (12, 20), (30, 10), (100, 5)] {
        for sizes in [&[1], EVEN, &[20, 1, 5]] {
            let shape = (subjects, sizes);
            for (case, rates) in measure(
                &LFW,
                &Pipeline::Photo.recipe(),
                Method::Lcdrc,
                shape,
                1..galleries + 1,
            ) {
                let worst = rates.iter().map(|it| it.fpir).fold(0.0, f64::max);
                Rates::mean(&rates).assert_within(0.6, 8.0, &format!("{case} (worst {worst:.2}%)"));
                assert!(worst <= 2.0);
            }
        }
    }
}

/// FNIR with the threshold at which FPIR is 0.3%.
fn fnir_at_equal_fpir(probes: &Probes, first: impl Fn(&Vector) -> Candidate) -> f64 {
    let mut strangers: Vec<_> = probes.strangers.iter().map(|it| first(it).score).collect();
    strangers.sort_by(|a, b| b.total_cmp(a));
    let threshold = strangers[strangers.len() * 3 / 1000];
    percent(&probes.genuine, |(id, probe)| {
        let first = first(probe);
        first.subject != *id || first.score <= threshold
    })
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_misses_half_as_many_as_cosine_nearest_neighbour() {
    let totals = (0..6).fold((0.0, 0.0), |totals, seed| {
        let (gallery, probes) = LFW.split(LFW.people.len(), UNEVEN, seed);
        let model = enrolled(Pipeline::Photo.recipe(), &gallery)
            .train(&[Method::Lcdrc])
            .unwrap();
        let first =
            |probe: &Vector, method| model.identify(probe, &first_only(method)).candidates[0];
        let own = fnir_at_equal_fpir(&probes, |probe| first(probe, Method::Lcdrc));
        let nearest = fnir_at_equal_fpir(&probes, |probe| {
            let first = first(probe, Method::Nn);
            Candidate {
                score: -first.residual,
                ..first
            }
        });
        println!("uneven, seed {seed}: FNIR {own:.2}% against {nearest:.2}%");
        (totals.0 + own, totals.1 + nearest)
    });
    assert!(totals.0 <= totals.1 / 2.0, "{totals:?}");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_compares_two_faces_at_its_rate() {
    let (gallery, probes) = LFW.split(LFW.people.len(), &[1], 0);
    let recipe = Pipeline::Photo.recipe();
    let same = |face: &Vector, probe: &Vector| {
        let comparison = compare(&recipe, face, probe, 0.003);
        comparison.score >= comparison.threshold
    };
    let faces = gallery.concat();
    let pairs: Vec<_> = faces
        .iter()
        .flat_map(|a| probes.strangers.iter().step_by(10).map(move |b| (a, b)))
        .collect();
    let rates = Rates {
        fpir: percent(&pairs, |(a, b)| same(a, b)),
        fnir: percent(&probes.genuine, |(id, probe)| {
            !gallery[*id as usize].iter().any(|it| same(it, probe))
        }),
    };
    rates.assert_within(0.3, 3.0, "compare");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_meets_its_rates() {
    let recipe = Pipeline::Crop.recipe();
    for (set, each) in CROPS.iter().zip([5, 8]) {
        let half = set.people.len() / 2;
        for (subjects, each, method, fnir) in [
            (half, each, Method::Lcdrc, 25.0),
            (half, each, Method::Ktsrc, 25.0),
            (half, 1, Method::Lcdrc, 100.0),
            (12, each, Method::Lcdrc, 100.0),
            (5, each, Method::Lcdrc, 100.0),
            (2, each, Method::Lcdrc, 100.0),
            (1, each, Method::Lcdrc, 100.0),
        ] {
            let seeds = 0..(40 / subjects as u64).clamp(3, 12);
            for (case, rates) in measure(set, &recipe, method, (subjects, &[each]), seeds) {
                let fnir = if case.ends_with(", trained") {
                    fnir
                } else {
                    100.0
                };
                Rates::mean(&rates).assert_within(1.0, fnir, &case);
            }
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_and_vectors_of_any_origin_keep_strangers_unknown() {
    let pixels = GREY_PIXELS
        .iter()
        .map(|set| (set, set.extractor.pipeline.recipe()));
    let sets = [&*LFW].into_iter().chain(&*CROPS).chain(&*GREY_PIXELS);
    for (set, recipe) in pixels.chain(sets.map(|set| (set, Pipeline::Vector.recipe()))) {
        for subjects in [2, 12, set.people.len() / 2] {
            for (case, rates) in measure(set, &recipe, Method::Nn, (subjects, &[5, 1, 3]), 1..7) {
                Rates::mean(&rates).assert_within(1.0, 100.0, &case);
            }
        }
    }
}

#[test]
fn the_sample_faces_are_named_and_the_stranger_is_not() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/faces");
    let Set {
        extractor, people, ..
    } = Set::read(Pipeline::Crop, "samples", &folder.join("enrol"));
    let faces = |pictures: &Vec<Picture>| {
        pictures
            .iter()
            .filter_map(|it| it.enrolled(&extractor))
            .collect()
    };
    let gallery: Vec<Vec<_>> = people.iter().map(faces).collect();
    let probe = |name| {
        Picture::new(folder.join(format!("probe/{name}.png")))
            .probed(&extractor)
            .unwrap()
    };
    let probes = ["ada", "alan", "grace", "stranger"].map(probe);
    for subjects in 1..=3 {
        let probes = Probes {
            genuine: (0..).zip(probes[..subjects].to_vec()).collect(),
            strangers: probes[subjects..].to_vec(),
        };
        for method in every_method() {
            for (state, model) in states(&Pipeline::Crop.recipe(), &gallery[..subjects], method) {
                let case = format!("{subjects} enrolled, {method}, {state}");
                probes.rates(&model, method).assert_within(0.0, 0.0, &case);
            }
        }
    }
}
