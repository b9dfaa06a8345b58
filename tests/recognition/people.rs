//! Seeded synthetic people, and galleries of them.

use facespan::recognition::{Face, Method, Model, Query, Recipe, SubjectId};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};
use strum::IntoEnumIterator;

pub type Vector = Vec<f32>;

pub struct Population {
    rng: Xoshiro256PlusPlus,
    pub dimensions: usize,
    /// The spread of one person's faces, where that of people is 1.
    pub noise: f32,
    /// Added to every value, which makes everyone look alike.
    pub offset: f32,
}

impl Population {
    pub fn new(seed: u64, dimensions: usize) -> Self {
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            dimensions,
            noise: 0.5,
            offset: 0.0,
        }
    }

    pub fn person(&mut self) -> Vector {
        self.around(&vec![self.offset; self.dimensions], 1.0)
    }

    pub fn face(&mut self, person: &[f32]) -> Vector {
        self.around(person, self.noise)
    }

    pub fn faces(&mut self, person: &[f32], count: usize) -> Vec<Vector> {
        (0..count).map(|_| self.face(person)).collect()
    }

    /// A person for each of `sizes`, and that many faces of each.
    pub fn people(&mut self, sizes: &[usize]) -> (Vec<Vector>, Vec<Vec<Vector>>) {
        let people = sizes.iter().map(|&size| {
            let person = self.person();
            let faces = self.faces(&person, size);
            (person, faces)
        });
        people.unzip()
    }

    fn around(&mut self, centre: &[f32], spread: f32) -> Vector {
        let normal = Distribution::<f32>::sample_iter(StandardNormal, &mut self.rng);
        centre
            .iter()
            .zip(normal)
            .map(|(value, noise)| value + spread * noise)
            .collect()
    }
}

pub fn subject(id: usize, faces: &[Vector]) -> (SubjectId, Vec<Face>) {
    let faces = faces.iter().enumerate();
    let faces = faces.map(|(index, it)| Face {
        id: (id * 1000 + index) as i64,
        features: it.clone(),
    });
    (id as SubjectId, faces.collect())
}

/// An untrained model whose subjects' ids are their places in `gallery`.
pub fn enrolled(recipe: Recipe, gallery: &[Vec<Vector>]) -> Model {
    let mut model = Model::new(recipe);
    model.update(
        gallery
            .iter()
            .enumerate()
            .map(|(id, faces)| subject(id, faces))
            .collect(),
    );
    model
}

pub fn every_method() -> Vec<Method> {
    Method::iter().collect()
}

pub fn query(method: Method) -> Query {
    Query {
        method,
        top: 50,
        false_match_rate: 0.003,
    }
}

/// The gallery in each state that it serves in: trained, with its last fifth enrolled since
/// training, and untrained.
pub fn states(
    recipe: &Recipe,
    gallery: &[Vec<Vector>],
    method: Method,
) -> [(&'static str, Model); 3] {
    let untrained = enrolled(recipe.clone(), gallery);
    let earlier = enrolled(recipe.clone(), &gallery[..gallery.len() * 4 / 5]);
    [
        ("trained", untrained.train(&[method]).unwrap()),
        (
            "stale",
            earlier.train(&[method]).unwrap().catch_up(&untrained),
        ),
        ("untrained", untrained),
    ]
}
