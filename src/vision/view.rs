//! Pixels that know where in the photo they lie, so that a large image need never be turned.

use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x3,
};
use image::{DynamicImage, RgbImage, metadata::Orientation};
use nalgebra::{Affine2, Matrix2, Point2, Vector2};

/// Warping takes at most this many samples along each side of a pixel.
const MOST_SAMPLES: f32 = 6.0;
/// A pixel's side, in the fixed-point positions of warping.
const ONE: f32 = 65_536.0;

#[derive(Clone)]
pub struct View {
    pub pixels: RgbImage,
    /// From the upright, full-size photo to these pixels. The first pixel's centre is (0.5, 0.5).
    pub from_photo: Affine2<f32>,
}

pub fn affine(linear: Matrix2<f32>, shift: Vector2<f32>) -> Affine2<f32> {
    Affine2::from_matrix_unchecked(linear.to_homogeneous().append_translation(&shift))
}

pub fn scaling(x: f32, y: f32) -> Affine2<f32> {
    affine(Matrix2::new(x, 0.0, 0.0, y), Vector2::zeros())
}

pub fn shifting(x: f32, y: f32) -> Affine2<f32> {
    affine(Matrix2::identity(), Vector2::new(x, y))
}

/// How much a map enlarges lengths.
pub fn magnification(map: &Affine2<f32>) -> f32 {
    (map * Vector2::x()).norm()
}

/// Where the points of an image of this size go when it is given an orientation.
pub fn turning(orientation: Orientation, [width, height]: [u32; 2]) -> Affine2<f32> {
    let linear = Matrix2::from_row_slice(&match orientation {
        Orientation::NoTransforms => [1., 0., 0., 1.],
        Orientation::FlipHorizontal => [-1., 0., 0., 1.],
        Orientation::FlipVertical => [1., 0., 0., -1.],
        Orientation::Rotate180 => [-1., 0., 0., -1.],
        Orientation::Rotate90 => [0., -1., 1., 0.],
        Orientation::Rotate270 => [0., 1., -1., 0.],
        Orientation::Rotate90FlipH => [0., 1., 1., 0.],
        Orientation::Rotate270FlipH => [0., -1., -1., 0.],
    });
    let corner = linear * Vector2::new(width as f32, height as f32);
    affine(linear, (-corner).sup(&Vector2::zeros()))
}

impl View {
    /// How many of these pixels one of the photo's makes, along a side.
    pub fn detail(&self) -> f32 {
        magnification(&self.from_photo)
    }

    pub fn at_detail(&self, detail: f32) -> Self {
        let factor = detail / self.detail();
        let (width, height) = self.pixels.dimensions();
        self.stretched([width, height].map(|side| ((side as f32 * factor).round() as u32).max(1)))
    }

    pub fn stretched(&self, [width, height]: [u32; 2]) -> Self {
        let (old_width, old_height) = self.pixels.dimensions();
        let mut pixels = RgbImage::new(width, height);
        let source = TypedImageRef::<U8x3>::from_buffer(old_width, old_height, &self.pixels);
        let target = TypedImage::<U8x3>::from_buffer(width, height, &mut pixels);
        // Hamming is quick, but enlarges into blocks.
        let filter = if width > old_width {
            FilterType::CatmullRom
        } else {
            FilterType::Hamming
        };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
        Resizer::new()
            .resize_typed(
                &source.expect("three bytes a pixel"),
                &mut target.expect("three bytes a pixel"),
                &options,
            )
            .expect("the whole image is a valid region");
        let stretch = scaling(
            width as f32 / old_width as f32,
            height as f32 / old_height as f32,
        );
        Self {
            pixels,
            from_photo: stretch * self.from_photo,
        }
    }

    pub fn turned(self, orientation: Orientation) -> Self {
        let from_photo = turning(orientation, self.pixels.dimensions().into()) * self.from_photo;
        let mut image = DynamicImage::from(self.pixels);
        image.apply_orientation(orientation);
        Self {
            pixels: image.into_rgb8(),
            from_photo,
        }
    }

