//! The decision on vectors of unknown origin, where the gallery has only itself to go by.

use facespan::recognition::{Method, Model, Query, Recipe, compare};

use crate::people::{Population, Vector, enrolled, every_method, query, states, subject};
use crate::rates::{Probes, Rates, first_only, percent};

/// Twice the default `false_match_rate`, in per cent.
const FPIR: f64 = 0.6;

fn probes(population: &mut Population, people: &[Vector], strangers: usize) -> Probes {
    let genuine = (0..).zip(people).take(100);
    Probes {
        genuine: genuine
            .map(|(id, person)| (id, population.face(person)))
            .collect(),
        strangers: population.people(&vec![1; strangers]).1.concat(),
    }
}

fn trained(gallery: &[Vec<Vector>]) -> Model {
    enrolled(Recipe::default(), gallery)
        .train(&[Method::Lcdrc])
        .unwrap()
}

#[test]
fn strangers_stay_unknown_at_every_size_and_in_every_state() {
    for (dimensions, offset) in [(16, 0.0), (128, 0.0), (128, 1.0), (128, 10.0)] {
        for (subjects, each) in [
            (1, 1),
            (1, 4),
            (2, 1),
            (5, 3),
            (12, 1),
            (13, 3),
            (40, 1),
            (200, 3),
        ] {
            let mut rates = [const { Vec::new() }; 3];
            for seed in 0..(40 / subjects as u64).clamp(1, 10) {
                let mut population = Population::new(seed, dimensions);
                population.offset = offset;
                let (people, gallery) = population.people(&vec![each; subjects]);
                let probes = probes(&mut population, &people, 400 + 10 * subjects);
                let states = states(&Recipe::default(), &gallery, Method::Lrc);
                for (rates, (_, model)) in rates.iter_mut().zip(states) {
                    rates.push(probes.rates(&model, Method::Nn));
                }
            }
            let fnir = if dimensions > 16 && subjects >= 40 {
                1.0
            } else {
                100.0
            };
            for (state, rates) in rates.iter().enumerate() {
                let case =
                    format!("{subjects} × {each} of {dimensions}, offset {offset}, state {state}");
                Rates::mean(rates).assert_within(FPIR, fnir, &case);
            }
        }
    }
}

#[test]
fn the_rate_asked_for_is_the_rate_given() {
    let mut population = Population::new(1, 64);
    let (people, gallery) = population.people(&[2; 400]);
    let (model, probes) = (trained(&gallery), probes(&mut population, &people, 4000));
    for false_match_rate in [0.3, 0.1, 0.02] {
        let query = Query {
            false_match_rate,
            ..first_only(Method::Lcdrc)
        };
        let identified = percent(&probes.strangers, |it| {
            model.identify(it, &query).named().is_some()
        });
        let verified = percent(&probes.strangers, |it| {
            model.verify(it, 7, &query).named().is_some()
        });
        for given in [identified, verified] {
            let ratio = given / 100.0 / false_match_rate;
            assert!(
                (0.15..1.3).contains(&ratio),
                "{given}% for {false_match_rate}"
            );
        }
    }
}

#[test]
fn a_small_gallery_names_a_probe_that_is_nearly_an_enrolled_vector() {
    for (dimensions, offset) in [(4, 0.0), (128, 0.0), (128, 2.0), (512, 0.0)] {
        for sizes in [&[1][..], &[5], &[1, 1], &[3, 1, 2], &[2; 11]] {
            let mut population = Population::new(2, dimensions);
            population.offset = offset;
            let (_, gallery) = population.people(sizes);
            population.noise = if dimensions == 4 { 0.01 } else { 0.1 };
            let probe = population.face(&gallery[0][0]);
            for (state, model) in states(&Recipe::default(), &gallery, Method::Lcdrc) {
                let ranking = model.identify(&probe, &query(Method::Lcdrc));
                let named = ranking.named().map(|it| it.subject);
                assert_eq!(
                    named,
                    Some(0),
                    "{sizes:?} of {dimensions}, {state}: {ranking:?}"
                );
            }
        }
    }
}

#[test]
fn a_handful_of_unlike_vectors_is_enough_to_name_an_ordinary_probe() {
    // Two faces of one person have a cosine of about 0.8.
    for (dimensions, subjects) in [(128, 4), (512, 5), (64, 8)] {
        let mut population = Population::new(9, dimensions);
        let (people, gallery) = population.people(&vec![1; subjects]);
        let rates = probes(&mut population, &people, 1000).rates(&trained(&gallery), Method::Lcdrc);
        rates.assert_within(FPIR, 0.0, &format!("{subjects} of {dimensions}"));
    }
}

