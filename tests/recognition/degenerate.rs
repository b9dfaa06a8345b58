//! Galleries at the edges: each must give finite, ordered answers with every method.

use facespan::recognition::{Method, Params, Recipe};
use serde_json::json;

use crate::people::{Population, Vector, enrolled, every_method, query};

/// The defaults, and the settings that leave the least room for rounding.
fn recipes() -> [Recipe; 2] {
    let overrides = json!({
        "lrc": {"ridge": 0}, "ldrc": {"ridge": 0, "shrinkage": 1e-6},
        "lcdrc": {"ridge": 0, "collaborative_ridge": 1e-6, "criterion": "margin", "dimensions": 1},
        "ktsrc": {"mu": 1e-6, "sigma": 1e3}, "tptsr": {"mu": 1e-6, "neighbours": 1},
        "crc": {"mu": 1e-6}, "src": {"sparsity": 1e-6},
    });
    let params = Params::default().with(&overrides).unwrap();
    [
        Recipe::default(),
        Recipe {
            params,
            keep_all_dimensions: false,
            ..Recipe::default()
        },
    ]
}

fn assert_sound(gallery: &[Vec<Vector>], probe: &[f32]) {
    for recipe in recipes() {
        let untrained = enrolled(recipe, gallery);
        for model in [untrained.train(&every_method()).unwrap(), untrained] {
            for method in every_method() {
                let ranking = model.identify(probe, &query(method));
                assert_eq!(ranking.candidates.len(), gallery.len().min(50), "{method}");
                assert!(
                    ranking.candidates.is_sorted_by_key(|it| it.residual),
                    "{method}"
                );
                let verified = model.verify(probe, 0, &query(method));
                assert!(ranking.threshold.is_finite() && verified.threshold <= ranking.threshold);
                for it in ranking.candidates.iter().chain(&verified.candidates) {
                    assert!(
                        it.residual.is_finite() && it.score.abs() <= 1.0,
                        "{method}: {it:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn any_shape_of_gallery_works() {
    let shapes: [(usize, &[usize]); 9] = [
        (16, &[]),
        (16, &[1]),
        (16, &[5]),
        (16, &[1; 40]),
        (4, &[9; 20]),
        (1, &[3; 20]),
        (2, &[1, 2]),
        (700, &[2; 20]),
        (24, &[1000, 2, 1]),
    ];
    for (dimensions, sizes) in shapes {
        let mut population = Population::new(1, dimensions);
        assert_sound(&population.people(sizes).1, &population.person());
    }
}

#[test]
fn duplicate_faces_work() {
    let mut population = Population::new(2, 16);
    let (people, _) = population.people(&[0; 20]);
    let repeated: Vec<_> = people
        .iter()
        .map(|person| vec![person.clone(); 3])
        .collect();
    assert_sound(&repeated, &people[0]);
    let all_alike = vec![vec![people[0].clone(); 2]; 20];
    assert_sound(&all_alike, &people[0]);
    assert_sound(&all_alike, &people[1]);
}

#[test]
fn a_probe_orthogonal_to_every_face_works() {
    let axis = |index| {
        (0..64)
            .map(|place| f32::from(place == index))
            .collect::<Vector>()
    };
    let gallery: Vec<_> = (0..20)
        .map(|index| vec![axis(2 * index), axis(2 * index + 1)])
        .collect();
    assert_sound(&gallery, &axis(63));
}

#[test]
fn magnitudes_do_not_matter() {
    let mut population = Population::new(3, 32);
    let (people, gallery) = population.people(&[3; 20]);
    let probe = population.face(&people[7]);
    let first = |scale: f32| {
        let scaled = |face: &Vector| face.iter().map(|value| value * scale).collect::<Vector>();
        let gallery: Vec<_> = gallery
            .iter()
            .map(|faces| faces.iter().map(scaled).collect())
            .collect();
        let model = enrolled(Recipe::default(), &gallery)
            .train(&[Method::Lcdrc])
            .unwrap();
        model
            .identify(&scaled(&probe), &query(Method::Lcdrc))
            .candidates[0]
    };
    let usual = first(1.0);
    assert_eq!(usual.subject, 7);
    for extreme in [first(1e37), first(1e-38)] {
        assert_eq!(extreme.subject, 7);
        assert!((extreme.score - usual.score).abs() < 1e-4);
        assert!((extreme.residual - usual.residual).abs() < 1e-4);
    }
}
