//! Turns an input into features, the way a gallery's pipeline prescribes.

use std::{io::Cursor, sync::Arc};

use bytes::Bytes;
use image::{DynamicImage, GrayImage, ImageFormat};

use super::{Error, FaceChoice, Pipeline};
use crate::vision::{Detection, Networks, Rect, gabor, intake, pixels};

#[derive(Debug, Clone)]
pub enum Input {
    Image(Bytes),
    Vector(Vec<f32>),
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub megapixels: u32,
    pub faces_per_photo: usize,
    pub vector_values: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            megapixels: 120,
            faces_per_photo: 256,
            vector_values: 4096,
        }
    }
}

/// A face to identify.
#[derive(Debug, Clone)]
pub struct Sighting {
    /// Only photos have one.
    pub detection: Option<Detection>,
    /// The whole image unless the face was detected; none for a vector.
    pub rect: Option<Rect>,
    pub features: Vec<f32>,
}

/// A face to store.
#[derive(Debug, Clone)]
pub struct Enrolment {
    pub rect: Option<Rect>,
    pub features: Vec<f32>,
    /// A small PNG from which [`Extractor::recompute`] gives the features; none for a vector.
    pub crop: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Extractor {
    pub pipeline: Pipeline,
    pub limits: Limits,
    /// Needed by `photo` alone.
    pub networks: Option<Arc<Networks>>,
}

impl Extractor {
    pub fn peak_memory(&self, input: &Input) -> Result<usize, Error> {
        match self.pipeline {
            Pipeline::Vector => Ok(size_of_val(self.vector(input)?)),
            _ => Ok(intake::Header::read(image(input)?, self.limits.megapixels)?.peak_memory()),
        }
    }

    pub fn probe(&self, input: &Input, choice: FaceChoice) -> Result<Vec<Sighting>, Error> {
        Ok(self
            .enrol(input, choice)?
            .into_iter()
            .map(|face| Sighting {
                detection: None,
                rect: face.rect,
                features: face.features,
            })
            .collect())
    }

    pub fn enrol(&self, input: &Input, _: FaceChoice) -> Result<Vec<Enrolment>, Error> {
        if self.pipeline == Pipeline::Vector {
            return Ok(vec![Enrolment {
                rect: None,
                features: self.vector(input)?.to_vec(),
                crop: None,
            }]);
        }
        let grey =
            DynamicImage::from(intake::decode(image(input)?, self.limits.megapixels)?).into_luma8();
        let face = pixels::resize(&grey, self.pipeline.size().unwrap_or(gabor::CROP));
        if face.iter().all(|&value| value == face.as_raw()[0]) {
            return Err(Error::Blank);
        }
        let mut crop = Cursor::new(Vec::new());
        face.write_to(&mut crop, ImageFormat::Png)
            .expect("writing to memory");
        Ok(vec![Enrolment {
            rect: Some(Rect::whole(grey.dimensions().into())),
            features: self.describe(&face),
            crop: Some(crop.into_inner()),
        }])
    }

    pub fn detect(&self, _: &Input, choice: FaceChoice) -> Result<Vec<Detection>, Error> {
        choice.pick(Vec::new(), Rect::whole([1, 1]), self.limits.faces_per_photo)
    }

    pub fn recompute(&self, crop: &[u8]) -> Result<Vec<f32>, Error> {
        Ok(self
            .probe_aligned(&Input::Image(Bytes::copy_from_slice(crop)))?
            .features)
    }

    pub fn probe_aligned(&self, input: &Input) -> Result<Sighting, Error> {
        Ok(self.probe(input, FaceChoice::Only)?.remove(0))
    }

    fn describe(&self, face: &GrayImage) -> Vec<f32> {
        match self.pipeline.size() {
            Some(size) => pixels::features(face, size),
            None => gabor::features(face),
        }
    }

    fn vector<'a>(&self, input: &'a Input) -> Result<&'a [f32], Error> {
        let Input::Vector(vector) = input else {
            return Err(Error::WrongInput {
                expected: "a vector, not an image",
            });
        };
        let (values, limit) = (vector.len(), self.limits.vector_values);
        if values > limit {
            Err(Error::VectorTooLong { values, limit })
        } else if vector.is_empty() {
            Err(Error::InvalidVector("is empty"))
        } else if !vector.iter().all(|value| value.is_finite()) {
            Err(Error::InvalidVector(
                "has a value that is not a finite 32-bit number",
            ))
        } else if vector.iter().all(|&value| value == 0.0) {
            Err(Error::InvalidVector("is zero"))
        } else {
            Ok(vector)
        }
    }
}

fn image(input: &Input) -> Result<&[u8], Error> {
    match input {
        Input::Image(bytes) => Ok(bytes),
        Input::Vector(_) => Err(Error::WrongInput {
            expected: "an image, not a vector",
        }),
    }
}
