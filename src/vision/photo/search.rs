//! Finds a photo's faces, whatever their size and whichever way up they lie.
//!
//! A glance at a scaled-down photo proposes faces. Any that it did not see clearly gets a close
//! look, upright and at the size that suits the detector, which confirms it and places its landmarks.

use image::metadata::Orientation::{Rotate90, Rotate180, Rotate270};
use nalgebra::{Affine2, Rotation2, Vector2};

use super::{Photo, align, long_side};
use crate::vision::{
    Error,
    network::Candidate,
    view::{View, affine, inverse, shifting},
};

/// A photo's long side, and that of the first glance at it. Between these the glance grows evenly.
/// Up to the last, a face of 80 pixels keeps 15, which is enough to be proposed.
const GLANCES: [[f32; 2]; 6] = [
    [0., 0.],
    [384., 384.],
    [640., 384.],
    [1280., 768.],
    [4096., 768.],
    [9300., 1744.],
];
/// The detector misses faces over about this size, so they get a glance of their own.
const LARGEST_FACE: u32 = 300;
/// That glance has the photo at this size, in a margin without which a full frame shows no face.
const CLOSE_UP_SIDE: f32 = 64.0;
const CLOSE_UP_MARGIN: f32 = 16.0;
/// The three other ways up are tried at this share of the first glance's size: together they cost
/// less than it did.
const TURNED_SHARE: f32 = 0.45;

/// The confidence that earns a close look.
const PROPOSED: f32 = 0.5;
/// The same for a face that has `SMALLEST_FACE` pixels, and that a glance shrank to a speck.
const PROPOSED_SPECK: f32 = 0.15;
const SMALLEST_FACE: f32 = 20.0;
const SPECK: f32 = 32.0;
/// The same in a photo that the glance shrank by `MUCH_SHRUNK` or more.
/// On a plain background the detector is this unsure of a third of the specks that are faces.
const PROPOSED_FAINT: f32 = 0.015;
const MUCH_SHRUNK: f32 = 0.35;
/// The confidence that makes a face, and that which makes one of a faint speck.
const ACCEPTED: f32 = 0.75;
const ACCEPTED_FAINT: f32 = 0.85;
/// The confidence that a face seldom gets unless it is the right way up.
const UPRIGHT: f32 = 0.91;

/// A face with this confidence, this many pixels in the glance and less tilt needs no close look.
const CLEAR: f32 = 0.9;
const CLEAR_PIXELS: f32 = 64.0;
const CLEAR_TILT: f32 = 0.15;

/// The side of a close look, and of the face in it.
const LOOK_SIDE: u32 = 128;
const LOOK_FACE: f32 = 80.0;
/// The detector's landmarks show only about this share of a face's tilt.
const TILT_SEEN: f32 = 0.4;
/// A close look turns the face until its landmarks tilt by less than this, or this many times.
const LEVEL: f32 = 0.05;
const MOST_TURNS: usize = 4;
/// Close looks end after this many in a row in vain, and one more for every four faces found.
const PATIENCE: usize = 4;
/// Bounds the time that a crowd takes.
const MOST_CLOSE_LOOKS: usize = 512;

/// How much the first glance scales a photo.
pub fn first_detail(long_side: f32) -> f32 {
    let side = GLANCES
        .array_windows()
        .find(|[_, [photo, _]]| long_side <= *photo)
        .map_or(
            GLANCES[GLANCES.len() - 1][1],
            |[[from, least], [to, most]]| least + (most - least) * (long_side - from) / (to - from),
        );
    side / long_side
}

