//! Made-up embeddings: a direction for each person, and a little noise for each shot.

#![allow(dead_code, reason = "each test binary uses a part")]

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use serde_json::json;

pub const LENGTH: usize = 64;

pub fn vector(person: u64, shot: u64) -> Vec<f32> {
    let mut identity = Random::seed_from_u64(person);
    let mut noise = Random::seed_from_u64(!(person << 20 | shot));
    let value = |_| identity.random_range(-1.0..1.0) + noise.random_range(-0.1..0.1);
    (0..LENGTH).map(value).collect()
}

/// The lines of a bulk load. Person 7 is called `person 7`.
pub fn bulk_load(people: std::ops::Range<u64>, shots: u64) -> String {
    let faces = people.flat_map(|person| (0..shots).map(move |shot| (person, shot)));
    let line = |(person, shot)| json!({"subject": format!("person {person}"), "vector": vector(person, shot)});
    faces.map(|face| format!("{}\n", line(face))).collect()
}
