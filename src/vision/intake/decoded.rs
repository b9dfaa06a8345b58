//! A decoded image, of which more detail can be had where it is needed.

use std::borrow::Cow;

use nalgebra::{Affine2, Point2};

use super::{guarded, jpeg::Scan};
use crate::vision::{
    Error,
    view::{View, scaling, shifting},
};

pub struct Decoded {
    /// All of the image, lying as it is stored.
    pub overview: View,
    /// What the overview was reduced from, and the map from the upright photo to that.
    full: Option<(Scan, Affine2<f32>)>,
}

/// How many times smaller a JPEG can be decoded and still have this detail.
pub fn reduction(detail: f32) -> usize {
    [8, 4, 2]
        .into_iter()
        .find(|&by| detail * by as f32 <= 1.0)
        .unwrap_or(1)
}

fn reducing(by: usize) -> Affine2<f32> {
    scaling(1.0 / by as f32, 1.0 / by as f32)
}

impl Decoded {
    pub(super) fn whole(overview: View) -> Self {
        Self {
            overview,
            full: None,
        }
    }

    pub(super) fn scanned(
        bytes: &[u8],
        to_stored: Affine2<f32>,
        detail: f32,
    ) -> Result<Self, Error> {
        let (scan, pixels) = Scan::open(bytes, reduction(detail))?;
        let from_photo = reducing(reduction(detail)) * to_stored;
        Ok(Self {
            overview: View { pixels, from_photo },
            full: Some((scan, to_stored)),
        })
    }

    /// At least what lies between these corners, in this much detail or all that there is.
    pub fn part(&self, detail: f32, corners: [Point2<f32>; 4]) -> Result<Cow<'_, View>, Error> {
        let Some((scan, to_stored)) = self
            .full
            .as_ref()
            .filter(|_| detail > self.overview.detail())
        else {
            return Ok(Cow::Borrowed(&self.overview));
        };
        let by = reduction(detail);
        let [first, others @ ..] = corners.map(|corner| (to_stored * corner).coords);
        let bounds = [
            others
                .iter()
                .fold(first, |low, corner| low.inf(corner))
                .add_scalar(-(by as f32)),
            others
                .iter()
                .fold(first, |high, corner| high.sup(corner))
                .add_scalar(by as f32),
        ];
        let bounds = bounds.map(|corner| [corner.x as usize, corner.y as usize]);
        let (pixels, [left, top]) = guarded(|| scan.part(by, bounds))?;
        let from_photo = reducing(by) * shifting(-(left as f32), -(top as f32)) * to_stored;
        Ok(Cow::Owned(View { pixels, from_photo }))
    }
}