impl Photo<'_> {
    pub(super) fn search(&self) -> Result<Vec<Candidate>, Error> {
        let long_side = long_side(&self.file);
        let detail = first_detail(long_side);
        let view = self
            .decoded
            .overview
            .at_detail(detail)
            .turned(self.file.orientation());
        let (mut faces, mut proposed): (Vec<_>, Vec<_>) = self
            .glance(&view)?
            .into_iter()
            .partition(|face| is_clear(face, detail));
        if faces.is_empty() || view.pixels.width().min(view.pixels.height()) > LARGEST_FACE {
            let small = view.at_detail(CLOSE_UP_SIDE / long_side);
            let framed = shifting(CLOSE_UP_MARGIN, CLOSE_UP_MARGIN) * small.from_photo;
            let side = (CLOSE_UP_SIDE + 2.0 * CLOSE_UP_MARGIN) as u32;
            let large = self.glance(&small.warped(framed, side))?.into_iter();
            proposed.extend(large.filter(|face| face.confidence >= PROPOSED_SPECK));
        }
        proposed.retain(|face| !is_among(face, &faces));
        faces.extend(self.confirm(proposed)?);
        if faces.iter().all(|face| face.confidence < UPRIGHT) {
            let mut turned = self.search_turned(&view.at_detail(detail * TURNED_SHARE))?;
            turned.retain(|face| tilt(face).abs() > 2.0 * CLEAR_TILT || !is_among(face, &faces));
            faces.extend(turned);
        }
        Ok(Candidate::distinct(faces))
    }

    fn search_turned(&self, view: &View) -> Result<Vec<Candidate>, Error> {
        let mut proposed = Vec::new();
        for turn in [Rotate90, Rotate180, Rotate270] {
            proposed.extend(self.glance(&view.clone().turned(turn))?);
        }
        proposed.retain(|face| face.confidence >= PROPOSED);
        self.confirm(proposed)
    }

    /// What is worth a close look, in the photo's own pixels.
    fn glance(&self, view: &View) -> Result<Vec<Candidate>, Error> {
        let back = inverse(&view.from_photo);
        let detail = view.detail();
        let least = if detail <= MUCH_SHRUNK {
            PROPOSED_FAINT
        } else {
            PROPOSED_SPECK
        };
        let mut found = self.networks.detect(&view.pixels, least)?;
        // The less a glance shrinks the photo, the less a close look can add.
        let shrunk = SMALLEST_FACE * detail..SPECK * (1.0 - detail * detail);
        found.retain(|face| face.confidence >= PROPOSED || shrunk.contains(&face.size.max()));
        Ok(found.into_iter().map(|face| face.mapped(&back)).collect())
    }

    fn confirm(&self, proposed: Vec<Candidate>) -> Result<Vec<Candidate>, Error> {
        let (mut faces, mut in_vain) = (Vec::new(), 0);
        for (index, proposal) in Candidate::distinct(proposed).into_iter().enumerate() {
            let looks = index < MOST_CLOSE_LOOKS && in_vain < PATIENCE + faces.len() / 4;
            let seen = if looks {
                self.look_closely(&proposal)?
            } else {
                Some(proposal)
            };
            let least = match proposal.confidence < PROPOSED_SPECK {
                true => ACCEPTED_FAINT,
                false => ACCEPTED,
            };
            let face = seen.filter(|face| face.confidence >= least);
            in_vain = if face.is_some() { 0 } else { in_vain + 1 };
            faces.extend(face);
        }
        Ok(faces)
    }

    /// Turns the face until the detector sees it level, and keeps the most level sighting.
    fn look_closely(&self, proposal: &Candidate) -> Result<Option<Candidate>, Error> {
        // A doubtful speck's landmarks say nothing of its tilt.
        let trusted = proposal.confidence >= PROPOSED;
        let (mut face, mut turn) = (*proposal, if trusted { tilt(proposal) } else { 0.0 });
        let (mut best, mut least_tilt) = (None, f32::INFINITY);
        for _ in 0..MOST_TURNS {
            let seen = self.glance(&self.cut(close_look(&face, turn), LOOK_SIDE)?)?;
            let Some(seen) = seen.into_iter().find(|seen| seen.is_same_face(&face)) else {
                break;
            };
            let remaining = Rotation2::new(tilt(&seen) - turn).angle();
            if seen.confidence >= ACCEPTED && remaining.abs() < least_tilt {
                (best, least_tilt) = (Some(seen), remaining.abs());
            }
            if remaining.abs() < LEVEL {
                break;
            }
            (face, turn) = (seen, turn + remaining / TILT_SEEN);
        }
        Ok(best)
    }
}

fn is_among(face: &Candidate, faces: &[Candidate]) -> bool {
    faces.iter().any(|known| known.is_same_face(face))
}

fn is_clear(face: &Candidate, detail: f32) -> bool {
    face.confidence >= CLEAR
        && face.size.max() * detail >= CLEAR_PIXELS
        && tilt(face).abs() < CLEAR_TILT
}

/// The turn that would make the face level, in radians.
fn tilt(face: &Candidate) -> f32 {
    let right = align::to_template(&face.landmarks) * Vector2::x();
    right.y.atan2(right.x)
}

/// Maps the photo to a square with the face in its middle.
fn close_look(face: &Candidate, turn: f32) -> Affine2<f32> {
    let (scale, middle) = (LOOK_FACE / face.size.max(), LOOK_SIDE as f32 / 2.0);
    shifting(middle, middle)
        * affine(Rotation2::new(turn).matrix() * scale, Vector2::zeros())
        * shifting(-face.centre.x, -face.centre.y)
}
