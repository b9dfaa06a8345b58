//! A model depends on its faces, never on the writes that led to them.

use facespan::recognition::{EXACT_FACES, Method, Model, Query, Ranking, Recipe};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::people::{Population, Vector, enrolled, every_method, query, subject};

fn answers(model: &Model, probes: &[Vector]) -> Vec<Ranking> {
    let each = |method| {
        probes
            .iter()
            .map(move |probe| model.identify(probe, &query(method)))
    };
    every_method().into_iter().flat_map(each).collect()
}

/// Equal but for rounding, which depends on the faces that were prepared together.
fn assert_alike(a: &Model, b: &Model, probes: &[Vector]) {
    assert!(a.iter().eq(b.iter()));
    assert_eq!((a.faces(), a.subjects()), (b.faces(), b.subjects()));
    for (a, b) in answers(a, probes).into_iter().zip(answers(b, probes)) {
        assert_eq!((a.exact, a.threshold), (b.exact, b.threshold));
        let (a, b) = (a.candidates[0], b.candidates[0]);
        assert_eq!((a.subject, a.face), (b.subject, b.face));
        assert!((a.score - b.score).abs() < 1e-4);
    }
}

/// A gallery that spans several chunks, and a probe of some of its people.
fn gallery(seed: u64, subjects: usize) -> (Vec<Vec<Vector>>, Vec<Vector>) {
    let mut population = Population::new(seed, 48);
    population.noise = 0.3;
    let sizes: Vec<_> = (0..subjects).map(|index| 1 + index % 7).collect();
    let (people, gallery) = population.people(&sizes);
    let probed = people.iter().step_by(subjects / 4);
    (
        gallery,
        probed.map(|person| population.face(person)).collect(),
    )
}

/// Reaches `gallery` by writes in a random order, with faces and subjects that do not last.
fn churn(model: &mut Model, gallery: &[Vec<Vector>], seed: u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    for last_round in [false, true] {
        let mut ids: Vec<_> = (0..gallery.len() + 40).collect();
        ids.shuffle(&mut random);
        for batch in ids.chunks(random.random_range(1..90)) {
            let changes = batch.iter().map(|&id| {
                let source = if last_round {
                    id
                } else {
                    random.random_range(..gallery.len())
                };
                subject(id, gallery.get(source).map_or(&[], Vec::as_slice))
            });
            model.update(changes.collect());
        }
    }
}

#[test]
fn any_order_of_writes_gives_the_same_model() {
    for (seed, subjects) in [(0, 9), (1, 300), (2, EXACT_FACES / 3)] {
        let (gallery, probes) = gallery(seed, subjects);
        let direct = enrolled(Recipe::default(), &gallery);
        let mut churned = Model::new(Recipe::default());
        churn(&mut churned, &gallery, seed);
        assert_alike(&direct, &churned, &probes);

        let direct = direct.train(&every_method()).unwrap();
        let mut churned = churned.train(&[Method::Ldrc]).unwrap();
        churn(&mut churned, &gallery, seed + 10);
        let retrained = churned.train(&every_method()).unwrap();
        assert_eq!(answers(&direct, &probes), answers(&retrained, &probes));
    }
}

#[test]
fn catching_up_equals_updating() {
    let (gallery, probes) = gallery(3, 400);
    let mut current = enrolled(Recipe::default(), &gallery[..250]);
    let trained = current.train(&every_method()).unwrap();
    let mut updated = trained.clone();
    for model in [&mut current, &mut updated] {
        churn(model, &gallery, 3);
        model.update(vec![subject(17, &[]), subject(399, &[])]);
    }
    assert_alike(&trained.catch_up(&current), &updated, &probes);
}

#[test]
fn catching_up_with_nothing_stays_exact() {
    let (gallery, probes) = gallery(4, 30);
    let current = enrolled(Recipe::default(), &gallery);
    let caught_up = current.train(&every_method()).unwrap().catch_up(&current);
    assert!(
        answers(&caught_up, &probes)
            .iter()
            .all(|ranking| ranking.exact)
    );
}

#[test]
fn forgetting_leaves_nothing_of_the_fit() {
    let (gallery, probes) = gallery(5, 200);
    let untrained = enrolled(Recipe::default(), &gallery);
    let mut forgotten = untrained.train(&every_method()).unwrap();
    forgotten.forget_fit();
    assert_alike(&forgotten, &untrained, &probes);
}

#[test]
fn a_write_is_seen_at_once_and_only_by_the_new_snapshot() {
    let (gallery, probes) = gallery(6, 100);
    let before = enrolled(Recipe::default(), &gallery)
        .train(&every_method())
        .unwrap();
    let mut after = before.clone();
    after.update(vec![subject(0, &[]), subject(100, &gallery[0])]);
    for (model, wanted, absent) in [(before, 0, 100), (after, 100, 0)] {
        for ranking in answers(&model, &probes[..1]) {
            assert_eq!(ranking.named().map(|it| it.subject), Some(wanted));
            assert!(ranking.candidates.iter().all(|it| it.subject != absent));
        }
    }
}

#[test]
fn an_emptied_gallery_takes_features_of_another_length() {
    let (gallery, _) = gallery(7, 20);
    let mut model = enrolled(Recipe::default(), &gallery)
        .train(&every_method())
        .unwrap();
    model.update((0..20).map(|id| subject(id, &[])).collect());
    let face = [vec![1.0, 2.0, 3.0]];
    model.update(vec![subject(20, &face)]);
    assert!(answers(&model, &face).iter().all(|it| it.named().is_some()));
}

#[test]
fn the_shortlist_keeps_the_nearest_face_of_an_exact_scan() {
    for offset in [0.0, 3.0] {
        let mut population = Population::new(8, 100);
        (population.noise, population.offset) = (1.0, offset);
        let (people, gallery) = population.people(&[3; 3000]);
        let untrained = enrolled(Recipe::default(), &gallery);
        for model in [untrained.train(&[]).unwrap(), untrained] {
            for person in people.iter().step_by(30) {
                let probe = population.face(person);
                let first = |top| {
                    model.identify(
                        &probe,
                        &Query {
                            top,
                            ..query(Method::Nn)
                        },
                    )
                };
                let (short, whole) = (first(1), first(people.len()));
                assert!(whole.exact && !short.exact);
                assert_eq!(short.candidates[0], whole.candidates[0]);
            }
        }
    }
}
