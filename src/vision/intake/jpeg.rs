//! JPEG, of which a part, or a smaller copy, can be decoded for a fraction of the work.

use image::{ColorType, metadata::Orientation};
use libjpeg_turbo_rs::{DecodeLimits, Decoder, JpegError, PixelFormat, ScalingFactor};
use nalgebra::{Affine2, Point2};

use super::{Header, flatten::flatten};
use crate::vision::{
    Error,
    view::{View, scaling, shifting},
};

/// Encoders write about ten scans; each costs a pass over the whole image.
const MAX_SCANS: usize = 100;

pub fn header(bytes: &[u8]) -> Result<Header, Error> {
    let decoder = Decoder::new_header_only(bytes, DecodeLimits::default()).map_err(refusal)?;
    let frame = decoder.header();
    let orientation = decoder.exif_orientation().and_then(Orientation::from_exif);
    Ok(Header {
        size: [frame.width.into(), frame.height.into()],
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        bytes_per_pixel: 9,
    })
}

pub fn decode(
    bytes: &[u8],
    from_photo: Affine2<f32>,
    detail: f32,
    part: Option<[Point2<f32>; 2]>,
) -> Result<View, Error> {
    let limits = DecodeLimits {
        max_scans: MAX_SCANS,
        ..DecodeLimits::default()
    };
    let mut decoder = Decoder::new_with_limits(bytes, limits).map_err(refusal)?;
    decoder.set_output_format(PixelFormat::Rgb);
    let full_width = decoder.output_width();
    let reduction = [8, 4, 2]
        .into_iter()
        .find(|&by| detail * by as f32 <= 1.0)
        .unwrap_or(1);
    decoder.set_scale(ScalingFactor::try_new(1, reduction).map_err(refusal)?);
    let [mut right, mut bottom] = [decoder.output_width(), decoder.output_height()];
    // Lossless and 12-bit files are always decoded at full size.
    let scale = if right == full_width {
        1.0
    } else {
        1.0 / reduction as f32
    };
    let from_photo = scaling(scale, scale) * from_photo;
    if let Some([a, b]) = part.map(|corners| corners.map(|corner| from_photo * corner)) {
        let (low, high) = (a.inf(&b), a.sup(&b));
        right = (high.x as usize).saturating_add(2).min(right);
        bottom = (high.y as usize).saturating_add(2).min(bottom);
        let (left, top) = (
            ((low.x - 1.0) as usize).min(right - 1),
            ((low.y - 1.0) as usize).min(bottom - 1),
        );
        decoder.set_crop_region(left, top, right - left, bottom - top);
    }
    let image = decoder.decode_image().map_err(refusal)?;
    // The decoder may start further left than it was asked to.
    let shift = shifting(
        image.width as f32 - right as f32,
        image.height as f32 - bottom as f32,
    );
    let size = [image.width as u32, image.height as u32];
    Ok(View {
        pixels: flatten(image.data, size, ColorType::Rgb8)?,
        from_photo: shift * from_photo,
    })
}

fn refusal(error: JpegError) -> Error {
    match error {
        JpegError::Unsupported(feature) => {
            Error::UnsupportedFormat(format!("this kind of JPEG ({feature})"))
        }
        other => Error::undecodable(other),
    }
}
