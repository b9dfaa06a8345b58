//! One picture, written in each of the ways that we read.

use std::io::Cursor;

use facespan::vision::{Error, ImageFile};
use image::{DynamicImage, ImageFormat, RgbImage, imageops, metadata::Orientation};
use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};

use crate::faces;

pub fn drawing(width: u32, height: u32) -> RgbImage {
    imageops::resize(&faces::face(1, 1), width, height, imageops::Triangle)
}

pub fn read(file: &[u8], detail: f32) -> Result<RgbImage, Error> {
    ImageFile::open(file, 120)?.upright(detail)
}

/// The mean difference between two images' levels.
#[track_caller]
pub fn difference(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let sum: u64 = a
        .iter()
        .zip(b.iter())
        .map(|(a, b)| u64::from(a.abs_diff(*b)))
        .sum();
    sum as f32 / a.len() as f32
}

pub fn written(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn encoder(image: &RgbImage) -> Encoder<'_> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    Encoder::new(image, width, height, PixelFormat::Rgb)
        .quality(92)
        .subsampling(Subsampling::S420)
}

pub fn jpeg(image: &RgbImage) -> Vec<u8> {
    encoder(image).encode().unwrap()
}

/// A JPEG that shows `upright` once its EXIF orientation, from 1 to 8, is applied.
pub fn oriented(upright: &RgbImage, tag: u8) -> Vec<u8> {
    let mut stored = DynamicImage::from(upright.clone());
    stored.apply_orientation(match Orientation::from_exif(tag).unwrap() {
        Orientation::Rotate90 => Orientation::Rotate270,
        Orientation::Rotate270 => Orientation::Rotate90,
        its_own_inverse => its_own_inverse,
    });
    let exif = [
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
        &[tag][..],
        &[0; 7],
    ]
    .concat();
    encoder(&stored.into_rgb8())
        .exif_data(&exif)
        .encode()
        .unwrap()
}

/// Each file's kind and contents. Those named "grey" have no colour.
pub fn jpegs(image: &RgbImage) -> Vec<(&'static str, Vec<u8>)> {
    // Adobe's CMYK is inverted, so without black ink it is RGB.
    let inks = DynamicImage::from(image.clone()).into_rgba8();
    let inks = Encoder::new(
        &inks,
        image.width() as usize,
        image.height() as usize,
        PixelFormat::Cmyk,
    );
    let grey = DynamicImage::from(image.clone()).grayscale().into_rgb8();
    let sampled = |sampling| encoder(image).subsampling(sampling);
    let encoders = [
        ("JPEG 4:2:0", encoder(image)),
        ("JPEG 4:2:2", sampled(Subsampling::S422)),
        ("JPEG 4:4:0", sampled(Subsampling::S440)),
        ("JPEG 4:1:1", sampled(Subsampling::S411)),
        (
            "JPEG 4:4:4 with full blocks",
            sampled(Subsampling::S444).quality(100),
        ),
        ("JPEG with restarts", encoder(image).restart_blocks(5)),
        (
            "JPEG with its own codes",
            encoder(image).optimize_huffman(true),
        ),
        ("progressive JPEG", encoder(image).progressive(true)),
        (
            "progressive JPEG 4:4:4",
            sampled(Subsampling::S444).progressive(true),
        ),
        ("grey JPEG", encoder(&grey).grayscale_from_color(true)),
        ("CMYK JPEG", inks.quality(92).subsampling(Subsampling::S444)),
    ];
    encoders
        .map(|(kind, encoder)| (kind, encoder.encode().unwrap()))
        .into()
}

pub fn all(image: &RgbImage) -> Vec<(&'static str, Vec<u8>)> {
    use ImageFormat::*;
    let options = heifer::EncodeOptions {
        quality: 90,
        max_threads: 1,
    };
    let heic = heifer::encode_rgb8(image.width(), image.height(), image, &options).unwrap();
    let any = DynamicImage::from(image.clone());
    let mut files = jpegs(image);
    files.extend([
        ("PNG", written(any.to_rgb8(), Png)),
        ("PNG with alpha", written(any.to_rgba8(), Png)),
        ("16-bit PNG with alpha", written(any.to_rgba16(), Png)),
        ("grey PNG", written(any.to_luma8(), Png)),
        ("grey PNG with alpha", written(any.to_luma_alpha8(), Png)),
        ("grey 16-bit PNG", written(any.to_luma16(), Png)),
        ("WebP", written(any.to_rgb8(), WebP)),
        ("TIFF", written(any.to_rgb8(), Tiff)),
        ("16-bit TIFF", written(any.to_rgb16(), Tiff)),
        ("BMP", written(any.to_rgb8(), Bmp)),
        ("grey GIF", written(any.grayscale().to_rgb8(), Gif)),
        ("PNM", written(any.to_rgb8(), Pnm)),
        ("QOI", written(any.to_rgb8(), Qoi)),
        ("HEIC", heic),
    ]);
    files
}
