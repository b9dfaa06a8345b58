//! What goes into YuNet, and what its maps mean.

use std::borrow::Cow;

use image::RgbImage;
use nalgebra::{Affine2, Point2, Vector2};

const STRIDES: [u32; 3] = [8, 16, 32];
/// Boxes that share more of their union are one face.
const SAME_FACE: f32 = 0.3;
/// Bounds the pairwise comparison of boxes, whatever the image shows.
const MOST_CANDIDATES: usize = 20_000;

/// A face as the detector saw it. The centre of the first pixel is at (0.5, 0.5).
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub centre: Point2<f32>,
    pub size: Vector2<f32>,
    pub landmarks: [Point2<f32>; 5],
    pub confidence: f32,
}

impl Candidate {
    /// The same face in an image that is scaled, shifted or turned. Its box stays level.
    pub fn mapped(self, map: &Affine2<f32>) -> Self {
        let across = map * Vector2::x();
        let sideways = across.y.abs() > across.x.abs();
        Self {
            centre: map * self.centre,
            size: across.norm() * if sideways { self.size.yx() } else { self.size },
            landmarks: self.landmarks.map(|point| map * point),
            ..self
        }
    }

    pub fn corners(&self) -> [Point2<f32>; 2] {
        [self.centre - self.size / 2.0, self.centre + self.size / 2.0]
    }

    pub fn is_same_face(&self, other: &Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.corners(), other.corners());
        let shared = (high.inf(&other_high) - low.sup(&other_low))
            .sup(&Vector2::zeros())
            .product();
        shared > SAME_FACE * (self.size.product() + other.size.product() - shared)
    }

    /// Keeps the most confident sighting of each face, most confident first.
    pub fn distinct(mut all: Vec<Self>) -> Vec<Self> {
        all.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let mut kept = Vec::new();
        for candidate in all.into_iter().take(MOST_CANDIDATES) {
            if !kept.iter().any(|kept| candidate.is_same_face(kept)) {
                kept.push(candidate);
            }
        }
        kept
    }
}

/// The detector takes sides that are multiples of its largest stride.
pub fn padded_size(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.next_multiple_of(STRIDES[2]))
}

/// Extends an image with black.
pub fn padded(image: &RgbImage) -> Cow<'_, RgbImage> {
    let [width, height] = padded_size(image.dimensions().into());
    if image.dimensions() == (width, height) {
        return Cow::Borrowed(image);
    }
    let mut padded = RgbImage::new(width, height);
    let rows = image.chunks(image.width() as usize * 3);
    for (target, row) in padded.chunks_mut(width as usize * 3).zip(rows) {
        target[..row.len()].copy_from_slice(row);
    }
    Cow::Owned(padded)
}

pub fn candidates(maps: &[Vec<f32>], width: u32, least_confidence: f32) -> Vec<Candidate> {
    // Confidence is the geometric mean of two probabilities, so neither is below its square.
    let least_logit = -(least_confidence.powi(-2) - 1.0).ln();
    let probability = |logit: f32| 1.0 / (1.0 + (-logit).exp());
    let mut found = Vec::new();
    for (map, stride) in maps.iter().zip(STRIDES) {
        let columns = (width / stride) as usize;
        for (cell, values) in map.as_chunks::<16>().0.iter().enumerate() {
            let &[
                class,
                object,
                x,
                y,
                log_width,
                log_height,
                ref landmarks @ ..,
            ] = values;
            if class.min(object) < least_logit {
                continue;
            }
            let point = |x: f32, y: f32| {
                Point2::new((cell % columns) as f32 + x, (cell / columns) as f32 + y)
                    * stride as f32
            };
            found.push(Candidate {
                centre: point(x, y),
                size: Vector2::new(log_width.exp(), log_height.exp()) * stride as f32,
                landmarks: std::array::from_fn(|i| {
                    point(landmarks[2 * i], landmarks[2 * i + 1]) + Vector2::repeat(0.5)
                }),
                confidence: (probability(class) * probability(object)).sqrt(),
            });
        }
    }
    found.retain(|candidate| candidate.confidence >= least_confidence);
    Candidate::distinct(found)
}
