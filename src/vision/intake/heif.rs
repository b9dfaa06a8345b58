//! HEIC, as iPhones write it. The container's own rotation applies, never the EXIF tag.

use heifer::heifer_isobmff::{HeifFile, boxes::Property};
use image::{ColorType, RgbImage, metadata::Orientation};

use super::{Header, flatten::flatten};
use crate::vision::Error;

/// The largest tile that cameras cut a photo into; it may exceed a small photo.
const TILE_PIXELS: u64 = 1024 * 1024;

pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    let file = HeifFile::parse(bytes).map_err(Error::undecodable)?;
    let size = file
        .image_size(file.primary_id)
        .map_err(Error::undecodable)?;
    let coded_size = size
        .ok_or_else(|| Error::undecodable("it states no size"))?
        .into();
    let properties = file
        .item_properties(file.primary_id)
        .map_err(Error::undecodable)?;
    // A tiled photo takes its RGBA canvas and a turned copy; a single picture also takes HEVC's
    // 16-bit planes, before and after filtering.
    let tiled = file.referenced_items(file.primary_id, b"dimg").len() >= 8;
    Ok(Header {
        size: properties.fold(coded_size, transformed),
        coded_size,
        orientation: Orientation::NoTransforms,
        bytes_per_pixel: if tiled { 9 } else { 20 },
        scannable: false,
    })
}

/// The size that a property leaves a picture with.
fn transformed([width, height]: [u32; 2], property: &Property) -> [u32; 2] {
    let rounded = |(numerator, denominator): (u32, u32)| {
        (f64::from(numerator) / f64::from(denominator)).round() as u32
    };
    match *property {
        Property::Rotation(1 | 3) => [height, width],
        Property::CleanAperture {
            width: across,
            height: down,
            ..
        } => [rounded(across).min(width), rounded(down).min(height)],
        _ => [width, height],
    }
}

pub fn decode(bytes: &[u8], header: Header) -> Result<RgbImage, Error> {
    let options = heifer::Options {
        max_threads: 1,
        max_pixels: header.coded_pixels().max(TILE_PIXELS),
    };
    let image = heifer::decode_rgba8(bytes, &options).map_err(|error| match error {
        heifer::Error::Unsupported(feature) => {
            Error::UnsupportedFormat(format!("this kind of HEIF ({feature})"))
        }
        other => Error::undecodable(other),
    })?;
    flatten(image.data, header.size, ColorType::Rgba8)
}
