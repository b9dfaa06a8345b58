//! Five-point alignment: the turn, scale and shift that put a face where SFace expects it.

use nalgebra::{Affine2, Matrix2, Point2, Vector2};

use crate::vision::view::affine;

/// The landmarks of the 112×112 faces that SFace was trained on, counted from the first pixel's centre.
const TEMPLATE: [[f32; 2]; 5] = [
    [38.2946, 51.6963],
    [73.5318, 51.5014],
    [56.0252, 71.7366],
    [41.5493, 92.3655],
    [70.7299, 92.2041],
];

/// The similarity that brings the landmarks nearest to the template, by least squares.
pub fn to_template(landmarks: &[Point2<f32>; 5]) -> Affine2<f32> {
    let (from, from_mean) = centred(landmarks.map(|point| point.coords));
    let (to, to_mean) = centred(TEMPLATE.map(|point| Vector2::from(point).add_scalar(0.5)));
    let sum = |term: fn(&Vector2<f32>, &Vector2<f32>) -> f32| {
        from.iter().zip(&to).map(|(a, b)| term(a, b)).sum::<f32>()
    };
    let spread = sum(|a, _| a.norm_squared()).max(f32::EPSILON);
    let (cos, sin) = (
        sum(|a, b| a.dot(b)) / spread,
        sum(|a, b| a.perp(b)) / spread,
    );
    let linear = Matrix2::new(cos, -sin, sin, cos);
    affine(linear, to_mean - linear * from_mean)
}

fn centred(points: [Vector2<f32>; 5]) -> ([Vector2<f32>; 5], Vector2<f32>) {
    let mean = points.iter().sum::<Vector2<f32>>() / 5.0;
    (points.map(|point| point - mean), mean)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn any_turn_scale_and_shift_is_undone() {
        let mut random = StdRng::seed_from_u64(1);
        let template = TEMPLATE.map(|[x, y]| Point2::new(x + 0.5, y + 0.5));
        for _ in 0..100 {
            let (sin, cos) = random.random_range(-3.2f32..3.2).sin_cos();
            let linear = Matrix2::new(cos, -sin, sin, cos) * random.random_range(0.2..30.0);
            let pose = affine(
                linear,
                Vector2::from_fn(|_, _| random.random_range(0.0..4000.0)),
            );
            let landmarks = template.map(|point| pose * point);
            let alignment = to_template(&landmarks);
            for (landmark, expected) in landmarks.iter().zip(template) {
                assert!((alignment * landmark - expected).norm() < 0.02);
            }
        }
    }
}
