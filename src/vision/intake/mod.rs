//! From a file's bytes to upright RGB pixels, whatever the format.

mod common;
mod flatten;
mod format;
mod heif;
mod jpeg;

use image::{DynamicImage, RgbImage, metadata::Orientation};

pub use self::format::ACCEPTED_FORMATS;
use self::format::Format;
use super::Error;

/// What a file claims, read without decoding it.
#[derive(Debug, Clone, Copy)]
pub struct Header {
    size: [u32; 2],
    bytes_per_pixel: u64,
}

impl Header {
    /// Refuses what we cannot read and what is larger than `megapixels`.
    pub fn read(bytes: &[u8], megapixels: u32) -> Result<Self, Error> {
        let header = match Format::of(bytes)? {
            Format::Jpeg => jpeg::header(bytes),
            Format::Heif => heif::header(bytes),
            Format::Common(format) => common::header(bytes, format),
        }?;
        let [width, height] = header.size;
        match header.pixels() {
            0 => Err(Error::undecodable("it has no pixels")),
            pixels if pixels > u64::from(megapixels) * 1_000_000 => Err(Error::TooManyPixels {
                width,
                height,
                limit: megapixels,
            }),
            _ => Ok(header),
        }
    }

    fn pixels(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// The most that decoding holds at once, in bytes.
    pub fn peak_memory(self) -> usize {
        (self.pixels() * self.bytes_per_pixel) as usize
    }
}

pub fn decode(bytes: &[u8], megapixels: u32) -> Result<RgbImage, Error> {
    let header = Header::read(bytes, megapixels)?;
    match Format::of(bytes)? {
        Format::Jpeg => jpeg::decode(bytes, 1),
        Format::Heif => heif::decode(bytes, header),
        Format::Common(format) => common::decode(bytes, format, header),
    }
}

fn orient(pixels: RgbImage, orientation: Orientation) -> RgbImage {
    let mut image = DynamicImage::from(pixels);
    image.apply_orientation(orientation);
    image.into_rgb8()
}
