//! Every format gives the picture that was put in. `.ci/checks/vision` does the same for other
//! programs' files.

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use crate::{
    files::{self, difference, drawing, read},
    server::Server,
};

fn expected(kind: &str, image: &RgbImage) -> RgbImage {
    let image = DynamicImage::from(image.clone());
    if kind.starts_with("grey") {
        image.grayscale()
    } else {
        image
    }
    .into_rgb8()
}

/// The mean of each square of `by` × `by` pixels.
fn averaged(image: &RgbImage, by: u32) -> RgbImage {
    let (width, height) = image.dimensions();
    RgbImage::from_fn(width.div_ceil(by), height.div_ceil(by), |x, y| {
        let pixel = |i: u32| {
            image[(
                (x * by + i % by).min(width - 1),
                (y * by + i / by).min(height - 1),
            )]
        };
        Rgb([0, 1, 2].map(|channel| {
            let sum: u32 = (0..by * by).map(|i| u32::from(pixel(i)[channel])).sum();
            ((sum + by * by / 2) / (by * by)) as u8
        }))
    })
}

#[test]
fn every_format_gives_the_picture() {
    let image = drawing(202, 234);
    for (kind, file) in files::all(&image) {
        let error = difference(&read(&file, 1.0).unwrap(), &expected(kind, &image));
        assert!(error < 4.0, "{kind} is off by {error}");
    }
}

#[test]
fn a_reduced_jpeg_is_the_whole_one_scaled_down() {
    for (width, height) in [(803, 901), (1024, 768)] {
        for (kind, file) in files::jpegs(&drawing(width, height)) {
            let whole = read(&file, 1.0).unwrap();
            for by in [2, 4, 8] {
                let reduced = read(&file, 1.0 / by as f32).unwrap();
                let is_rare = ["progressive", "CMYK", "4:1:1"]
                    .iter()
                    .any(|word| kind.contains(word));
                let error = difference(&reduced, &averaged(&whole, if is_rare { 1 } else { by }));
                assert!(
                    error < 0.5 + 0.2 * by as f32,
                    "{kind} at 1/{by} is off by {error}"
                );
            }
        }
    }
}

#[test]
fn a_jpeg_thinner_than_a_block_can_be_reduced() {
    for (width, height) in [(1, 10_000), (10_001, 3)] {
        let colour = Rgb([200, 120, 40]);
        let reduced = read(
            &files::jpeg(&RgbImage::from_pixel(width, height, colour)),
            0.25,
        )
        .unwrap();
        let expected = RgbImage::from_pixel(width.div_ceil(4), height.div_ceil(4), colour);
        assert!(difference(&reduced, &expected) < 2.0);
    }
}

#[test]
fn every_exif_orientation_comes_out_upright() {
    let image = drawing(768, 1024);
    for tag in 1..=8 {
        let file = files::oriented(&image, tag);
        assert!(
            difference(&read(&file, 1.0).unwrap(), &image) < 2.0,
            "{tag}"
        );
        assert!(
            difference(&read(&file, 0.5).unwrap(), &averaged(&image, 2)) < 3.0,
            "{tag}"
        );
    }
}

#[test]
fn what_is_transparent_becomes_white() {
    let image = RgbaImage::from_fn(3, 1, |x, _| Rgba([0, 100, 200, [0, 128, 255][x as usize]]));
    let flattened = read(&files::written(image, ImageFormat::Png), 1.0).unwrap();
    assert_eq!(*flattened, [255, 255, 255, 127, 177, 227, 0, 100, 200]);
}

#[tokio::test]
async fn a_foreign_format_is_named_beside_ours() {
    let server = Server::start().await;
    let arithmetic = files::encoder(&drawing(8, 8))
        .arithmetic(true)
        .encode()
        .unwrap();
    for (name, start) in [
        ("AVIF", &b"\0\0\0\x18ftypavif\0\0\0\0mif1miaf"[..]),
        ("video", b"\0\0\0\x14ftypqt  \0\0\0\0qt  "),
        ("PSD", b"8BPS\0\x01"),
        ("JPEG XL", b"\xff\x0a\xfa\x7f"),
        ("arithmetic", &arithmetic),
        ("PDF", b"%PDF-1.7"),
        ("unknown", b"not an image at all"),
    ] {
        let reply = server
            .api
            .post(
                "/v1/galleries/g/subjects/s/faces?pipeline=crop",
                start.to_vec(),
            )
            .await;
        let detail = reply.refused(415, "unsupported_format");
        assert!(
            detail.contains(name) && detail.contains("JPEG, PNG"),
            "{detail}"
        );
    }
}
