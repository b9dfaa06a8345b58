//! Every method against `expected.json`: the answers of numpy, scipy and scikit-learn, computed
//! from the definitions one regression at a time.

use std::collections::BTreeMap;

use facespan::recognition::{Method, Params, Recipe};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::people::{Vector, enrolled, query};

#[derive(Deserialize)]
struct Case {
    faces: Vec<Vector>,
    labels: Vec<usize>,
    probes: Vec<Vector>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    method: Method,
    params: Value,
    residuals: Vec<Vec<f32>>,
}

#[test]
fn residuals_match_the_literal_definitions() {
    let cases: BTreeMap<String, Case> =
        serde_json::from_str(include_str!("expected.json")).unwrap();
    for (name, case) in cases {
        let mut gallery = vec![Vec::new(); case.labels.iter().max().unwrap() + 1];
        for (face, &label) in case.faces.into_iter().zip(&case.labels) {
            gallery[label].push(face);
        }
        for Run {
            method,
            params,
            residuals,
        } in case.runs
        {
            let overrides = json!({method.to_string(): params});
            let recipe = Recipe {
                params: Params::default().with(&overrides).unwrap(),
                ..Recipe::default()
            };
            let model = enrolled(recipe, &gallery).train(&[method]).unwrap();
            for (probe, expected) in case.probes.iter().zip(residuals) {
                let ranking = model.identify(probe, &query(method));
                assert!(ranking.exact);
                assert_eq!(ranking.candidates.len(), gallery.len());
                for candidate in ranking.candidates {
                    let (got, wanted) = (candidate.residual, expected[candidate.subject as usize]);
                    assert!(
                        (got - wanted).abs() <= 1e-4 * wanted.max(1.0),
                        "{name}, {overrides}: {got} for {wanted}"
                    );
                }
            }
        }
    }
}
