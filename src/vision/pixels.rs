//! Grey pixels as features, which is what the papers use.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::GrayImage;

/// Stretches a face to `[width, height]`. A face of that size comes back unchanged, so a stored
/// crop gives the same features as the image it was cut from.
pub fn resize(face: &GrayImage, [width, height]: [u32; 2]) -> GrayImage {
    let mut resized = GrayImage::new(width, height);
    let source = TypedImageRef::<U8>::from_buffer(face.width(), face.height(), face)
        .expect("a grey image has a byte per pixel");
    let mut target = TypedImage::<U8>::from_buffer(width, height, &mut resized)
        .expect("a grey image has a byte per pixel");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
    Resizer::new()
        .resize_typed(&source, &mut target, &options)
        .expect("the whole image is a valid region");
    resized
}

/// The grey levels of the face at `size`, row by row.
pub fn features(face: &GrayImage, size: [u32; 2]) -> Vec<f32> {
    resize(face, size).iter().copied().map(f32::from).collect()
}

#[cfg(test)]
mod tests {
    use image::Luma;

    use super::*;

    #[test]
    fn a_face_of_the_right_size_is_not_resampled() {
        let face = GrayImage::from_fn(3, 2, |x, y| Luma([(x * 90 + y * 7) as u8]));
        assert_eq!(features(&face, [3, 2]), [0., 90., 180., 7., 97., 187.]);
    }

    #[test]
    fn shrinking_averages_instead_of_aliasing() {
        let stripes = GrayImage::from_fn(512, 512, |x, _| Luma([if x % 2 == 0 { 0 } else { 200 }]));
        let levels = features(&stripes, [8, 4]);
        assert_eq!(levels.len(), 32);
        assert!(levels.iter().all(|level| (level - 100.).abs() <= 2.));
    }
}
