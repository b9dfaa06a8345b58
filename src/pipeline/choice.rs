//! Which of a photo's faces a call is about.

use std::{fmt, str::FromStr};

use serde::Deserialize;

use crate::vision::{Detection, Error, Rect};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum FaceChoice {
    All,
    /// The one face; several are refused.
    Only,
    Largest,
    /// The face nearest the centre of the photo.
    Central,
    /// Counted from 0, largest first.
    Index(usize),
}

const NAMES: [(FaceChoice, &str); 4] = [
    (FaceChoice::All, "all"),
    (FaceChoice::Only, "only"),
    (FaceChoice::Largest, "largest"),
    (FaceChoice::Central, "central"),
];

impl FaceChoice {
    /// Picks from `faces`, which come largest first. A photo without faces gives none.
    pub(super) fn pick(
        self,
        faces: Vec<Detection>,
        photo: Rect,
        limit: usize,
    ) -> Result<Vec<Detection>, Error> {
        let found = faces.len();
        let off_centre = |face: &Detection| {
            let ([x, y], [middle_x, middle_y]) = (face.rect.centre(), photo.centre());
            (x - middle_x).hypot(y - middle_y)
        };
        let mut faces = faces.into_iter();
        match self {
            Self::All | Self::Only if found > limit => Err(Error::TooManyFaces { found, limit }),
            Self::Only if found > 1 => Err(Error::SeveralFaces {
                boxes: faces.map(|face| face.rect).collect(),
            }),
            Self::Index(index) if found > 0 && index >= found => {
                Err(Error::NoSuchFace { index, found })
            }
            Self::All | Self::Only => Ok(faces.collect()),
            Self::Largest => Ok(Vec::from_iter(faces.next())),
            Self::Central => Ok(Vec::from_iter(
                faces.min_by(|a, b| off_centre(a).total_cmp(&off_centre(b))),
            )),
            Self::Index(index) => Ok(Vec::from_iter(faces.nth(index))),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected `all`, `only`, `largest`, `central` or a face's index")]
pub struct InvalidFaceChoice;

impl FromStr for FaceChoice {
    type Err = InvalidFaceChoice;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match NAMES.iter().find(|(_, name)| *name == text) {
            Some(&(choice, _)) => Ok(choice),
            None => text.parse().map(Self::Index).map_err(|_| InvalidFaceChoice),
        }
    }
}

impl TryFrom<String> for FaceChoice {
    type Error = InvalidFaceChoice;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for FaceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => index.fmt(f),
            named => NAMES
                .iter()
                .filter(|(choice, _)| choice == named)
                .try_for_each(|(_, name)| name.fmt(f)),
        }
    }
}
