//! Labelled faces, and their division into a gallery and its probes.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::{Options, SplitOrder};
use crate::recognition::{Face, FaceId, SubjectId};

#[derive(Clone, Debug, Default)]
pub struct Dataset {
    pub people: Vec<Person>,
    /// Faces of other people. Without any, half of `people` take their part.
    pub strangers: Vec<Vec<f32>>,
    /// A face's features as a probe, where the pipeline works harder at those that it enrols.
    pub as_probes: HashMap<FaceId, Vec<f32>>,
    /// The most probes of each kind that a split asks about.
    pub most_probes: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Person {
    pub id: SubjectId,
    /// At least one.
    pub faces: Vec<Face>,
    /// A test set. If anyone has one, no probe is taken from `faces`.
    pub probes: Vec<Vec<f32>>,
}

/// A gallery, and what to ask it.
#[derive(Default)]
pub struct Split<'a> {
    pub enrolled: Vec<(SubjectId, Vec<&'a Face>)>,
    pub probes: Vec<(SubjectId, &'a [f32])>,
    pub strangers: Vec<&'a [f32]>,
}

/// The generator for one of a seed's many independent streams.
pub fn random(seed: u64, stream: usize) -> Xoshiro256PlusPlus {
    let scrambled: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
    Xoshiro256PlusPlus::seed_from_u64(scrambled ^ stream as u64)
}

impl Dataset {
    pub(super) fn faces(&self) -> usize {
        let people = self.people.iter();
        people.map(|it| it.faces.len() + it.probes.len()).sum()
    }

    pub(super) fn has_strangers(&self) -> bool {
        !self.strangers.is_empty()
    }

    fn has_test_set(&self) -> bool {
        self.people.iter().any(|person| !person.probes.is_empty())
    }

    /// Why no rate can be measured, if so.
    pub(super) fn obstacle(&self) -> Option<&'static str> {
        if self.faces() == self.people.len() {
            Some("No error rates: every subject has one face, so none is left to be a probe.")
        } else if self.people.len() == 1 && !self.has_strangers() {
            Some("No error rates: there is one subject, and nobody to mistake them for.")
        } else {
            None
        }
    }

    /// As many splits as were asked for, unless they would all be the same.
    pub(super) fn distinct_splits(&self, options: &Options) -> usize {
        let enrols_all = self.has_test_set() && options.train_per_subject.is_none();
        match enrols_all || options.split == SplitOrder::First {
            true => 1,
            false => options.splits,
        }
    }

    /// The faces that each split enrols.
    pub(super) fn enrolled(&self, options: &Options) -> usize {
        let enrolled = self.split(options, 0).enrolled;
        enrolled.iter().map(|(_, faces)| faces.len()).sum()
    }

    /// Enrols everybody.
    pub(super) fn split(&self, options: &Options, index: usize) -> Split<'_> {
        self.divide(options, index, false)
    }

    /// Enrols half the people, so that the others are strangers.
    pub(super) fn half_split(&self, options: &Options, index: usize) -> Split<'_> {
        self.divide(options, index, true)
    }

    fn as_probe<'a>(&'a self, face: &'a Face) -> &'a [f32] {
        self.as_probes.get(&face.id).unwrap_or(&face.features)
    }

    fn divide(&self, options: &Options, index: usize, halved: bool) -> Split<'_> {
        let mut random = random(options.seed, index);
        let shuffled = options.split == SplitOrder::Random;
        let has_test_set = self.has_test_set();
        let mut people: Vec<_> = self.people.iter().collect();
        let mut split = Split::default();
        if halved {
            if shuffled {
                people.shuffle(&mut random);
            }
            // Taking turns in this order enrols somebody who has a probe, however few do.
            people.sort_by_key(|it| it.probes.is_empty() && (has_test_set || it.faces.len() == 1));
        }
        for (turn, person) in people.into_iter().enumerate() {
            let mut faces: Vec<_> = person.faces.iter().collect();
            if shuffled {
                faces.shuffle(&mut random);
            }
            let count = match (has_test_set, options.train_per_subject) {
                (true, wanted) => wanted.unwrap_or(usize::MAX).min(faces.len()),
                (false, Some(wanted)) => wanted.min(faces.len() - 1).max(1),
                (false, None) => faces.len().div_ceil(2),
            };
            let tests = person.probes.iter().map(Vec::as_slice);
            if halved && turn % 2 == 1 {
                let all = faces.iter().map(|face| self.as_probe(face));
                split.strangers.extend(all.chain(tests));
                continue;
            }
            let rest = faces.split_off(count);
            let rest = rest.iter().filter(|_| !has_test_set);
            let probes = rest.map(|face| self.as_probe(face)).chain(tests);
            split.probes.extend(probes.map(|probe| (person.id, probe)));
            split.enrolled.push((person.id, faces));
        }
        (split.strangers).extend(self.strangers.iter().map(Vec::as_slice));
        if let Some(most) = self.most_probes {
            split.probes.shuffle(&mut random);
            split.probes.truncate(most);
            split.strangers.shuffle(&mut random);
            split.strangers.truncate(most);
        }
        split
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// A face's one feature is its id, whose hundreds are its subject's.
    fn dataset(sizes: &[i64]) -> Dataset {
        let face = |id| Face {
            id,
            features: vec![id as f32],
        };
        let people = (0..).zip(sizes).map(|(id, &size)| Person {
            id,
            faces: (0..size).map(|shot| face(100 * id + shot)).collect(),
            probes: Vec::new(),
        });
        Dataset {
            people: people.collect(),
            ..Dataset::default()
        }
    }

    #[test]
    fn every_face_plays_exactly_one_part() {
        for seed in 0..200 {
            let mut random = random(seed, 0);
            let mut sizes = vec![2];
            sizes.extend((0..random.random_range(1..9)).map(|_| random.random_range(1..7)));
            let dataset = dataset(&sizes);
            let options = Options {
                seed,
                train_per_subject: Some(seed as usize % 5).filter(|&count| count > 0),
                ..Options::default()
            };
            for split in [dataset.split(&options, 1), dataset.half_split(&options, 1)] {
                let subjects: HashSet<_> = split.enrolled.iter().map(|it| it.0).collect();
                let owner = |face: &[f32]| face[0] as i64 / 100;
                assert!(!split.probes.is_empty());
                assert!(split.probes.iter().all(|it| it.0 == owner(it.1)));
                assert!(split.probes.iter().all(|it| subjects.contains(&it.0)));
                assert!((split.strangers.iter()).all(|it| !subjects.contains(&owner(it))));

                let enrolled = split.enrolled.iter().flat_map(|it| &it.1).map(|it| it.id);
                let asked = split.probes.iter().map(|it| it.1).chain(split.strangers);
                let ids: Vec<_> = enrolled.chain(asked.map(|it| it[0] as i64)).collect();
                assert_eq!(ids.len(), dataset.faces());
                assert_eq!(HashSet::<_>::from_iter(ids).len(), dataset.faces());
            }
        }
    }

    #[test]
    fn neighbouring_seeds_share_no_split() {
        let dataset = dataset(&[20, 20]);
        let mut seen = HashSet::new();
        for (seed, index) in (0..4).flat_map(|seed| (0..4).map(move |index| (seed, index))) {
            let options = Options {
                seed,
                ..Options::default()
            };
            let probes = dataset.split(&options, index).probes;
            assert!(seen.insert(Vec::from_iter(probes.iter().map(|it| it.1[0] as i64))));
        }
    }
}
