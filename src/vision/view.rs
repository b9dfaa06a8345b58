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
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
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
        let (origin, right, down) = (
            back * Point2::origin(),
            back * Vector2::x(),
            back * Vector2::y(),
        );
        let offset = |i: usize| (i as f32 + 0.5) / samples as f32;
        let offsets: Vec<_> = (0..samples * samples)
            .map(|i| right * offset(i % samples) + down * offset(i / samples))
            .collect();
        let share = 1.0 / (offsets.len() << 16) as f32;
        let pixels = RgbImage::from_fn(side, side, |x, y| {
            let corner = origin + right * x as f32 + down * y as f32;
            let mut sum = [0; 3];
            for offset in &offsets {
                let sample = self.sample(corner + offset);
                sum = [0, 1, 2].map(|channel| sum[channel] + sample[channel]);
            }
            image::Rgb(sum.map(|sum| (sum as f32 * share + 0.5) as u8))
        });
        Self { pixels, from_photo }
    }

    /// The colour between four pixels, times 2¹⁶.
    #[inline(always)]
    fn sample(&self, point: Point2<f32>) -> [u32; 3] {
        let (width, height) = (self.pixels.width() as usize, self.pixels.height() as usize);
        let [x, y] = [point.x, point.y].map(|value| (value * 256.0) as i64);
        let ([left, top], [across, down]) = (
            [x, y].map(|v| (v >> 8) as usize),
            [x, y].map(|v| v as u32 & 255),
        );
        let all = self.pixels.as_raw().as_chunks::<3>().0;
        let corners = if left < width - 1 && top < height - 1 {
            let square = &all[top * width + left..][..width + 2];
            [square[0], square[1], square[width], square[width + 1]]
        } else {
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
                let (x, y) = (left.wrapping_add(dx), top.wrapping_add(dy));
                if x < width && y < height {
                    all[y * width + x]
                } else {
                    [0; 3]
                }
            })
        };
        let blend = |a: u32, b: u32, share: u32| a * (256 - share) + b * share;
        [0, 1, 2].map(|channel| {
            let [a, b, c, d] = corners.map(|pixel| u32::from(pixel[channel]));
            blend(blend(a, b, across), blend(c, d, across), down)
        })
    }
}

/// The maps here never flatten the plane; were one to, its inverse leads outside every image.
pub fn inverse(map: &Affine2<f32>) -> Affine2<f32> {
    map.try_inverse()
        .unwrap_or_else(|| shifting(f32::MIN, f32::MIN))
}
