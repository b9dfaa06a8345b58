//! Fits each pipeline's prior on public data, prints it, and checks the one in use against it.

use facespan::pipeline::Pipeline;
use facespan::recognition::{Method, Prior, Query, Recipe, Tail, compare};

use crate::people::{Vector, enrolled, query};
use crate::sets::{CROPS, GREY_PIXELS, LFW, Set, studio};

const RATE: f64 = 0.003;

/// How strangers score against one seeded gallery, trained.
fn strangers_tail(set: &Set, gallery: &[Vec<Vector>], strangers: &[Vector]) -> Tail {
    let model = enrolled(set.pipeline.recipe(), gallery).train(&[]).unwrap();
    let query = Query {
        top: model.subjects(),
        ..query(Method::Nn)
    };
    let candidates = (strangers.iter()).flat_map(|probe| model.identify(probe, &query).candidates);
    Tail::fit(&mut candidates.map(|it| it.score).collect::<Vec<_>>())
}

/// What the model adds to the plain prior for the faces' brightness: all there is of the threshold
/// under a prior of zero.
fn offset(gallery: &[Vec<Vector>]) -> f64 {
    let zero = Tail {
        median: 0.0,
        slope: 0.0,
    };
    let recipe = Recipe {
        prior: Some(Prior {
            plain: zero,
            centred: zero,
        }),
        ..Recipe::default()
    };
    let each = (gallery.iter()).map(|faces| compare(&recipe, &faces[0], &faces[0], RATE).threshold);
    each.map(|it| f64::from(it).atanh()).sum::<f64>() / gallery.len() as f64
}

/// The tail that is strict enough, at the default rate, for the share `covered` of such galleries.
fn fit(
    sets: &[Set],
    sizes: fn(usize) -> Vec<usize>,
    covered: f64,
    offset: fn(&[Vec<Vector>]) -> f64,
) -> Tail {
    let mut tails = Vec::new();
    for set in sets {
        for subjects in sizes(set.people.len()) {
            for (seed, each) in
                (100 * subjects as u64..).zip([1, 3, 8].repeat(if subjects < 10 { 8 } else { 3 }))
            {
                let (gallery, probes) = set.split(subjects, &[each], seed);
                let mut tail = strangers_tail(set, &gallery, &probes.strangers);
                tail.median -= offset(&gallery);
                tails.push((tail, subjects));
            }
        }
    }
    let slope = tails.iter().map(|(tail, _)| tail.slope).sum::<f64>() / tails.len() as f64;
    let base = Tail { median: 0.0, slope };
    let needed = (tails.iter()).map(|&(tail, it)| tail.level(RATE, it) - base.level(RATE, it));
    let mut needed: Vec<_> = needed.collect();
    needed.sort_by(f64::total_cmp);
    let median = needed[(covered * needed.len() as f64) as usize];
    Tail { median, slope }
}

#[test]
#[ignore = "needs FACESPAN_TEST_ASSETS"]
fn priors_are_those_of_public_data() {
    // People before one camera are more alike than those of LFW, and many galleries are like that.
    let [orl, pie] = studio(Pipeline::Photo, 3);
    let photos = [LFW.half(0), orl, pie];
    // A small gallery has little but the prior, so that must cover most of them. A larger one
    // speaks for itself, and the prior only guards against an unlucky sample.
    let pipelines = [(&photos[..], 0.7), (&*CROPS, 0.95), (&*GREY_PIXELS, 0.95)];
    let fits = pipelines.map(|(sets, covered)| {
        let plain = fit(sets, |_| vec![1, 2, 5], covered, offset);
        let centred = fit(sets, |people| vec![people / 2], 0.1, |_| 0.0);
        let [a, b] = [plain, centred].map(|it| format!("({:.3}, {:.3})", it.median, it.slope));
        println!("{}: prior({a}, {b})", sets[0].pipeline.kind());
        (sets[0].pipeline.recipe().prior.unwrap(), plain, centred)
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
