//! From folders of files to a dataset of features.

use std::{
    collections::{HashMap, hash_map::Entry},
    fs,
    num::NonZero,
    path::{Path, PathBuf},
    thread::available_parallelism,
};

use anyhow::{bail, ensure};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::{list::Part, progress_bar};
use crate::{
    evaluation::{Dataset, Person},
    pipeline::{Error, Extractor, FaceChoice, Input, Pipeline},
    recognition::Face,
};

/// A dataset whose ids are places in the two lists.
#[derive(Default)]
pub struct Faces {
    pub dataset: Dataset,
    pub subjects: Vec<String>,
    pub files: Vec<PathBuf>,
    skipped: usize,
    places: HashMap<String, usize>,
    /// The first file with each content, by subject.
    originals: HashMap<(Option<String>, [u8; 32]), PathBuf>,
    dimensions: Option<usize>,
}

#[derive(Clone)]
pub struct Reader {
    pub extractor: Extractor,
    pub face: FaceChoice,
}

struct Features {
    /// Of the file.
    digest: [u8; 32],
    probe: Vec<f32>,
    /// Where they differ.
    enrolled: Option<Vec<f32>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = r#"expected an array of numbers, or {"vector": […]}"#
)]
enum VectorFile {
    Bare(Vec<f32>),
    Named { vector: Vec<f32> },
}

impl Reader {
    /// Reports each file that gives no new face, and goes on without it.
    pub async fn read(&self, files: Vec<(PathBuf, Part)>) -> anyhow::Result<Faces> {
        let bar = progress_bar("Reading", files.len());
        let has_test_set = files.iter().any(|it| matches!(it.1, Part::Test(_)));
        let tasks = files.into_iter().map(|(file, part)| {
            let reader = self.clone();
            tokio::task::spawn_blocking(move || (reader.features(&file, &part), file, part))
        });
        let mut read =
            stream::iter(tasks).buffered(available_parallelism().map_or(1, NonZero::get));

        let mut faces = Faces::default();
        while let Some(outcome) = read.next().await {
            bar.inc(1);
            let (features, file, part) = outcome?;
            match features.and_then(|features| faces.refuse_copy(&file, &part, features)) {
                Ok(features) => faces.add(file, part, features)?,
                Err(error) => {
                    bar.suspend(|| eprintln!("Skipping {file:?}: {error}"));
                    faces.skipped += 1;
                }
            }
        }
        let people = &faces.dataset.people;
        ensure!(
            !people.is_empty(),
            "no file gave a face{}",
            match self.extractor.pipeline {
                Pipeline::Photo => "; for images that are cropped to faces, use --pipeline crop",
                _ => "",
            }
        );
        ensure!(
            !has_test_set || people.iter().any(|person| !person.probes.is_empty()),
            "--test has no new face of an enrolled subject; its folders must have the same names"
        );
        Ok(faces)
    }

    fn features(&self, file: &Path, part: &Part) -> anyhow::Result<Features> {
        let bytes = fs::read(file)?;
        let digest = Sha256::digest(&bytes).into();
        let input = match self.extractor.pipeline {
            Pipeline::Vector => {
                let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
                let (VectorFile::Bare(vector) | VectorFile::Named { vector }) =
                    serde_json::from_slice(text)?;
                Input::Vector(vector)
            }
            _ => Input::Image(bytes.into()),
        };
        let probe = self.extractor.probe(&input, self.face)?.pop();
        let probe = probe.ok_or(Error::NoFace)?.features;
        let enrolled = match (self.extractor.pipeline, part) {
            (Pipeline::Photo, Part::Enrolled(_)) => self.extractor.enrol(&input, self.face)?.pop(),
            _ => None,
        };
        Ok(Features {
            digest,
            probe,
            enrolled: enrolled.map(|face| face.features),
        })
    }
}

impl Faces {
    /// A probe that is a copy of an enrolled face would flatter every method.
    fn refuse_copy(
        &mut self,
        file: &Path,
        part: &Part,
        features: Features,
    ) -> anyhow::Result<Features> {
        let subject = match part {
            Part::Enrolled(subject) | Part::Test(subject) => Some(subject.clone()),
            Part::Stranger => None,
        };
        match self.originals.entry((subject, features.digest)) {
            Entry::Occupied(original) => bail!("it is a copy of {:?}", original.get()),
            Entry::Vacant(entry) => entry.insert(file.to_owned()),
        };
        Ok(features)
    }

    fn add(&mut self, file: PathBuf, part: Part, features: Features) -> anyhow::Result<()> {
        let Features {
            probe, enrolled, ..
        } = features;
        let (found, expected) = (probe.len(), *self.dimensions.get_or_insert(probe.len()));
        ensure!(
            found == expected,
            "{file:?} has {found} values, and the files before it {expected}"
        );
        let places = &mut self.places;
        let Dataset {
            people,
            strangers,
            as_probes,
            ..
        } = &mut self.dataset;
        match part {
            Part::Enrolled(subject) => {
                let place = *places.entry(subject).or_insert_with_key(|subject| {
                    self.subjects.push(subject.clone());
                    people.push(Person {
                        id: people.len() as i64,
                        faces: Vec::new(),
                        probes: Vec::new(),
                    });
                    people.len() - 1
                });
                let id = self.files.len() as i64;
                let features = match enrolled {
                    Some(enrolled) => {
                        as_probes.insert(id, probe);
                        enrolled
                    }
                    None => probe,
                };
                people[place].faces.push(Face { id, features });
                self.files.push(file);
            }
            Part::Test(subject) if places.contains_key(&subject) => {
                people[places[&subject]].probes.push(probe)
            }
            Part::Test(_) | Part::Stranger => strangers.push(probe),
        }
        Ok(())
    }

    pub fn note(&self) -> Option<String> {
        let note = format!(
            "Files that were skipped, and count in no rate: {}.",
            self.skipped
        );
        (self.skipped > 0).then_some(note)
    }
}
