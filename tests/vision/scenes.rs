//! Photos made around one real portrait, so that the face's place and its owner are known.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use facespan::{
    pipeline::{Extractor, FaceChoice, Input, Limits, Pipeline, Sighting},
    vision::{ModelOptions, Models, Networks, Rect, RuntimeChoice},
};
use image::{Rgb, RgbImage, imageops};

use crate::{files, server::asset};

pub fn extractor_on(runtime: RuntimeChoice) -> Extractor {
    let models = Models::new(ModelOptions {
        dir: Some(asset("models")),
        runtime,
        onnxruntime_library: std::env::var_os("FACESPAN_TEST_ONNXRUNTIME").map(Into::into),
    });
    let tasks = tokio::runtime::Runtime::new().unwrap();
    let networks: Arc<Networks> = tasks.block_on(models.get(Duration::from_secs(90))).unwrap();
    Extractor {
        pipeline: Pipeline::Photo,
        limits: Limits::default(),
        networks: Some(networks),
    }
}

pub fn extractor() -> &'static Extractor {
    static EXTRACTOR: LazyLock<Extractor> = LazyLock::new(|| extractor_on(RuntimeChoice::Rust));
    &EXTRACTOR
}

pub fn photo(name: &str) -> Vec<u8> {
    std::fs::read(asset("data/photos").join(name)).unwrap()
}

pub fn sightings(file: Vec<u8>) -> Vec<Sighting> {
    extractor()
        .probe(&Input::Image(file.into()), FaceChoice::All)
        .unwrap()
}

pub fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

pub struct Scene {
    pub image: RgbImage,
    pub face: Rect,
}

static PORTRAIT: LazyLock<(RgbImage, Sighting)> = LazyLock::new(|| {
    let file = photo("obama.jpg");
    (files::read(&file, 1.0).unwrap(), sightings(file).remove(0))
});

/// The portrait, with its face this many pixels high, a little off the centre of a patterned wall.
pub fn scene([width, height]: [u32; 2], face_height: u32) -> Scene {
    let (portrait, face) = (&PORTRAIT.0, PORTRAIT.1.rect.unwrap());
    let scaled = |length: i32| length * face_height as i32 / face.height;
    let [across, down] =
        [portrait.width(), portrait.height()].map(|side| scaled(side as i32) as u32);
    let placed = Rect {
        x: (width as i32 - scaled(face.width)) * 3 / 5,
        y: (height as i32 - scaled(face.height)) * 2 / 5,
        width: scaled(face.width),
        height: scaled(face.height),
    };
    let mut image = RgbImage::from_fn(width, height, |x, y| {
        Rgb([90 + (x % 37) as u8, 110 + (y % 29) as u8, 130])
    });
    let portrait = imageops::resize(portrait, across, down, imageops::Triangle);
    imageops::replace(
        &mut image,
        &portrait,
        (placed.x - scaled(face.x)).into(),
        (placed.y - scaled(face.y)).into(),
    );
    Scene {
        image,
        face: placed,
    }
}

/// Asserts that the file shows just the portrait's face, in this box, and this much like it.
#[track_caller]
pub fn assert_shows(what: &str, file: Vec<u8>, face: Rect, least_cosine: f32) {
    let found = sightings(file);
    let boxes: Vec<_> = found.iter().filter_map(|each| each.rect).collect();
    assert_eq!(boxes.len(), 1, "{what}: {boxes:?}");
    let edges = |rect: Rect| [rect.x, rect.y, rect.x + rect.width, rect.y + rect.height];
    let near = |(a, b): (i32, i32)| (a - b).abs() <= face.height.max(face.width) / 7;
    assert!(
        edges(boxes[0]).into_iter().zip(edges(face)).all(near),
        "{what}: {boxes:?}, not {face:?}"
    );
    let cosine = cosine(&found[0].features, &PORTRAIT.1.features);
    assert!(cosine >= least_cosine, "{what}: cosine {cosine}");
}
