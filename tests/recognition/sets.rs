//! Public face sets as features, and galleries cut from them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use facespan::evaluation::folder::{files, is_image, labelled_images};
use facespan::pipeline::{Extractor, FaceChoice, Input, Limits, Pipeline};
use facespan::vision::{ModelOptions, Models, Networks};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::people::Vector;
use crate::rates::Probes;

const PIXELS: Pipeline = Pipeline::Pixels { size: [32, 32] };

pub static LFW: LazyLock<Set> = LazyLock::new(|| {
    let strangers = files(&data("lfw/strangers"), is_image).unwrap();
    let extractor = extractor(Pipeline::Photo);
    Set {
        strangers: on_each(&strangers, |file| probed(&extractor, file)),
        ..Set::read(Pipeline::Photo, &data("lfw/people"), 1)
    }
});
pub static CROPS: LazyLock<[Set; 2]> = LazyLock::new(|| studio(Pipeline::Crop, 1));
pub static GREY_PIXELS: LazyLock<[Set; 2]> = LazyLock::new(|| studio(PIXELS, 1));

/// Every `step`th picture of ORL and of PIE 09, where everyone sat before one camera.
pub fn studio(pipeline: Pipeline, step: usize) -> [Set; 2] {
    ["orl", "pie09"].map(|name| Set::read(pipeline, &data(name), step))
}

pub struct Set {
    pub name: String,
    pub pipeline: Pipeline,
    pub people: Vec<Vec<Picture>>,
    /// If there are none, the people left out of a gallery stand in.
    pub strangers: Vec<Vector>,
}

#[derive(Clone)]
pub struct Picture {
    pub enrolled: Vector,
    pub probed: Vector,
}

impl Set {
    pub fn read(pipeline: Pipeline, folder: &Path, step: usize) -> Self {
        let extractor = extractor(pipeline);
        let picture = |file: &PathBuf| {
            Some(Picture {
                enrolled: enrolled(&extractor, file)?,
                probed: probed(&extractor, file)?,
            })
        };
        let people = on_each(&labelled_images(folder).unwrap(), |person| {
            Some(
                person
                    .files
                    .iter()
                    .step_by(step)
                    .filter_map(picture)
                    .collect(),
            )
        });
        let name = folder.file_name().unwrap().to_string_lossy();
        Self {
            name: name.replace("people", "lfw"),
            pipeline,
            people,
            strangers: Vec::new(),
        }
    }

    /// Every second person and stranger. Priors are fitted on half 0, and never see half 1.
    pub fn half(&self, half: usize) -> Self {
        fn alternate<T: Clone>(items: &[T], first: usize) -> Vec<T> {
            items.iter().skip(first).step_by(2).cloned().collect()
        }
        Self {
            name: format!("half {half} of {}", self.name),
            pipeline: self.pipeline,
            people: alternate(&self.people, half),
            strangers: alternate(&self.strangers, half),
        }
    }

    /// Enrols `subjects` people with `sizes` pictures each, in turn, and probes with up to five
    /// more of each. Seed 0 takes people and pictures in sorted order; any other shuffles both.
    pub fn split(&self, subjects: usize, sizes: &[usize], seed: u64) -> (Vec<Vec<Vector>>, Probes) {
        let mut people: Vec<Vec<_>> = self.people.iter().map(|it| it.iter().collect()).collect();
        if seed > 0 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            people.shuffle(&mut random);
            people.iter_mut().for_each(|it| it.shuffle(&mut random));
        }
        let left_out = people.split_off(subjects).concat();
        let (mut gallery, mut probes) = (Vec::new(), Probes::default());
        for ((id, pictures), &size) in (0..).zip(people).zip(sizes.iter().cycle()) {
            let (own, rest) = pictures.split_at(size.min(pictures.len() - 1));
            gallery.push(own.iter().map(|it| it.enrolled.clone()).collect());
            let rest = rest.iter().take(5).map(|it| (id, it.probed.clone()));
            probes.genuine.extend(rest);
        }
        probes.strangers = self.strangers.clone();
        if probes.strangers.is_empty() {
            let some = left_out.iter().step_by(left_out.len().div_ceil(300));
            probes.strangers = some.map(|it| it.probed.clone()).collect();
        }
        (gallery, probes)
    }
}

pub fn extractor(pipeline: Pipeline) -> Extractor {
    Extractor {
        pipeline,
        limits: Limits::default(),
        networks: (pipeline == Pipeline::Photo).then(networks),
    }
}

/// A picture that is refused gives nothing.
fn enrolled(extractor: &Extractor, file: &Path) -> Option<Vector> {
    let mut faces = extractor.enrol(&input(file), FaceChoice::Central).ok()?;
    Some(faces.pop()?.features)
}

pub fn probed(extractor: &Extractor, file: &Path) -> Option<Vector> {
    let mut faces = extractor.probe(&input(file), FaceChoice::Central).unwrap();
    Some(faces.pop()?.features)
}

fn input(file: &Path) -> Input {
    Input::Image(std::fs::read(file).unwrap().into())
}

/// On every core, in order.
fn on_each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Option<R> + Sync) -> Vec<R> {
    let cores = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(cores));
        let work = &work;
        let start = |share| scope.spawn(move || <[T]>::iter(share).filter_map(work).collect());
        let threads: Vec<std::thread::ScopedJoinHandle<Vec<R>>> = shares.map(start).collect();
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    })
}

fn assets() -> PathBuf {
    (std::env::var_os("FACESPAN_TEST_ASSETS").expect("FACESPAN_TEST_ASSETS is set")).into()
}

fn data(name: &str) -> PathBuf {
    assets().join("data").join(name)
}

#[tokio::main(flavor = "current_thread")]
async fn networks() -> Arc<Networks> {
    let models = Models::new(ModelOptions {
        dir: Some(assets().join("models")),
        ..ModelOptions::default()
    });
    models.get(Duration::from_secs(120)).await.unwrap()
}
