//! Whether a face is good enough to recognise its owner by.

use image::RgbImage;

use crate::vision::{Detection, Error};

const LEAST_PIXELS: u32 = 24;

pub fn check_quality(detection: &Detection, _: &RgbImage) -> Result<(), Error> {
    let pixels = detection.rect.width.min(detection.rect.height) as u32;
    if pixels < LEAST_PIXELS {
        return Err(Error::FaceTooSmall {
            pixels,
            minimum: LEAST_PIXELS,
        });
    }
    Ok(())
}
