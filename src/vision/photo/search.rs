//! Finds a photo's faces, whatever their size and whichever way up they lie.

use super::{Photo, long_side};
use crate::vision::{Error, network::Candidate, view::inverse};

const SIDE: f32 = 640.0;
const LARGEST_SIDE: f32 = 1600.0;
/// Brings a face of 80 pixels to 16, which the detector still finds.
const LEAST_DETAIL: f32 = 0.2;
const ACCEPTED: f32 = 0.7;

pub fn first_detail(long_side: f32) -> f32 {
    (SIDE / long_side)
        .clamp(LEAST_DETAIL, 1.0)
        .min(LARGEST_SIDE / long_side)
}

impl Photo<'_> {
    pub(super) fn search(&mut self) -> Result<Vec<Candidate>, Error> {
        let view = self
            .overview
            .at_detail(first_detail(long_side(&self.file)))
            .turned(self.file.orientation());
        let back = inverse(&view.from_photo);
        let found = self.networks.detect(&view.pixels, ACCEPTED)?;
        Ok(found.into_iter().map(|face| face.mapped(&back)).collect())
    }
}
