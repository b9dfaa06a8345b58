//! From a file's bytes to RGB pixels, whatever the format.

mod common;
mod decoded;
mod flatten;
mod format;
mod heif;
mod jpeg;

use std::panic::{AssertUnwindSafe, catch_unwind};

use image::{RgbImage, metadata::Orientation};
use nalgebra::Vector2;

pub(super) use self::decoded::Decoded;
pub use self::format::ACCEPTED_FORMATS;
use self::format::Format;
use super::{
    Error,
    stage::timed,
    view::{View, inverse, turning},
};

/// JPEG's own limit. Longer rows would make tables and buffers outgrow the image itself.
const LONGEST_SIDE: u32 = 65_535;
/// Decoders work in whole blocks of up to this size, and keep a few rows besides.
const BLOCK: u64 = 64;

/// A smaller JPEG is decoded whole as quickly.
const LEAST_SCANNED_PIXELS: u64 = 600_000;

/// For a decoder's tables, and for tiles or frames that reach past a small image.
const SPARE_BYTES: u64 = 4 << 20;

/// What a file claims, read without decoding it.
#[derive(Debug, Clone, Copy)]
struct Header {
    /// As stored, before `orientation` is applied.
    size: [u32; 2],
    /// What is decoded to give that size: more, if the file crops itself.
    coded_size: [u32; 2],
    orientation: Orientation,
    /// The most that decoding it whole holds at once, for each pixel.
    bytes_per_pixel: u64,
    /// Whether it can be decoded reduced and in parts.
    scannable: bool,
}

impl Header {
    fn coded_pixels(self) -> u64 {
        self.coded_size
            .iter()
            .map(|&side| u64::from(side) + BLOCK)
            .product()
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
        let header = guarded(|| match format {
            Format::Jpeg => jpeg::header(bytes),
            Format::Heif => heif::header(bytes),
            Format::Common(format) => common::header(bytes, format),
        })?;
        let [width, height] = header.coded_size;
        match u64::from(width) * u64::from(height) {
            _ if header.size.contains(&0) => Err(Error::undecodable("it has no pixels")),
            pixels if pixels > u64::from(megapixels) * 1_000_000 => Err(Error::TooManyPixels {
                width,
                height,
                limit: megapixels,
            }),
            _ if width.max(height) > LONGEST_SIDE => Err(Error::TooLong {
                width,
                height,
                limit: LONGEST_SIDE,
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

    /// The most that decoding it in this much detail holds at once, in bytes.
    pub fn peak_memory(&self, detail: f32) -> usize {
        let bytes_per_pixel = if self.is_scanned(detail) {
            1
        } else {
            self.header.bytes_per_pixel
        };
        // Decoders copy the coded data, or the metadata and then the coded data.
        (self.header.coded_pixels() * bytes_per_pixel + SPARE_BYTES) as usize + 2 * self.bytes.len()
    }

    /// The whole image, upright and at least `detail` times its size.
    pub fn upright(&self, detail: f32) -> Result<RgbImage, Error> {
        Ok(self
            .decode(detail)?
            .overview
            .turned(self.orientation())
            .pixels)
    }

    /// What turns a decoded view upright.
    pub(super) fn orientation(&self) -> Orientation {
        self.header.orientation
    }

    /// Gives an overview in at least this much detail.
    pub(super) fn decode(&self, detail: f32) -> Result<Decoded, Error> {
        let from_photo = inverse(&turning(self.orientation(), self.header.size));
        let whole = |pixels| Decoded::whole(View { pixels, from_photo });
        let decode = || match self.format {
            _ if self.is_scanned(detail) => Decoded::scanned(self.bytes, from_photo, detail),
            Format::Jpeg => jpeg::decode(self.bytes).map(whole),
            Format::Heif => heif::decode(self.bytes, self.header).map(whole),
            Format::Common(format) => common::decode(self.bytes, format, self.header).map(whole),
        };
        timed("decode", || guarded(decode))
    }

    fn is_scanned(&self, detail: f32) -> bool {
        self.header.scannable
            && decoded::reduction(detail) > 1
            && self.header.coded_pixels() >= LEAST_SCANNED_PIXELS
    }
}

/// A file that makes a decoder panic is a damaged file. Decoders share no state to be left broken.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::undecodable("its decoder gave up")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoder_that_panics_refuses_the_file() {
        let outcome = guarded::<()>(|| panic!("an index is out of bounds"));
        assert!(matches!(outcome, Err(Error::Undecodable(_))));
    }
}
