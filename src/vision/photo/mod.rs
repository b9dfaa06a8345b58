//! From any photo to its faces, aligned for the embedder.

mod align;
mod quality;
mod search;

use std::cmp::Reverse;

use image::RgbImage;
use nalgebra::{Affine2, Point2};

pub use self::quality::check_quality;
use super::{
    Detection, Error, ImageFile, Networks, Rect,
    intake::Decoded,
    network::{Candidate, FACE_SIDE},
    timed,
    view::{View, inverse, magnification},
};

/// An image that is taken whole is first brought down to this long side.
const REDUCED_SIDE: f32 = 1000.0;
/// A face is made from pixels that have at least this share of its detail.
const ENOUGH_DETAIL: f32 = 0.7;
/// The same for the first glance. It lets 12 megapixels be decoded at an eighth, the cheapest size.
const GLANCE_DETAIL: f32 = 0.65;
/// For the embedder's maps, the parts decoded for a face, and its crop.
const FACE_MEMORY: usize = 8 << 20;

pub struct Photo<'a> {
    file: ImageFile<'a>,
    decoded: Decoded,
    networks: &'a Networks,
}

impl<'a> Photo<'a> {
    pub fn decode(file: ImageFile<'a>, networks: &'a Networks) -> Result<Self, Error> {
        let decoded = file.decode(search::first_detail(long_side(&file)) * GLANCE_DETAIL)?;
        Ok(Self {
            file,
            decoded,
            networks,
        })
    }

    /// The most that finding and describing the faces of this file holds at once, in bytes.
    pub fn peak_memory(file: &ImageFile, networks: &Networks) -> usize {
        let detail = search::first_detail(long_side(file));
        let [width, height] = file.size().map(|side| (side as f32 * detail).ceil() as u32);
        file.peak_memory(detail * GLANCE_DETAIL)
            + scaling_memory(file, detail)
            + networks.detection_memory([width, height])
            + FACE_MEMORY
    }

    /// Every face, largest first.
    pub fn faces(&self) -> Result<Vec<Detection>, Error> {
        let found = timed("detect", || self.search())?;
        let size = self.file.size();
        let mut faces: Vec<_> = found.iter().map(|face| detection(face, size)).collect();
        faces.retain(|face| face.rect.area() > 0);
        faces.sort_by_key(|face| Reverse(face.rect.area()));
        Ok(faces)
    }

    pub fn align(&self, face: &Detection) -> Result<RgbImage, Error> {
        let landmarks = face.landmarks.map(|[x, y]| Point2::new(x + 0.5, y + 0.5));
        Ok(timed("align", || {
            self.cut(align::to_template(&landmarks), FACE_SIDE)
        })?
        .pixels)
    }

    /// The square that `map` takes the photo to.
    fn cut(&self, map: Affine2<f32>, side: u32) -> Result<View, Error> {
        let back = inverse(&map);
        let corners = [[0, 0], [side, 0], [0, side], [side, side]]
            .map(|[x, y]| back * Point2::new(x as f32, y as f32));
        let part = self
            .decoded
            .part(magnification(&map) * ENOUGH_DETAIL, corners)?;
        Ok(part.warped(map, side))
    }
}

fn detection(found: &Candidate, [width, height]: [u32; 2]) -> Detection {
    let [[x, y], [right, bottom]] = found.corners().map(|corner| {
        [(corner.x, width), (corner.y, height)]
            .map(|(at, end)| at.clamp(0.0, end as f32).round() as i32)
    });
    Detection {
        rect: Rect {
            x,
            y,
            width: right - x,
            height: bottom - y,
        },
        landmarks: found.landmarks.map(|point| [point.x - 0.5, point.y - 0.5]),
        confidence: found.confidence,
    }
}

/// The whole image, upright, and scaled down if it is far larger than any crop.
pub fn reduced(file: &ImageFile) -> Result<View, Error> {
    let detail = reduced_detail(file);
    Ok(file
        .decode(detail)?
        .overview
        .at_detail(detail)
        .turned(file.orientation()))
}

/// The most that [`reduced`] and describing its result hold at once, in bytes.
pub fn reduced_memory(file: &ImageFile) -> usize {
    let detail = reduced_detail(file);
    file.peak_memory(detail) + scaling_memory(file, detail) + FACE_MEMORY
}

/// The whole image as an aligned face.
pub fn as_face(file: &ImageFile) -> Result<RgbImage, Error> {
    Ok(reduced(file)?.stretched([FACE_SIDE; 2]).pixels)
}

fn reduced_detail(file: &ImageFile) -> f32 {
    (REDUCED_SIDE / long_side(file)).min(1.0)
}

/// Scaling goes one side at a time, and its result is then turned.
fn scaling_memory(file: &ImageFile, detail: f32) -> usize {
    let [width, height] = file.size().map(|side| side as f32);
    (3.0 * width * height * (detail + 2.0 * detail * detail)) as usize
}

fn long_side(file: &ImageFile) -> f32 {
    let [width, height] = file.size();
    width.max(height) as f32
}
