//! Brings every pixel layout to 8-bit RGB, in place, so that a large image is held only once.

use image::{ColorType, RgbImage};

use crate::vision::Error;

/// Transparent pixels are laid over white, as viewers show them.
pub fn flatten(
    mut samples: Vec<u8>,
    [width, height]: [u32; 2],
    colour: ColorType,
) -> Result<RgbImage, Error> {
    let pixels = width as usize * height as usize;
    let stride = usize::from(colour.bytes_per_pixel());
    if samples.len() != pixels * stride {
        return Err(Error::undecodable(
            "its pixels do not match its stated size",
        ));
    }
    let convert = |samples: &mut [u8], pixel: usize| {
        let rgb = to_rgb(&samples[pixel * stride..][..stride], colour);
        samples[pixel * 3..][..3].copy_from_slice(&rgb);
    };
    if stride < 3 {
        // Pixels grow, so going backwards never overwrites one still to be read.
        samples.reserve_exact(pixels * (3 - stride));
        samples.resize(pixels * 3, 0);
        (0..pixels)
            .rev()
            .for_each(|pixel| convert(&mut samples, pixel));
    } else if stride > 3 {
        (0..pixels).for_each(|pixel| convert(&mut samples, pixel));
        samples.truncate(pixels * 3);
    }
    Ok(RgbImage::from_raw(width, height, samples).expect("three samples a pixel"))
}

#[inline]
fn to_rgb(pixel: &[u8], colour: ColorType) -> [u8; 3] {
    let channels = usize::from(colour.channel_count());
    let sample = |channel: usize| match pixel.len() / channels {
        1 => pixel[channel],
        2 => ((u32::from(u16::from_ne_bytes(pixel.as_chunks().0[channel])) + 128) / 257) as u8,
        _ => (f32::from_ne_bytes(pixel.as_chunks().0[channel]) * 255.0 + 0.5) as u8,
    };
    let rgb = if colour.has_color() {
        [sample(0), sample(1), sample(2)]
    } else {
        [sample(0); 3]
    };
    if !colour.has_alpha() {
        return rgb;
    }
    let alpha = u32::from(sample(channels - 1));
    rgb.map(|value| ((u32::from(value) * alpha + 255 * (255 - alpha) + 127) / 255) as u8)
}
