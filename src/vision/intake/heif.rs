//! HEIC, as iPhones write it. The container's own rotation applies, never the EXIF tag.

use heifer::heifer_isobmff::HeifFile;
use image::{ColorType, RgbImage, metadata::Orientation};

use super::{Header, flatten::flatten};
use crate::vision::Error;

/// HEVC codes whole blocks of up to this size, so a coded picture may exceed its stated one.
const BLOCK: u64 = 64;
/// The largest tile that cameras cut a photo into; it may exceed a small photo.
const TILE_PIXELS: u64 = 1024 * 1024;

pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    let file = HeifFile::parse(bytes).map_err(Error::undecodable)?;
    let size = file
        .image_size(file.primary_id)
        .map_err(Error::undecodable)?;
    let size = size.ok_or_else(|| Error::undecodable("it states no size"))?;
    // A tiled photo takes its RGBA canvas and a turned copy; a single picture also takes HEVC's
    // 16-bit planes, before and after filtering.
    let tiled = file.referenced_items(file.primary_id, b"dimg").len() >= 8;
    Ok(Header {
        size: size.into(),
        orientation: Orientation::NoTransforms,
        bytes_per_pixel: if tiled { 9 } else { 20 },
    })
}

pub fn decode(bytes: &[u8], header: Header) -> Result<RgbImage, Error> {
    let coded: u64 = header
        .size
        .iter()
        .map(|&side| u64::from(side) + BLOCK)
        .product();
    let options = heifer::Options {
        max_threads: 1,
        max_pixels: coded.max(TILE_PIXELS),
    };
    let image = heifer::decode_rgba8(bytes, &options).map_err(|error| match error {
        heifer::Error::Unsupported(feature) => {
            Error::UnsupportedFormat(format!("this kind of HEIF ({feature})"))
        }
        other => Error::undecodable(other),
    })?;
    flatten(image.data, [image.width, image.height], ColorType::Rgba8)
}
