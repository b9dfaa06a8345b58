//! Files that are cut short, corrupt or lying.

use facespan::{
    pipeline::{Extractor, FaceChoice, Input, Limits, Pipeline},
    vision::{Error, ImageFile},
};
use image::{ImageFormat, RgbImage};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    files::{self, drawing, read},
    memory::peak,
};

/// Large enough to be read reduced.
fn large() -> RgbImage {
    drawing(801, 803)
}

#[test]
fn a_truncated_file_is_refused() {
    for (kind, file) in files::all(&drawing(202, 234))
        .into_iter()
        .chain(files::jpegs(&large()))
    {
        for percent in [1, 30, 50, 80, 95] {
            for detail in [1.0, 0.25] {
                let outcome = read(&file[..file.len() * percent / 100], detail).map(drop);
                assert!(
                    matches!(outcome, Err(Error::Undecodable(_))),
                    "{percent}% of {kind}: {outcome:?}"
                );
            }
        }
    }
}

#[test]
fn a_truncated_jpeg_is_refused_even_with_its_end_marker() {
    let file = files::jpeg(&large());
    let patched = [&file[..file.len() / 2], b"\xff\xd9"].concat();
    for detail in [1.0, 0.25] {
        assert!(matches!(read(&patched, detail), Err(Error::Undecodable(_))));
    }
}

#[test]
fn a_progressive_jpeg_cut_between_its_scans_is_refused() {
    let file = files::encoder(&drawing(202, 234))
        .progressive(true)
        .encode()
        .unwrap();
    let markers = file
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| matches!(pair, [0xff, 0xda | 0xc4]));
    for (at, _) in markers {
        assert!(
            matches!(read(&file[..at], 1.0), Err(Error::Undecodable(_))),
            "at {at}"
        );
    }
}

/// Webcams leave off the end marker, and phones append videos and depth maps.
#[test]
fn what_follows_the_pixels_of_a_jpeg_does_not_matter() {
    let file = files::jpeg(&large());
    for detail in [1.0, 0.25] {
        let expected = read(&file, detail).unwrap();
        assert!(read(&file[..file.len() - 2], detail).unwrap() == expected);
        assert!(read(&file.repeat(2), detail).unwrap() == expected);
    }
}

#[test]
fn a_tiny_file_that_claims_a_huge_size_is_refused_undecoded() {
    let patched = |mut file: Vec<u8>, at: usize, size: &[u8]| {
        file[at..][..size.len()].copy_from_slice(size);
        file
    };
    let small = |format| files::written(drawing(8, 8), format);
    let jpeg = files::jpeg(&drawing(8, 8));
    let frame = jpeg
        .windows(2)
        .position(|pair| pair == b"\xff\xc0")
        .unwrap();
    for file in [
        patched(jpeg, frame + 5, &[0xf0; 4]),
        patched(small(ImageFormat::Gif), 6, &[0xf0; 4]),
        patched(small(ImageFormat::Bmp), 18, &[0, 0xf0, 0, 0, 0, 0xf0, 0, 0]),
        patched(small(ImageFormat::Qoi), 4, &[0, 0, 0x40, 0, 0, 0, 0x40, 0]),
        b"P6 60000 60000 255 ".to_vec(),
    ] {
        let (outcome, bytes) = peak(|| ImageFile::open(&file, 120).map(drop));
        assert!(
            matches!(outcome, Err(Error::TooManyPixels { .. })),
            "{outcome:?}"
        );
        assert!(bytes < 1 << 20);
    }
    let thread = ImageFile::open(b"P6 100000000 1 255 ", 120).map(drop);
    assert!(matches!(thread, Err(Error::TooLong { .. })));
}

#[test]
fn an_image_of_any_shape_can_be_described() {
    let extractor = Extractor {
        pipeline: Pipeline::Crop,
        limits: Limits::default(),
        networks: None,
    };
    for (width, height) in [(2, 1), (1, 9000), (65_000, 1)] {
        let image = RgbImage::from_fn(width, height, |x, y| {
            [(255 * (x + y) / (width + height)) as u8; 3].into()
        });
        let input = Input::Image(files::jpeg(&image).into());
        let features = &extractor.probe(&input, FaceChoice::All).unwrap()[0].features;
        assert!(features.iter().all(|value| value.is_finite()));
    }
}

/// Set FUZZ_ROUNDS to search for longer.
#[test]
fn a_mutated_file_is_read_or_refused_within_its_reservation() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let mut faults = Vec::new();
    for (kind, sound) in files::all(&drawing(40, 48))
        .into_iter()
        .chain(files::jpegs(&drawing(9000, 9)))
    {
        for round in 0..rounds {
            let mut random = StdRng::seed_from_u64(round);
            let mut file = sound.clone();
            for _ in 0..random.random_range(1..5) {
                // Headers are at the start, except TIFF's.
                let reach = file
                    .len()
                    .min([40, 700, usize::MAX][random.random_range(0..3)]);
                let at = random.random_range(0..reach);
                let at = if random.random_bool(0.2) {
                    file.len() - 1 - at
                } else {
                    at
                };
                file[at] = [
                    0,
                    0xff,
                    file[at] ^ (1 << random.random_range(0..8)),
                    random.random(),
                ][random.random_range(0..4)];
            }
            let Ok(opened) = ImageFile::open(&file, 2) else {
                continue;
            };
            let detail = [1.0, 0.5, 0.25, 0.125][round as usize % 4];
            let (outcome, bytes) = peak(|| opened.upright(detail).map(|image| image.dimensions()));
            let panicked = outcome
                .as_ref()
                .is_err_and(|error| error.to_string().contains("gave up"));
            if panicked || bytes > opened.peak_memory(detail) {
                faults.push(format!(
                    "{kind}, round {round}: {outcome:?} in {bytes} bytes"
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
