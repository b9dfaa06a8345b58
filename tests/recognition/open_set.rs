//! The decision on real faces, with each pipeline's defaults. `--nocapture` shows the rates.

use std::ops::Range;
use std::path::Path;

use facespan::pipeline::Pipeline::{self, Crop, Photo};
use facespan::recognition::{Candidate, Method, compare};

use crate::people::{Vector, enrolled, every_method, states};
use crate::rates::{Probes, Rates, first_only, percent};
use crate::sets::{CROPS, GREY_PIXELS, LFW, Set, extractor, probed};

const EVEN: &[usize] = &[3];
const UNEVEN: &[usize] = &[1, 1, 2, 3, 5, 10, 20];
/// As a limit on FNIR, where only strangers are in question.
const ANY: f64 = 100.0;

/// Seeded galleries of so many subjects, with so many faces each in turn.
type Galleries<'a> = (usize, &'a [usize], Range<u64>);

/// Checks the mean rates in each state of the model, and returns the worst FPIR of any gallery.
/// `fnir` has a limit for each state: trained, stale and untrained.
fn check(
    (set, pipeline, method): (&Set, Pipeline, Method),
    (subjects, sizes, seeds): Galleries,
    fpir: f64,
    fnir: [f64; 3],
) -> f64 {
    let mut results = <[(&str, Vec<Rates>); 3]>::default();
    for seed in seeds {
        let (gallery, probes) = set.split(subjects, sizes, seed);
        let models = states(&pipeline.recipe(), &gallery, method);
        for (result, (state, model)) in results.iter_mut().zip(models) {
            result.0 = state;
            result.1.push(probes.rates(&model, method));
        }
    }
    let (name, kind) = (&set.name, set.pipeline.kind());
    let given = if pipeline == set.pipeline {
        ""
    } else {
        " as vectors"
    };
    let worst = results.iter().zip(fnir).map(|((state, rates), fnir)| {
        let worst = rates.iter().map(|it| it.fpir).fold(0.0, f64::max);
        let gallery = format!("{name}, {kind}{given}, {subjects} × {sizes:?}");
        let case = format!("{gallery}, {method}, {state} (worst FPIR {worst:.2}%)");
        Rates::mean(rates).assert_within(fpir, fnir, &case);
        worst
    });
    worst.fold(0.0, f64::max)
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_meets_its_rates_on_lfw() {
    for (sizes, fnir) in [(EVEN, 2.5), (UNEVEN, 4.0)] {
        for method in every_method() {
            // crc ranks worse when subjects differ in size. Untrained, there is no mean face.
            let trained = if method == Method::Crc && sizes == UNEVEN {
                2.0 * fnir
            } else {
                fnir
            };
            let galleries = (LFW.people.len(), sizes, 0..1);
            check(
                (&LFW, Photo, method),
                galleries,
                0.6,
                [trained, fnir, 2.0 * fnir],
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_keeps_its_rate_in_small_galleries_of_people_the_prior_never_saw() {
    let set = LFW.half(1);
    for (subjects, count) in [(1, 60), (2, 30), (10, 15), (12, 10), (30, 6), (100, 4)] {
        for sizes in [&[1], EVEN, &[20, 1, 5]] {
            let galleries = (subjects, sizes, 1..count + 1);
            let worst = check((&set, Photo, Method::Lcdrc), galleries, 0.6, [8.0; 3]);
            assert!(worst <= 2.0);
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn photo_finds_those_who_add_a_second_photo_among_a_thousand_with_one() {
    let (others, strangers) = LFW.strangers.split_at(LFW.strangers.len() / 2);
    for adding in [1, 5, 50] {
        let sizes = [vec![2; adding], vec![1; LFW.people.len()]].concat();
        let (mut gallery, mut probes) = LFW.split(LFW.people.len(), &sizes, 0);
        gallery.extend(others.iter().map(|face| vec![face.clone()]));
        probes.genuine.retain(|&(id, _)| id < adding as i64);
        probes.strangers = strangers.to_vec();
        let model = enrolled(Photo.recipe(), &gallery).train(&[Method::Lcdrc]);
        let case = format!("{adding} of {} with a second photo", gallery.len());
        // LFW files several of these strangers under an enrolled person's other name.
        (probes.rates(&model.unwrap(), Method::Lcdrc)).assert_within(1.2, 10.0, &case);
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
    let totals = (0..10).fold((0.0, 0.0), |totals, seed| {
        let (gallery, probes) = LFW.split(LFW.people.len(), UNEVEN, seed);
        let model = enrolled(Photo.recipe(), &gallery)
            .train(&[Method::Lcdrc])
            .unwrap();
        let first =
            |probe: &Vector, method| model.identify(probe, &first_only(method)).candidates[0];
        let own = fnir_at_equal_fpir(&probes, |probe| first(probe, Method::Lcdrc));
        let nearest = fnir_at_equal_fpir(&probes, |probe| {
            let first = first(probe, Method::Nn);
            let score = -first.residual;
            Candidate { score, ..first }
        });
        println!("uneven, seed {seed}, at FPIR 0.3%: FNIR {own:.2}% against {nearest:.2}%");
        (totals.0 + own, totals.1 + nearest)
    });
    assert!(totals.0 <= totals.1 / 2.0, "{totals:?}");
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn verify_and_compare_keep_the_rate_for_one_pair() {
    let sets = [(&*LFW, 2.0)].into_iter();
    for (set, fnir) in sets.chain(CROPS.iter().chain(&*GREY_PIXELS).map(|set| (set, ANY))) {
        let (gallery, probes) = set.split(set.people.len() / 2, EVEN, 0);
        let recipe = set.pipeline.recipe();
        let model = enrolled(recipe.clone(), &gallery).train(&[]).unwrap();
        let verified = |id: i64, probe: &Vector| {
            let ranking = model.verify(probe, id, &first_only(Method::Nn));
            ranking.named().is_some()
        };
        let compared = |id: i64, probe: &Vector| {
            let comparison = compare(&recipe, &gallery[id as usize][0], probe, 0.003);
            comparison.score >= comparison.threshold
        };
        let subjects = (0..gallery.len() as i64).cycle();
        let claims = (probes.strangers.iter()).flat_map(|probe| [probe; 17]);
        let claims: Vec<_> = subjects.zip(claims).collect();
        let verified: &dyn Fn(i64, &Vector) -> bool = &verified;
        for (call, same) in [("verify", verified), ("compare", &compared)] {
            let rates = Rates {
                fpir: percent(&claims, |(id, probe)| same(*id, probe)),
                fnir: percent(&probes.genuine, |(id, probe)| !same(*id, probe)),
            };
            let case = format!("{}, {}, {call}", set.name, set.pipeline.kind());
            rates.assert_within(0.3, fnir, &case);
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn crop_meets_its_rates() {
    for (set, each) in CROPS.iter().zip([5, 8]) {
        let half = set.people.len() / 2;
        let limits = [25.0, 25.0, ANY];
        check(
            (set, Crop, Method::Lcdrc),
            (half, &[each], 0..3),
            1.0,
            limits,
        );
        check(
            (set, Crop, Method::Ktsrc),
            (half, &[each], 0..1),
            1.0,
            limits,
        );
        // Only the score names a stranger, so the quickest method will do for the rest.
        for (subjects, each, count) in [
            (half, 1, 10),
            (12, each, 3),
            (5, each, 6),
            (2, each, 15),
            (1, each, 15),
        ] {
            check(
                (set, Crop, Method::Nn),
                (subjects, &[each], 0..count),
                1.0,
                [ANY; 3],
            );
        }
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn pixels_and_vectors_of_any_origin_keep_strangers_unknown() {
    let pixels = GREY_PIXELS.iter().map(|set| (set, set.pipeline));
    let sets = [&*LFW].into_iter().chain(&*CROPS).chain(&*GREY_PIXELS);
    for (set, pipeline) in pixels.chain(sets.map(|set| (set, Pipeline::Vector))) {
        for (subjects, count) in [(1, 8), (2, 8), (6, 6), (12, 3), (set.people.len() / 2, 2)] {
            let galleries = (subjects, &[5, 1, 3][..], 1..count + 1);
            check((set, pipeline, Method::Nn), galleries, 1.0, [ANY; 3]);
        }
    }
}

#[test]
fn the_sample_faces_are_named_and_the_stranger_is_not() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/faces");
    let people = Set::read(Crop, &folder.join("enrol"), 1).people.into_iter();
    let gallery: Vec<Vec<_>> = people
        .map(|pictures| pictures.into_iter().map(|it| it.enrolled).collect())
        .collect();
    let probes = ["ada", "alan", "grace", "stranger"]
        .map(|name| probed(&extractor(Crop), &folder.join(format!("probe/{name}.png"))).unwrap());
    for subjects in 1..=3 {
        let probes = Probes {
            genuine: (0..).zip(probes[..subjects].to_vec()).collect(),
            strangers: probes[subjects..].to_vec(),
        };
        for method in every_method() {
            for (state, model) in states(&Crop.recipe(), &gallery[..subjects], method) {
                let case = format!("{subjects} enrolled, {method}, {state}");
                probes.rates(&model, method).assert_within(0.0, 0.0, &case);
            }
        }
    }
}
