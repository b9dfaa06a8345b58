//! JPEG, which can be decoded at a fraction of its size for a fraction of the work.

use image::{RgbImage, metadata::Orientation};
use libjpeg_turbo_rs::{DecodeLimits, Decoder, JpegError, PixelFormat, ScalingFactor};

use super::Header;
use crate::vision::Error;

/// Encoders write about ten scans; each costs a pass over the whole image.
const MAX_SCANS: usize = 100;

pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    let decoder = Decoder::new_header_only(bytes, DecodeLimits::default()).map_err(refusal)?;
    let frame = decoder.header();
    Ok(Header {
        size: [frame.width.into(), frame.height.into()],
        bytes_per_pixel: 9,
    })
}

pub fn decode(bytes: &[u8], reduction: u32) -> Result<RgbImage, Error> {
    let limits = DecodeLimits {
        max_scans: MAX_SCANS,
        ..DecodeLimits::default()
    };
    let mut decoder = Decoder::new_with_limits(bytes, limits).map_err(refusal)?;
    decoder.set_output_format(PixelFormat::Rgb);
    decoder.set_scale(ScalingFactor::try_new(1, reduction).map_err(refusal)?);
    let orientation = decoder.exif_orientation().and_then(Orientation::from_exif);
    let image = decoder.decode_image().map_err(refusal)?;
    let pixels = super::flatten::flatten(
        image.data,
        [image.width as u32, image.height as u32],
        image::ColorType::Rgb8,
    )?;
    Ok(super::orient(
        pixels,
        orientation.unwrap_or(Orientation::NoTransforms),
    ))
}

fn refusal(error: JpegError) -> Error {
    match error {
        JpegError::Unsupported(feature) => {
            Error::UnsupportedFormat(format!("this kind of JPEG ({feature})"))
        }
        other => Error::undecodable(other),
    }
}
