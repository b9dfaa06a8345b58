//! The fast forms against the definitions, one regression at a time, on seeded galleries of many
//! shapes.

use facespan::recognition::{Method, Params, Recipe};
use nalgebra::{DMatrix, DVector};
use serde_json::json;

use crate::people::{Population, enrolled, every_method, query};

type Vector = DVector<f64>;
type Matrix = DMatrix<f64>;
/// Unit-length faces, by subject.
type Gallery = [Vec<Vector>];

const RIDGE: f64 = 0.2;
const COLLABORATIVE_RIDGE: f64 = 0.5;
const SHRINKAGE: f64 = 0.7;
const KEPT: usize = 4;
const MU: f64 = 0.01;
const NEIGHBOURS: usize = 6;
const SPARSITY: f64 = 0.05;

fn solve(square: Matrix, ridge: f64, right: &Vector) -> Vector {
    let ridge = Matrix::identity(right.len(), right.len()) * ridge;
    (square + ridge).lu().solve(right).unwrap()
}

/// The weights of a ridge regression, and what it leaves of the probe.
fn regress(faces: &[Vector], probe: &Vector, ridge: f64) -> (Vector, Vector) {
    let faces = Matrix::from_columns(faces);
    let weights = solve(faces.tr_mul(&faces), ridge, &faces.tr_mul(probe));
    (weights.clone(), probe - faces * weights)
}

fn own_error(faces: &[Vector], probe: &Vector) -> Vector {
    regress(faces, probe, RIDGE * faces.len() as f64).1
}

fn lrc(gallery: &Gallery, probe: &Vector) -> Vec<f64> {
    let residual = |faces: &Vec<Vector>| {
        let ridge = RIDGE * faces.len() as f64;
        let (weights, error) = regress(faces, probe, ridge);
        error.norm_squared() + ridge * weights.norm_squared()
    };
    gallery.iter().map(residual).collect()
}

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

fn projected(gallery: &Gallery, probe: &Vector, collaborative: bool) -> Vec<f64> {
    let (mut within, mut between) = (Vec::new(), Vec::new());
    for (subject, faces) in gallery.iter().enumerate() {
        let others = without(gallery, subject);
        for (index, face) in faces.iter().enumerate() {
            within.extend((faces.len() > 1).then(|| own_error(&without(faces, index), face)));
            match collaborative {
                true => between.push(regress(&others.concat(), face, COLLABORATIVE_RIDGE).1),
                false => between.extend(others.iter().map(|other| own_error(other, face))),
            }
        }
    }
    let [within, between] = [within, between].map(|errors| {
        let errors = Matrix::from_columns(&errors);
        &errors * errors.transpose() / errors.ncols() as f64
    });
    let rank = Matrix::from_columns(&gallery.concat()).rank(1e-6);
    let repeated = gallery.iter().filter(|faces| faces.len() > 1).count();
    let floor = SHRINKAGE * within.trace() / rank.min(repeated) as f64;
    let within = within + Matrix::identity(probe.len(), probe.len()) * floor;
    let whitening = within.cholesky().unwrap().l().try_inverse().unwrap();
    let axes = (&whitening * between * whitening.transpose()).svd(true, false);
    let directions = axes.u.unwrap().columns(0, KEPT).tr_mul(&whitening);
    let project = |face: &Vector| (&directions * face).normalize();
    let each = |faces: &Vec<Vector>| faces.iter().map(project).collect();
    lrc(
        &gallery.iter().map(each).collect::<Vec<_>>(),
        &project(probe),
    )
}

/// For each subject, `weights` with every other subject's set to zero.
fn shares(gallery: &Gallery, weights: &Vector) -> Vec<Vector> {
    let owners: Vec<_> = (0..gallery.len())
        .flat_map(|it| vec![it; gallery[it].len()])
        .collect();
    let share = |it| weights.map_with_location(|face, _, w| w * f64::from(owners[face] == it));
    (0..gallery.len()).map(share).collect()
}

fn two_stage(
    gallery: &Gallery,
    probe: &Vector,
    kernel: fn(&Vector, &Vector) -> f64,
    stage: fn(Matrix, &Vector) -> Vector,
) -> Vec<f64> {
    let faces = gallery.concat();
    let gram = Matrix::from_fn(faces.len(), faces.len(), |i, j| {
        kernel(&faces[i], &faces[j])
    });
    let near = Vector::from_fn(faces.len(), |i, _| kernel(&faces[i], probe));
    let distances = stage(gram.clone(), &near).zip_map(&near, |w, k| 1.0 + w * w - 2.0 * w * k);
    let mut kept: Vec<_> = (0..faces.len()).collect();
    kept.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    let pick = Matrix::identity(faces.len(), faces.len()).select_columns(&kept[..NEIGHBOURS]);
    let weights = &pick * stage(pick.tr_mul(&gram) * &pick, &pick.tr_mul(&near));
    let residual = |v: &Vector| 1.0 - 2.0 * v.dot(&near) + v.dot(&(&gram * v));
    shares(gallery, &weights).iter().map(residual).collect()
}

