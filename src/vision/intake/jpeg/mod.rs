//! JPEG. A camera's file is read by [`Scan`], a little at a time; any other is decoded whole.

mod entropy;
mod scan;
mod transform;

use image::{ColorType, RgbImage, metadata::Orientation};
use libjpeg_turbo_rs::{ColorSpace, DecodeLimits, Decoder, JpegError, PixelFormat};

pub use self::scan::Scan;
use super::{Header, flatten::flatten};
use crate::vision::Error;

/// Encoders write about ten scans; each costs a pass over the whole image.
const MAX_SCANS: usize = 100;

pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    let decoder = Decoder::new_header_only(bytes, DecodeLimits::default()).map_err(refusal)?;
    let frame = decoder.header();
    // Cameras and browsers use none of these, and arithmetic coding does not show a truncation.
    if frame.precision != 8 || frame.is_lossless || decoder.is_arithmetic() {
        let kind = "a JPEG that is lossless, arithmetic-coded or deeper than 8 bits";
        return Err(Error::UnsupportedFormat(kind.into()));
    }
    // What is held for a pixel, in quarters of a byte: the planes as coded, first with their
    // coefficients if they come in several scans, then with the planes enlarged and the result.
    let areas = frame.components.iter().map(|component| {
        u64::from(component.horizontal_sampling) * u64::from(component.vertical_sampling)
    });
    let coded = (4 * areas.clone().sum::<u64>()).div_ceil(areas.max().unwrap_or(1).max(1));
    let coefficients = if decoder.has_multiple_scans() {
        coded * 9 / 4
    } else {
        0
    };
    let enlarged = 4 * (frame.components.len() as u64).saturating_sub(1);
    let orientation = decoder.exif_orientation().and_then(Orientation::from_exif);
    let size = [frame.width, frame.height].map(u32::from);
    Ok(Header {
        size,
        coded_size: size,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        bytes_per_pixel: (coded + coefficients.max(enlarged + 4 * 3)).div_ceil(4),
        scannable: !decoder.has_multiple_scans()
            && matches!(
                decoder.jpeg_color_space(),
                ColorSpace::YCbCr | ColorSpace::Grayscale
            )
            && scan::unit_blocks(frame).is_some(),
    })
}

pub fn decode(bytes: &[u8]) -> Result<RgbImage, Error> {
    let limits = DecodeLimits {
        max_scans: MAX_SCANS,
        ..DecodeLimits::default()
    };
    let mut decoder = Decoder::new_with_limits(bytes, limits).map_err(refusal)?;
    decoder.set_output_format(PixelFormat::Rgb);
    let image = decoder.decode_image().map_err(refusal)?;
    flatten(
        image.data,
        [image.width as u32, image.height as u32],
        ColorType::Rgb8,
    )
}

fn refusal(error: JpegError) -> Error {
    match error {
        JpegError::Unsupported(feature) => {
            Error::UnsupportedFormat(format!("this kind of JPEG ({feature})"))
        }
        other => Error::undecodable(other),
    }
}
