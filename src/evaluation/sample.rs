//! As much of a gallery as can be trained on many times over.

use rand::seq::SliceRandom;

use super::split::{Dataset, Person, random};
use crate::recognition::{EXACT_FACES, Model};

/// A sample holds more subjects, rather than more faces of each than this.
const FACES_PER_SUBJECT: usize = 20;

/// The most probes of each kind in one split.
pub const MOST_PROBES: usize = 1000;

/// The most faces in a sample.
pub fn capacity(dimensions: usize) -> usize {
    match dimensions {
        ..=1024 => EXACT_FACES,
        _ => EXACT_FACES / 2,
    }
}

pub fn of(model: &Model, seed: u64) -> Dataset {
    let mut room = capacity(model.dimensions().unwrap_or(0));
    let mut sizes: Vec<_> = model.sizes().collect();
    let mut most = usize::MAX;
    if model.faces() > room {
        most = FACES_PER_SUBJECT.max(room / sizes.len());
        sizes.shuffle(&mut random(seed, 0));
        // Only a subject with a second face gives a probe, and those may be rare.
        sizes.sort_by_key(|&(_, size)| size == 1);
    }
    let people = sizes.into_iter().map_while(|(id, size)| {
        room = room.checked_sub(size.min(most))?;
        Some(Person {
            id,
            faces: model.faces_of(id, most),
            probes: Vec::new(),
        })
    });
    Dataset {
        people: people.collect(),
        most_probes: Some(MOST_PROBES),
        ..Dataset::default()
    }
}