#[test]
fn compare_is_a_gallery_of_one() {
    let mut population = Population::new(3, 128);
    let [a, b] = [population.person(), population.person()];
    let comparison = compare(&Recipe::default(), &a, &b, 0.003);
    let ranking = trained(&[vec![a]]).verify(&b, 0, &query(Method::Nn));
    assert_eq!(comparison.threshold, ranking.threshold);
    assert!((comparison.score - ranking.candidates[0].score).abs() < 1e-6);
}

#[test]
fn many_faces_attract_no_more_strangers_than_two() {
    for (noise, offset) in [(0.5, 0.0), (1.0, 5.0)] {
        let mut population = Population::new(4, 64);
        (population.noise, population.offset) = (noise, offset);
        let (_, gallery) = population.people(&[2, 200].repeat(10));
        let strangers = population.people(&[1; 1000]).1.concat();
        for (state, model) in states(&Recipe::default(), &gallery, Method::Lcdrc) {
            let query = Query {
                false_match_rate: 0.2,
                ..first_only(Method::Lcdrc)
            };
            let [few, many] = [0, 1].map(|parity| {
                percent(&strangers, |probe| {
                    (model.identify(probe, &query).named())
                        .is_some_and(|it| it.subject % 2 == parity)
                })
            });
            assert!(many <= 1.2 * few + 0.5, "{state}: {many}% against {few}%");
        }
    }
}

#[test]
fn among_thousands_with_one_face_those_who_add_a_second_are_still_found() {
    let mut population = Population::new(5, 128);
    let (people, mut gallery) = population.people(&[1; 3000]);
    for adding in [1, 5, 50] {
        for (faces, person) in gallery.iter_mut().zip(&people).take(adding) {
            faces.resize(2, population.face(person));
        }
        let probes = probes(&mut population, &people, 1500);
        let rates = probes.rates(&trained(&gallery), Method::Lcdrc);
        rates.assert_within(FPIR, 0.0, &format!("{adding} with a second face"));
    }
}

#[test]
fn people_under_two_names_do_not_push_the_threshold_out_of_reach() {
    for (subjects, doubled) in [(15, 1), (30, 30), (300, 1), (300, 300)] {
        let mut population = Population::new(6, 128);
        let (people, mut gallery) = population.people(&vec![3; subjects]);
        for (index, person) in people.iter().enumerate().take(doubled) {
            // Half of them with the very same faces.
            let copy = if index % 2 == 0 {
                gallery[index].clone()
            } else {
                population.faces(person, 3)
            };
            gallery.insert(subjects, copy);
        }
        let probes = probes(&mut population, &people, 0);
        for (state, model) in states(&Recipe::default(), &gallery, Method::Ktsrc) {
            for (_, probe) in probes.genuine.iter().take(10) {
                for method in every_method() {
                    let ranking = model.identify(probe, &first_only(method));
                    assert!(
                        ranking.named().is_some(),
                        "{doubled} of {subjects}, {state}: {ranking:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn crowds_of_look_alikes_raise_the_threshold() {
    let mut population = Population::new(7, 128);
    let crowds = population.people(&[0; 10]).0;
    let mut member = |index: usize| {
        population.noise = 1.0;
        let person = population.face(&crowds[index % 10]);
        population.noise = 0.3;
        population.faces(&person, 3)
    };
    let mut gallery: Vec<_> = (0..300).map(&mut member).collect();
    let probes = Probes {
        genuine: (0..)
            .zip(&mut gallery)
            .map(|(id, faces)| (id, faces.remove(0)))
            .collect(),
        strangers: (0..700).flat_map(member).collect(),
    };
    (probes.rates(&trained(&gallery), Method::Lcdrc)).assert_within(FPIR, 5.0, "ten crowds");
}

#[test]
fn newcomers_of_another_kind_raise_the_threshold_before_training() {
    let mut population = Population::new(8, 128);
    let mut model = trained(&population.people(&[3; 100]).1);
    population.offset = 1.5;
    let (_, newcomers) = population.people(&[2; 30]);
    model.update(
        (100..)
            .zip(&newcomers)
            .map(|(id, faces)| subject(id, faces))
            .collect(),
    );
    let rates = probes(&mut population, &[], 2000).rates(&model, Method::Lcdrc);
    rates.assert_within(FPIR, 0.0, "newcomers");
}
