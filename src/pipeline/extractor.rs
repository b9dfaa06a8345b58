//! Turns an input into features, the way a gallery's pipeline prescribes.

use std::{io::Cursor, sync::Arc};

use bytes::Bytes;
use image::{DynamicImage, ImageFormat};

use super::{Error, FaceChoice, Pipeline};
use crate::vision::{
    Detection, ImageFile, Networks, Rect, gabor,
    photo::{self, Photo},
    pixels, timed,
};

const CROP_MEGAPIXELS: u32 = 1;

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
    /// The most memory that any call takes for this input, in bytes, from its header alone.
    pub fn peak_memory(&self, input: &Input) -> Result<usize, Error> {
        Ok(match self.pipeline {
            Pipeline::Vector => size_of_val(self.vector(input)?),
            Pipeline::Photo => {
                let file = self.open(input)?;
                Photo::peak_memory(&file, self.networks()?).max(photo::reduced_memory(&file))
            }
            _ => photo::reduced_memory(&self.open(input)?),
        })
    }

    /// The chosen faces; none if the photo shows none.
    pub fn probe(&self, input: &Input, choice: FaceChoice) -> Result<Vec<Sighting>, Error> {
        if self.pipeline != Pipeline::Photo {
            return Ok(vec![self.probe_aligned(input)?]);
        }
        let (photo, faces) = self.find(input, choice)?;
        let sighting = |detection: Detection| {
            Ok(Sighting {
                features: self.networks()?.embed(&photo.align(&detection)?)?,
                rect: Some(detection.rect),
                detection: Some(detection),
            })
        };
        faces.into_iter().map(sighting).collect()
    }

    /// The chosen faces, at least one, if all of them are good enough to be recognised by.
    pub fn enrol(&self, input: &Input, choice: FaceChoice) -> Result<Vec<Enrolment>, Error> {
        match self.pipeline {
            Pipeline::Vector => Ok(vec![Enrolment {
                rect: None,
                features: self.vector(input)?.to_vec(),
                crop: None,
            }]),
            Pipeline::Photo => {
                let (photo, faces) = self.find(input, choice)?;
                if faces.is_empty() {
                    return Err(Error::NoFace);
                }
                let enrolment = |face: &Detection| {
                    let crop = photo.align(face)?;
                    photo::check_quality(face, &crop)?;
                    self.enrolment(face.rect, crop.into())
                };
                faces.iter().map(enrolment).collect()
            }
            _ => {
                let (rect, crop) = self.whole(&self.open(input)?)?;
                Ok(vec![self.enrolment(rect, crop)?])
            }
        }
    }

    pub fn detect(&self, input: &Input, choice: FaceChoice) -> Result<Vec<Detection>, Error> {
        Ok(self.find(input, choice)?.1)
    }

    /// An enrolled face's features, from its stored crop.
    pub fn recompute(&self, crop: &[u8]) -> Result<Vec<f32>, Error> {
        // A crop that comes with an import may claim any size.
        let (_, crop) = self.whole(&ImageFile::open(crop, CROP_MEGAPIXELS)?)?;
        self.describe_enrolled(crop)
    }

    /// Takes the whole image as the face.
    pub fn probe_aligned(&self, input: &Input) -> Result<Sighting, Error> {
        let (rect, features) = if self.pipeline == Pipeline::Vector {
            (None, self.vector(input)?.to_vec())
        } else {
            let (rect, crop) = self.whole(&self.open(input)?)?;
            (Some(rect), self.describe(crop)?)
        };
        Ok(Sighting {
            detection: None,
            rect,
            features,
        })
    }

    fn find<'a>(
        &'a self,
        input: &'a Input,
        choice: FaceChoice,
    ) -> Result<(Photo<'a>, Vec<Detection>), Error> {
        let file = self.open(input)?;
        let frame = Rect::whole(file.size());
        let photo = Photo::decode(file, self.networks()?)?;
        let faces = choice.pick(photo.faces()?, frame, self.limits.faces_per_photo)?;
        Ok((photo, faces))
    }

    fn enrolment(&self, rect: Rect, crop: DynamicImage) -> Result<Enrolment, Error> {
        let mut png = Cursor::new(Vec::new());
        crop.write_to(&mut png, ImageFormat::Png)
            .expect("writing to memory");
        Ok(Enrolment {
            rect: Some(rect),
            features: self.describe_enrolled(crop)?,
            crop: Some(png.into_inner()),
        })
    }

    /// The image at the size that the pipeline describes it at.
    fn whole(&self, file: &ImageFile) -> Result<(Rect, DynamicImage), Error> {
        let crop: DynamicImage = if self.pipeline == Pipeline::Photo {
            photo::as_face(file)?.into()
        } else {
            let grey = DynamicImage::from(photo::reduced(file)?.pixels).into_luma8();
            pixels::resize(&grey, self.pipeline.size().unwrap_or(gabor::CROP)).into()
        };
        let mut pixels = crop
            .as_bytes()
            .chunks(crop.color().bytes_per_pixel().into());
        let first = pixels.next();
        if pixels.all(|pixel| Some(pixel) == first) {
            return Err(Error::Blank);
        }
        Ok((Rect::whole(file.size()), crop))
    }

    fn describe(&self, crop: DynamicImage) -> Result<Vec<f32>, Error> {
        match self.pipeline {
            Pipeline::Photo => self.networks()?.embed(&crop.into_rgb8()),
            Pipeline::Pixels { size } => Ok(pixels::features(&crop.into_luma8(), size)),
            _ => Ok(timed("embed", || gabor::features(&crop.into_luma8()))),
        }
    }

    /// The mirror image is a second look at a photo's face, which costs identification nothing.
    fn describe_enrolled(&self, crop: DynamicImage) -> Result<Vec<f32>, Error> {
        if self.pipeline != Pipeline::Photo {
            return self.describe(crop);
        }
        let (mirrored, plain) = (self.describe(crop.fliph())?, self.describe(crop)?);
        Ok(plain
            .into_iter()
            .zip(mirrored)
            .map(|(a, b)| a.midpoint(b))
            .collect())
    }

    fn networks(&self) -> Result<&Networks, Error> {
        self.networks
            .as_deref()
            .ok_or_else(|| Error::Inference("they are not loaded".into()))
    }

    fn open<'a>(&self, input: &'a Input) -> Result<ImageFile<'a>, Error> {
        match input {
            Input::Image(bytes) => ImageFile::open(bytes, self.limits.megapixels),
            Input::Vector(_) => Err(Error::WrongInput {
                expected: "an image, not a vector",
            }),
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
