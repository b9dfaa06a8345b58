//! Fits each pipeline's prior on public data, prints it, and checks the one in use against it.

use facespan::recognition::{Method, Model, Query, Tail};

use crate::people::{Vector, enrolled, query};
use crate::sets::{CROPS, GREY_PIXELS, LFW, Set};

const RATE: f64 = 0.003;

fn strangers_tail(model: &Model, strangers: &[Vector]) -> Tail {
    let query = Query {
        top: model.subjects(),
        ..query(Method::Nn)
    };
    let candidates = strangers
        .iter()
        .flat_map(|probe| model.identify(probe, &query).candidates);
    Tail::fit(&mut candidates.map(|it| it.score).collect::<Vec<_>>())
}

/// The tail that is strict enough, at the default rate, for the share `covered` of such galleries.
fn fit(sets: &[Set], sizes: &[usize], covered: f64) -> Tail {
    let mut tails = Vec::new();
    for (seed, (set, &subjects)) in (1..).zip(
        sets.iter()
            .flat_map(|set| sizes.iter().map(move |size| (set, size))),
    ) {
        for (turn, each) in (0..).zip([1, 3, 8].repeat(8)) {
            let (gallery, probes) = set.split(subjects, &[each], 100 * seed + turn);
            let model = enrolled(set.extractor.pipeline.recipe(), &gallery)
                .train(&[])
                .unwrap();
            tails.push((strangers_tail(&model, &probes.strangers), subjects));
        }
    }
    let slope = tails.iter().map(|(tail, _)| tail.slope).sum::<f64>() / tails.len() as f64;
    let base = Tail { median: 0.0, slope };
    let needed = tails
        .iter()
        .map(|&(tail, it)| tail.level(RATE, it) - base.level(RATE, it));
    let mut needed: Vec<_> = needed.collect();
    needed.sort_by(f64::total_cmp);
    Tail {
        median: needed[(covered * needed.len() as f64) as usize],
        slope,
    }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn priors_are_those_of_public_data() {
    let fits = [std::slice::from_ref(&*LFW), &*CROPS, &*GREY_PIXELS].map(|sets| {
        // A small gallery has the prior alone, so it must cover most. A larger one speaks for itself.
        let [plain, centred] = [fit(sets, &[1, 2, 10], 0.85), fit(sets, &[12, 20], 0.5)];
        let pipeline = sets[0].extractor.pipeline;
        let [a, b] = [plain, centred].map(|it| format!("({:.3}, {:.3})", it.median, it.slope));
        println!("{}: prior({a}, {b})", pipeline.kind());
        (pipeline.recipe().prior.unwrap(), plain, centred)
    });
    for (prior, plain, centred) in fits {
        for (used, fitted) in [(prior.plain, plain), (prior.centred, centred)] {
            let ratio = used.level(RATE, 10) / fitted.level(RATE, 10);
            assert!(
                (0.93..1.07).contains(&ratio),
                "{used:?} is in use, but the data gives {fitted:?}"
            );
        }
    }
}
