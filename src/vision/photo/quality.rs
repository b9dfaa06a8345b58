//! Whether a face is good enough to recognise its owner by.

use std::ops::Range;

use image::RgbImage;

use crate::vision::{Detection, Error};

const LEAST_PIXELS: u32 = 24;
/// Below this sharpness a face's embedding has lost about half of its likeness to the sharp one's.
const LEAST_SHARPNESS: f32 = 0.22;
/// The columns and rows of an aligned face that hold its eyes, nose and mouth.
const FEATURES: [Range<u32>; 2] = [32..80, 36..100];

/// `face` is the detection, aligned.
pub fn check_quality(detection: &Detection, face: &RgbImage) -> Result<(), Error> {
    let pixels = detection.rect.width.min(detection.rect.height) as u32;
    if pixels < LEAST_PIXELS {
        return Err(Error::FaceTooSmall {
            pixels,
            minimum: LEAST_PIXELS,
        });
    }
    // A ratio, so that dim light and low contrast do not pass for blur.
    if curvature(face, 3) < LEAST_SHARPNESS * curvature(face, 8) {
        return Err(Error::FaceTooBlurred);
    }
    Ok(())
}

/// How far the features' pixels are from the mean of their neighbours `reach` pixels away.
fn curvature(face: &RgbImage, reach: u32) -> f32 {
    let level = |x, y| face[(x, y)].0.map(f32::from).iter().sum::<f32>();
    let [columns, rows] = FEATURES;
    let squares = rows.flat_map(|y| {
        columns.clone().map(move |x| {
            let across = level(x - reach, y) + level(x + reach, y) - 2.0 * level(x, y);
            let down = level(x, y - reach) + level(x, y + reach) - 2.0 * level(x, y);
            across * across + down * down
        })
    });
    squares.sum::<f32>().sqrt()
}
