//! The formats that the `image` crate reads.

use std::io::Cursor;

use image::{
    ColorType, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbImage, metadata::Orientation,
};

use super::{Header, SPARE_BYTES, flatten::flatten};
use crate::vision::Error;

/// What a decoder may allocate before the image's size is known: colour profiles, text, tables.
const METADATA_BYTES: u64 = 32 << 20;

pub fn header(bytes: &[u8], format: ImageFormat) -> Result<Header, Error> {
    let mut decoder = decoder(bytes, format)?;
    let output = u64::from(decoder.color_type().bytes_per_pixel());
    // These decoders fill a buffer of their own first, and TIFF's may hold a fourth ink.
    let working = match format {
        ImageFormat::Tiff => output * 3,
        ImageFormat::WebP => 8,
        ImageFormat::Gif | ImageFormat::Ico => 5,
        ImageFormat::Pnm => output,
        _ => 0,
    };
    let size = decoder.dimensions().into();
    Ok(Header {
        size,
        coded_size: size,
        orientation: orientation(&mut decoder).unwrap_or(Orientation::NoTransforms),
        // Grey pixels grow into RGB, which may move them.
        bytes_per_pixel: output + working.max(if output < 3 { 3 } else { 0 }),
        scannable: false,
    })
}

pub fn decode(bytes: &[u8], format: ImageFormat, header: Header) -> Result<RgbImage, Error> {
    let refusal = |error| refusal(error, format);
    let mut decoder = decoder(bytes, format)?;
    decoder
        .set_limits(allowing(
            header.coded_pixels() * header.bytes_per_pixel + SPARE_BYTES / 2,
        ))
        .map_err(refusal)?;
    let colour: ColorType = decoder.color_type();
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples).map_err(refusal)?;
    flatten(samples, header.size, colour)
}

fn orientation(decoder: &mut impl ImageDecoder) -> Option<Orientation> {
    // Many programs copy JPEG's prefix into other formats, where `image` does not expect it.
    let exif = decoder.exif_metadata().ok()?.unwrap_or_default();
    match exif.strip_prefix(b"Exif\0\0") {
        Some(tags) => Orientation::from_exif_chunk(tags),
        None => decoder.orientation().ok(),
    }
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Error> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(allowing(METADATA_BYTES));
    reader
        .into_decoder()
        .map_err(|error| refusal(error, format))
}

fn allowing(bytes: u64) -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(bytes);
    limits
}

fn refusal(error: ImageError, format: ImageFormat) -> Error {
    match error {
        ImageError::Unsupported(feature) => {
            let name = format!("{format:?}").to_uppercase();
            Error::UnsupportedFormat(format!("this kind of {name} ({feature})"))
        }
        other => Error::undecodable(other),
    }
}
