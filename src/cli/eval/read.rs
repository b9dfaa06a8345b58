//! From folders of files to a dataset of features.

use std::{
    collections::HashMap,
    fs,
    num::NonZero,
    path::{Path, PathBuf},
    thread::available_parallelism,
};

use anyhow::{Context, ensure};
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::{Args, progress_bar};
use crate::{
    evaluation::{Dataset, Person, folder},
    pipeline::{Error, Extractor, FaceChoice, Input, Kind, Pipeline},
    recognition::Face,
};

/// The files to read, those of the gallery first.
pub struct Folders(Vec<(PathBuf, Part)>);

enum Part {
    Enrolled(String),
    Test(String),
    Stranger,
}

/// A dataset whose ids are places in the two lists.
#[derive(Default)]
pub struct Faces {
    pub dataset: Dataset,
    pub subjects: Vec<String>,
    pub files: Vec<PathBuf>,
    skipped: usize,
}

#[derive(Clone)]
pub struct Reader {
    pub extractor: Extractor,
    pub face: FaceChoice,
}

struct Features {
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

impl Folders {
    pub fn list(args: &Args) -> anyhow::Result<Self> {
        let (wanted, kind): (fn(&Path) -> bool, _) = match args.pipeline {
            Kind::Vector => (|it| it.extension() == Some("json".as_ref()), ".json files"),
            _ => (folder::is_image, "images"),
        };
        let mut files = Vec::new();
        let mut add_labelled = |dir: &Path, part: fn(String) -> Part| {
            let found =
                folder::labelled(dir, wanted).with_context(|| format!("cannot read {dir:?}"))?;
            ensure!(
                !found.is_empty(),
                "{dir:?} has no {kind} in subfolders; give each subject a folder of their own"
            );
            for it in found {
                files.extend(
                    it.files
                        .into_iter()
                        .map(|file| (file, part(it.subject.clone()))),
                );
            }
            Ok(())
        };
        add_labelled(&args.dir, Part::Enrolled)?;
        if let Some(dir) = &args.test {
            add_labelled(dir, Part::Test)?;
        }
        if let Some(dir) = &args.strangers {
            let found =
                folder::files(dir, wanted).with_context(|| format!("cannot read {dir:?}"))?;
            ensure!(!found.is_empty(), "{dir:?} has no {kind}");
            files.extend(found.into_iter().map(|file| (file, Part::Stranger)));
        }
        Ok(Self(files))
    }
}

impl Reader {
    /// Reports each file that gives no face, and goes on without it.
    pub async fn read(&self, Folders(files): Folders) -> anyhow::Result<Faces> {
        let bar = progress_bar("Reading", files.len());
        let has_test_set = files.iter().any(|it| matches!(it.1, Part::Test(_)));
        let tasks = files.into_iter().map(|(file, part)| {
            let reader = self.clone();
            tokio::task::spawn_blocking(move || (reader.features(&file, &part), file, part))
        });
        let mut read =
            stream::iter(tasks).buffered(available_parallelism().map_or(1, NonZero::get));

        let mut faces = Faces::default();
        let mut places = HashMap::new();
        let mut dimensions = None;
        while let Some(outcome) = read.next().await {
            bar.inc(1);
            match outcome? {
                (Ok(features), file, part) => {
                    let (found, expected) = (
                        features.probe.len(),
                        *dimensions.get_or_insert(features.probe.len()),
                    );
                    ensure!(
                        found == expected,
                        "{file:?} has {found} values, and the files before it {expected}"
                    );
                    faces.add(&mut places, file, part, features);
                }
                (Err(error), file, _) => {
                    bar.suspend(|| eprintln!("Skipping {file:?}: {error}"));
                    faces.skipped += 1;
                }
            }
        }
        let people = &faces.dataset.people;
        ensure!(
            !people.is_empty(),
            "no file gave a face; if the images are already cropped to faces, use --pipeline crop"
        );
        ensure!(
            !has_test_set || people.iter().any(|person| !person.probes.is_empty()),
            "--test has no face of an enrolled subject; its folders must have the same names"
        );
        Ok(faces)
    }

    fn features(&self, file: &Path, part: &Part) -> anyhow::Result<Features> {
        let bytes = fs::read(file)?;
        let input = match self.extractor.pipeline {
            Pipeline::Vector => match serde_json::from_slice(&bytes)? {
                VectorFile::Bare(vector) | VectorFile::Named { vector } => Input::Vector(vector),
            },
            _ => Input::Image(bytes.into()),
        };
        let probe = self.extractor.probe(&input, self.face)?.pop();
        let probe = probe.ok_or(Error::NoFace)?.features;
        let enrolled = match (self.extractor.pipeline, part) {
            (Pipeline::Photo, Part::Enrolled(_)) => self.extractor.enrol(&input, self.face)?.pop(),
            _ => None,
        };
        Ok(Features {
            probe,
            enrolled: enrolled.map(|face| face.features),
        })
    }
}

impl Faces {
    fn add(
        &mut self,
        places: &mut HashMap<String, usize>,
        file: PathBuf,
        part: Part,
        Features { probe, enrolled }: Features,
    ) {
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
    }

    pub fn note(&self) -> Option<String> {
        let note = format!(
            "Files that gave no face, and count in no rate: {}.",
            self.skipped
        );
        (self.skipped > 0).then_some(note)
    }
}
