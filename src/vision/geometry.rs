//! Boxes and landmarks. Coordinates are pixels of the upright, full-size image.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A box in pixels of the upright, full-size image, clipped to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub fn whole([width, height]: [u32; 2]) -> Self {
        Self {
            x: 0,
            y: 0,
            width: width as i32,
            height: height as i32,
        }
    }

    pub fn area(self) -> i64 {
        i64::from(self.width) * i64::from(self.height)
    }

    pub fn centre(self) -> [f32; 2] {
        [
            self.x as f32 + self.width as f32 / 2.0,
            self.y as f32 + self.height as f32 / 2.0,
        ]
    }
}

/// A face found in a photo.
#[derive(Debug, Clone, PartialEq)]
pub struct Detection {
    pub rect: Rect,
    /// The eyes, the tip of the nose and the corners of the mouth; the face's own right first.
    pub landmarks: [[f32; 2]; 5],
    pub confidence: f32,
}
