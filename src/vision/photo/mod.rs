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
    network::{Candidate, FACE_SIDE},
    timed,
    view::{View, inverse, magnification},
};

/// A JPEG is first decoded at no less than this long side, which is enough for most of its faces.
const OVERVIEW_SIDE: f32 = 1000.0;
/// A face is not worth decoding again while the pixels at hand give this share of its detail.
const ENOUGH_DETAIL: f32 = 0.75;

pub struct Face {
    pub detection: Detection,
    alignment: Affine2<f32>,
}

pub struct Photo<'a> {
    file: ImageFile<'a>,
    networks: &'a Networks,
    /// All of the photo, perhaps reduced.
    overview: View,
    /// The part that small faces needed in more detail, and its corners in the photo.
    inset: Option<(View, [Point2<f32>; 2])>,
}

impl<'a> Photo<'a> {
    pub fn decode(file: ImageFile<'a>, networks: &'a Networks) -> Result<Self, Error> {
        let overview = overview(&file)?;
        Ok(Self {
            file,
            networks,
            overview,
            inset: None,
        })
    }

    /// Every face, largest first.
    pub fn faces(&mut self) -> Result<Vec<Face>, Error> {
        let found = timed("detect", || self.search())?;
        let size = self.file.size();
        let mut faces: Vec<_> = found.iter().map(|face| Face::new(face, size)).collect();
        faces.retain(|face| face.detection.rect.area() > 0);
        faces.sort_by_key(|face| Reverse(face.detection.rect.area()));
        Ok(faces)
    }

    pub fn align(&mut self, faces: &[Face]) -> Result<Vec<RgbImage>, Error> {
        let squares: Vec<_> = faces.iter().map(|face| face.alignment).collect();
        self.fetch(&squares, FACE_SIDE)?;
        let cut = |square: Affine2<f32>| timed("align", || self.cut(square, FACE_SIDE).pixels);
        Ok(squares.into_iter().map(cut).collect())
    }

    /// Decodes, in one go, whatever these squares need in more detail than is at hand.
    fn fetch(&mut self, squares: &[Affine2<f32>], side: u32) -> Result<(), Error> {
        let suffices = |view: &View, square: &Affine2<f32>| view.detail() >= detail_needed(square);
        if squares
            .iter()
            .all(|square| suffices(self.source(square, side), square))
        {
            return Ok(());
        }
        let small = || {
            squares
                .iter()
                .filter(|square| !suffices(&self.overview, square))
        };
        let detail = small().map(detail_needed).fold(0.0, f32::max);
        let part = bounds(small().flat_map(|square| corners(square, side)));
        self.inset = None;
        self.inset = Some((self.file.decode(detail, Some(part))?, part));
        Ok(())
    }

    fn cut(&self, square: Affine2<f32>, side: u32) -> View {
        self.source(&square, side).warped(square, side)
    }

    fn source(&self, square: &Affine2<f32>, side: u32) -> &View {
        let [low, high] = bounds(corners(square, side));
        match &self.inset {
            Some((inset, part)) if part[0] <= low && high <= part[1] => inset,
            _ => &self.overview,
        }
    }
}

impl Face {
    fn new(found: &Candidate, [width, height]: [u32; 2]) -> Self {
        let [[x, y], [right, bottom]] = found.corners().map(|corner| {
            [(corner.x, width), (corner.y, height)]
                .map(|(at, end)| at.clamp(0.0, end as f32).round() as i32)
        });
        Self {
            detection: Detection {
                rect: Rect {
                    x,
                    y,
                    width: right - x,
                    height: bottom - y,
                },
                landmarks: found.landmarks.map(|point| [point.x - 0.5, point.y - 0.5]),
                confidence: found.confidence,
            },
            alignment: align::to_template(&found.landmarks),
        }
    }
}

/// The most that finding and describing the faces of this file holds at once, in bytes.
pub fn peak_memory(file: &ImageFile) -> usize {
    file.peak_memory() + (16 << 20)
}

/// The whole image as an aligned face.
pub fn as_face(file: &ImageFile) -> Result<RgbImage, Error> {
    Ok(overview(file)?
        .stretched([FACE_SIDE; 2])
        .turned(file.orientation())
        .pixels)
}

/// The whole image, upright, and scaled down if it is far larger than any crop.
pub fn reduced(file: &ImageFile) -> Result<RgbImage, Error> {
    let detail = (OVERVIEW_SIDE / long_side(file)).min(1.0);
    Ok(overview(file)?
        .at_detail(detail)
        .turned(file.orientation())
        .pixels)
}

fn overview(file: &ImageFile) -> Result<View, Error> {
    file.decode(
        search::first_detail(long_side(file)).max(OVERVIEW_SIDE / long_side(file)),
        None,
    )
}

fn long_side(file: &ImageFile) -> f32 {
    let [width, height] = file.size();
    width.max(height) as f32
}

fn detail_needed(square: &Affine2<f32>) -> f32 {
    (magnification(square) * ENOUGH_DETAIL).min(1.0)
}

fn corners(square: &Affine2<f32>, side: u32) -> [Point2<f32>; 4] {
    let back = inverse(square);
    [[0, 0], [side, 0], [0, side], [side, side]]
        .map(|[x, y]| back * Point2::new(x as f32, y as f32))
}

fn bounds(points: impl IntoIterator<Item = Point2<f32>>) -> [Point2<f32>; 2] {
    let empty = [f32::MAX, f32::MIN].map(|far| Point2::new(far, far));
    points.into_iter().fold(empty, |[low, high], point| {
        [low.inf(&point), high.sup(&point)]
    })
}
