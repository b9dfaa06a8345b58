//! From a file's bytes to RGB pixels, whatever the format.

mod common;
mod flatten;
mod format;
mod heif;
mod jpeg;

use image::{RgbImage, metadata::Orientation};
use nalgebra::{Affine2, Point2, Vector2};

pub use self::format::ACCEPTED_FORMATS;
use self::format::Format;
use super::{
    Error,
    stage::timed,
    view::{View, inverse, turning},
};

/// What a file claims, read without decoding it.
#[derive(Debug, Clone, Copy)]
struct Header {
    /// As stored, before `orientation` is applied.
    size: [u32; 2],
    orientation: Orientation,
    /// The most that decoding holds at once, for each pixel.
    bytes_per_pixel: u64,
}

impl Header {
    fn pixels(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    fn peak_memory(self) -> usize {
        (self.pixels() * self.bytes_per_pixel) as usize
    }
}

/// An image of a format and a size that we take, not yet decoded.
pub struct ImageFile<'a> {
    bytes: &'a [u8],
    format: Format,
    header: Header,
}

impl<'a> ImageFile<'a> {
    /// Refuses what we cannot read and what is larger than `megapixels`.
    pub fn open(bytes: &'a [u8], megapixels: u32) -> Result<Self, Error> {
        let format = Format::of(bytes)?;
        let header = match format {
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
            _ => Ok(Self {
                bytes,
                format,
                header,
            }),
        }
    }

    /// The `[width, height]` of the upright image.
    pub fn size(&self) -> [u32; 2] {
        let [width, height] = self.header.size;
        let sideways = (turning(self.header.orientation, [1, 1]) * Vector2::x()).x == 0.0;
        if sideways {
            [height, width]
        } else {
            [width, height]
        }
    }

    /// The most that decoding holds at once, in bytes.
    pub fn peak_memory(&self) -> usize {
        self.header.peak_memory()
    }

    /// The whole image, upright and at its full size.
    pub fn upright(&self) -> Result<RgbImage, Error> {
        Ok(self.decode(1.0, None)?.turned(self.orientation()).pixels)
    }

    /// What turns a decoded view upright.
    pub(super) fn orientation(&self) -> Orientation {
        self.header.orientation
    }

    /// At least the part between two corners, in at least this much detail, lying as it is stored.
    pub(super) fn decode(
        &self,
        detail: f32,
        part: Option<[Point2<f32>; 2]>,
    ) -> Result<View, Error> {
        let from_photo: Affine2<f32> = inverse(&turning(self.orientation(), self.header.size));
        let whole = |pixels| View { pixels, from_photo };
        timed("decode", || match self.format {
            Format::Jpeg => jpeg::decode(self.bytes, from_photo, detail, part),
            Format::Heif => heif::decode(self.bytes, self.header).map(whole),
            Format::Common(format) => common::decode(self.bytes, format, self.header).map(whole),
        })
    }
}
