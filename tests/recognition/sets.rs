//! Public face sets as features, and galleries cut from them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};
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
    let mut set = Set::public(Pipeline::Photo, "lfw/people");
    let strangers = files(&assets().join("data/lfw/strangers"), is_image).unwrap();
    set.strangers = strangers.into_iter().map(Picture::new).collect();
    set
});
/// ORL, then PIE 09.
pub static CROPS: LazyLock<[Set; 2]> =
    LazyLock::new(|| ["orl", "pie09"].map(|name| Set::public(Pipeline::Crop, name)));
pub static GREY_PIXELS: LazyLock<[Set; 2]> =
    LazyLock::new(|| ["orl", "pie09"].map(|name| Set::public(PIXELS, name)));

pub struct Set {
    pub name: &'static str,
    pub extractor: Extractor,
    pub people: Vec<Vec<Picture>>,
    /// If there are none, the people left out of a gallery stand in.
    strangers: Vec<Picture>,
}

/// Each kind of features is computed when it is first needed. A refused picture has none.
pub struct Picture {
    path: PathBuf,
    enrolled: OnceLock<Option<Vector>>,
    probed: OnceLock<Option<Vector>>,
}

impl Picture {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            enrolled: OnceLock::new(),
            probed: OnceLock::new(),
        }
    }

    fn input(&self) -> Input {
        Input::Image(std::fs::read(&self.path).unwrap().into())
    }

    pub fn enrolled(&self, extractor: &Extractor) -> Option<Vector> {
        let enrol = || {
            extractor
                .enrol(&self.input(), FaceChoice::Central)
                .ok()?
                .pop()
        };
        self.enrolled
            .get_or_init(|| Some(enrol()?.features))
            .clone()
    }

    pub fn probed(&self, extractor: &Extractor) -> Option<Vector> {
        let probe = || {
            extractor
                .probe(&self.input(), FaceChoice::Central)
                .unwrap()
                .pop()
        };
        self.probed.get_or_init(|| Some(probe()?.features)).clone()
    }
}

impl Set {
    pub fn read(pipeline: Pipeline, name: &'static str, folder: &Path) -> Self {
        let people = labelled_images(folder).unwrap().into_iter();
        let networks = (pipeline == Pipeline::Photo).then(networks);
        Self {
            name,
            extractor: Extractor {
                pipeline,
                limits: Limits::default(),
                networks,
            },
            people: people
                .map(|it| it.files.into_iter().map(Picture::new).collect())
                .collect(),
            strangers: Vec::new(),
        }
    }

    fn public(pipeline: Pipeline, name: &'static str) -> Self {
        Self::read(pipeline, name, &assets().join("data").join(name))
    }

    /// Enrols `subjects` people with `sizes` pictures each, in turn, and probes with up to five
    /// more of each. Seed 0 takes people and pictures in sorted order; any other shuffles both.
    pub fn split(&self, subjects: usize, sizes: &[usize], seed: u64) -> (Vec<Vec<Vector>>, Probes) {
        let mut people: Vec<Vec<_>> = self.people.iter().map(|it| it.iter().collect()).collect();
        if seed > 0 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            people.shuffle(&mut random);
            people
                .iter_mut()
                .for_each(|pictures| pictures.shuffle(&mut random));
        }
        let left_out = people.split_off(subjects).concat();
        let probed = |picture: &Picture| picture.probed(&self.extractor);
        let (mut gallery, mut probes) = (Vec::new(), Probes::default());
        for ((id, pictures), &size) in (0..).zip(people).zip(sizes.iter().cycle()) {
            let (own, rest) = pictures.split_at(size.min(pictures.len() - 1));
            gallery.push(
                own.iter()
                    .filter_map(|it| it.enrolled(&self.extractor))
                    .collect(),
            );
            let rest = rest.iter().take(5).filter_map(|it| probed(it));
            probes.genuine.extend(rest.map(|probe| (id, probe)));
        }
        probes.strangers = match self.strangers.is_empty() {
            true => (left_out.iter().step_by(left_out.len().div_ceil(400)))
                .filter_map(|it| probed(it))
                .collect(),
            false => self.strangers.iter().filter_map(probed).collect(),
        };
        (gallery, probes)
    }
}

fn assets() -> PathBuf {
    (std::env::var_os("FACESPAN_TEST_ASSETS").expect("FACESPAN_TEST_ASSETS is set")).into()
}

#[tokio::main(flavor = "current_thread")]
async fn networks() -> Arc<Networks> {
    let models = Models::new(ModelOptions {
        dir: Some(assets().join("models")),
        ..ModelOptions::default()
    });
    models.get(Duration::from_secs(120)).await.unwrap()
}