    /// The square that `from_photo` maps the photo to, black where these pixels end.
    pub fn warped(&self, from_photo: Affine2<f32>, side: u32) -> Self {
        let back = shifting(-0.5, -0.5) * self.from_photo * inverse(&from_photo);
        // Several samples a pixel keep a large face's fine texture from aliasing.
        let samples = magnification(&back).floor().clamp(1.0, MOST_SAMPLES) as usize;
        let fixed = |vector: Vector2<f32>| vector.map(|value| i64::from((value * ONE) as i32));
        let origin = (back * Point2::origin())
            .map(|value| (f64::from(value) * f64::from(ONE)).clamp(-1e15, 1e15) as i64);
        let [right, down] = [Vector2::x(), Vector2::y()].map(|step| back * step);
        let offset = |i: usize| (i as f32 + 0.5) / samples as f32;
        let offsets: Vec<_> = (0..samples * samples)
            .map(|i| {
                origin.coords + fixed(right * offset(i % samples) + down * offset(i / samples))
            })
            .collect();
        let (right, down) = (fixed(right), fixed(down));
        let share = (1u64 << 16).div_ceil(offsets.len() as u64);
        let mut pixels = RgbImage::new(side, side);
        for (y, row) in (0..).zip(pixels.as_chunks_mut().0.chunks_mut(side as usize)) {
            for (x, pixel) in (0..).zip(row) {
                let mut sum = 0;
                for offset in &offsets {
                    sum += self.sample(
                        offset.x + right.x * x + down.x * y,
                        offset.y + right.y * x + down.y * y,
                    );
                }
                let level = |lane: u32| (((sum >> lane & 0xffff) * share + 0x8000) >> 16) as u8;
                *pixel = [level(0), level(32), level(16)];
            }
        }
        Self { pixels, from_photo }
    }

    /// The colour between four pixels, in 16-bit lanes that are blended at once: red, blue, green.
    #[inline(always)]
    fn sample(&self, x: i64, y: i64) -> u64 {
        const LANES: u64 = 0x00ff_00ff_00ff;
        let (width, height) = (self.pixels.width() as usize, self.pixels.height() as usize);
        let (left, top) = ((x >> 16) as usize, (y >> 16) as usize);
        let bytes = self.pixels.as_raw();
        // A row's two pixels, in the lowest six bytes.
        let pair = |y: usize| {
            if left < width - 1
                && y < height
                && let Some(word) = bytes[(y * width + left) * 3..].first_chunk()
            {
                u64::from_le_bytes(*word)
            } else {
                self.pixel_or_black(left, y) | self.pixel_or_black(left.wrapping_add(1), y) << 24
            }
        };
        let spread = |pixel: u64| (pixel & 0xff_00ff) | (pixel & 0xff00) << 24;
        let blend = |a: u64, b: u64, at: i64| {
            let share = (at >> 8) as u64 & 255;
            (a * (256 - share) + b * share + 0x0080_0080_0080) >> 8 & LANES
        };
        let across = |pair: u64| blend(spread(pair), spread(pair >> 24), x);
        blend(across(pair(top)), across(pair(top.wrapping_add(1))), y)
    }

    #[inline(always)]
    fn pixel_or_black(&self, x: usize, y: usize) -> u64 {
        let (width, height) = (self.pixels.width() as usize, self.pixels.height() as usize);
        if x >= width || y >= height {
            return 0;
        }
        let [red, green, blue] = self.pixels.as_chunks().0[y * width + x];
        u32::from_le_bytes([red, green, blue, 0]).into()
    }
}

/// The maps here never flatten the plane; were one to, its inverse leads outside every image.
pub fn inverse(map: &Affine2<f32>) -> Affine2<f32> {
    map.try_inverse()
        .unwrap_or_else(|| shifting(f32::MIN, f32::MIN))
}