/// By coordinate descent, which has nothing in common with the library's homotopy.
fn lasso(faces: &[Vector], probe: &Vector) -> Vector {
    let (mut weights, mut error) = (Vector::zeros(faces.len()), probe.clone());
    for _ in 0..3000 {
        for (face, weight) in faces.iter().zip(weights.iter_mut()) {
            let free = *weight + face.dot(&error);
            let shrunk = free.signum() * (free.abs() - SPARSITY).max(0.0);
            error.axpy(*weight - shrunk, face, 1.0);
            *weight = shrunk;
        }
    }
    weights
}

fn literal(method: Method, gallery: &Gallery, probe: &Vector) -> Vec<f64> {
    let faces = gallery.concat();
    let error = |share: &Vector| (probe - Matrix::from_columns(&faces) * share).norm_squared();
    match method {
        Method::Nn => {
            let distance = |face: &Vector| (face - probe).norm_squared();
            let nearest = |faces: &Vec<Vector>| faces.iter().map(distance).fold(4.0, f64::min);
            gallery.iter().map(nearest).collect()
        }
        Method::Lrc => lrc(gallery, probe),
        Method::Ldrc => projected(gallery, probe, false),
        Method::Lcdrc => projected(gallery, probe, true),
        Method::Ktsrc => two_stage(
            gallery,
            probe,
            |a, b| (-(a - b).norm_squared()).exp(),
            |gram, near| solve(gram.tr_mul(&gram), MU, &gram.tr_mul(near)),
        ),
        Method::Tptsr => two_stage(
            gallery,
            probe,
            |a, b| a.dot(b),
            |gram, near| solve(gram, MU, near),
        ),
        Method::Crc => {
            let shares = shares(gallery, &regress(&faces, probe, MU).0);
            shares
                .iter()
                .map(|it| error(it) / it.norm_squared())
                .collect()
        }
        Method::Src => shares(gallery, &lasso(&faces, probe))
            .iter()
            .map(error)
            .collect(),
    }
}

#[test]
fn fast_forms_equal_the_literal_ones() {
    let overrides = json!({
        "lrc": {"ridge": RIDGE},
        "ldrc": {"ridge": RIDGE, "shrinkage": SHRINKAGE, "dimensions": KEPT},
        "lcdrc": {"ridge": RIDGE, "shrinkage": SHRINKAGE, "dimensions": KEPT,
                  "collaborative_ridge": COLLABORATIVE_RIDGE, "criterion": "ratio"},
        "ktsrc": {"sigma": 1, "mu": MU, "neighbours": NEIGHBOURS},
        "tptsr": {"mu": MU, "neighbours": NEIGHBOURS},
        "crc": {"mu": MU},
        "src": {"sparsity": SPARSITY},
    });
    let recipe = Recipe {
        params: Params::default().with(&overrides).unwrap(),
        ..Recipe::default()
    };
    // The features' length, how many of them are not always zero, and each subject's faces.
    let shapes: [(usize, usize, &[usize]); 6] = [
        (70, 70, &[3, 1, 4, 2, 5, 1]),
        (40, 40, &[20, 2, 15]),
        (12, 12, &[4, 4, 4]),
        (9, 9, &[25, 1, 3, 14, 2]),
        (16, 8, &[5; 9]),
        (30, 10, &[4, 2, 6, 3]),
    ];
    let wide = |face: &Vec<f32>| DVector::from_column_slice(face).cast::<f64>().normalize();
    for (seed, (length, used, sizes)) in (0..24).zip(shapes.into_iter().cycle()) {
        let mut population = Population::new(seed, used);
        population.offset = (seed / 12) as f32;
        let (people, mut gallery) = population.people(sizes);
        let mut probe = population.face(&people[0]);
        for face in gallery.iter_mut().flatten().chain([&mut probe]) {
            face.resize(length, 0.0);
        }
        let model = enrolled(recipe.clone(), &gallery)
            .train(&every_method())
            .unwrap();
        let gallery: Vec<Vec<_>> = gallery
            .iter()
            .map(|it| it.iter().map(wide).collect())
            .collect();
        for method in every_method() {
            let expected = literal(method, &gallery, &wide(&probe));
            for candidate in model.identify(&probe, &query(method)).candidates {
                let (got, wanted) = (
                    f64::from(candidate.residual),
                    expected[candidate.subject as usize],
                );
                // Only crc's residuals are large, and then they divide by a weight that is nearly zero.
                let tolerance = 1e-4 * wanted.max(1.0).powf(1.5);
                assert!(
                    (got - wanted).abs() <= tolerance,
                    "{method}, seed {seed}: {got} for {wanted}"
                );
            }
        }
    }
}
