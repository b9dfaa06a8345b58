//! Enrolment: all of a call's faces or none, and safe to repeat.

use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::faces::{features_to_bytes, rect_from_stored, rect_to_stored};
use super::settings::Settings;
use super::{FaceInfo, Name, Service, check_same_length};
use crate::error::{Code, Error, Result};
use crate::pipeline::{Enrolment, Extractor, FaceChoice, Input, Kind};
use crate::store::{self, FaceContent, FaceRow, NewFace, NewSubject, Write};
use crate::vision::Rect;

#[derive(Clone, Copy)]
pub struct EnrolOptions {
    pub pipeline: Option<Kind>,
    pub face: FaceChoice,
    /// Accept a face that another subject has.
    pub force: bool,
    /// Erase the subject's other faces.
    pub replace: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Enrolled {
    #[schema(value_type = String)]
    pub subject: Name,
    /// In the order they were sent, whether new or enrolled before.
    pub faces: Vec<FaceInfo>,
    pub revision: i64,
    /// Whether any face was new.
    #[serde(skip)]
    pub added: bool,
}

impl Service {
    pub async fn enrol(
        self: &Arc<Self>,
        gallery: Name,
        subject: Name,
        inputs: Vec<Input>,
        options: EnrolOptions,
    ) -> Result<Enrolled> {
        let settings = match self.store.gallery(&gallery).await? {
            Some(row) => Settings::of(&row)?,
            None if options.pipeline.is_none() && matches!(inputs[..], [Input::Vector(_), ..]) => {
                return Err(Code::WrongInput.because(
                    "a new gallery takes photos unless told otherwise; add ?pipeline=vector",
                ));
            }
            None => Settings::new(options.pipeline.unwrap_or_default(), None),
        };
        settings.expect(options.pipeline, None)?;

        let extractor = self.extractor_for(settings.pipeline(), &inputs).await?;
        let service = self.clone();
        let describe = move |input| service.describe(&extractor, &input, options.face);
        let faces = self.for_each_input(inputs, describe).await?;
        let faces = faces.into_iter().flatten().collect();

        self.detach(async move |service| {
            let mut write = service
                .store
                .write_or_create(&gallery, &settings.to_stored())
                .await?;
            // The gallery may have been erased and made anew since it was read.
            Settings::of(write.gallery())?.expect_pipeline(settings.pipeline())?;
            let before = write.gallery().clone();
            let (faces, added) = service.add(&mut write, &subject, faces, options).await?;
            service.admit(Some(&before), write.gallery())?;
            let revision = service.publish(&gallery, write).await?.revision;
            Ok(Enrolled {
                subject,
                faces,
                revision,
                added,
            })
        })
        .await
    }

    /// The faces of one input, ready to store.
    pub(super) fn describe(
        &self,
        extractor: &Extractor,
        input: &Input,
        choice: FaceChoice,
    ) -> Result<Vec<FaceContent>> {
        let faces = self.decoding(extractor, input, || extractor.enrol(input, choice))?;
        let sha256 = match input {
            Input::Image(bytes) => Sha256::digest(bytes),
            Input::Vector(values) => Sha256::digest(features_to_bytes(values)),
        };
        let now = store::now();
        let content = |face: Enrolment| FaceContent {
            sha256: sha256.to_vec(),
            rect: rect_to_stored(face.rect),
            created_at: now,
            sent_at: now,
            version: extractor.pipeline.version(),
            features: features_to_bytes(&face.features),
            crop: face.crop,
        };
        Ok(faces.into_iter().map(content).collect())
    }

    /// Returns each face as it is now stored, and whether any was new.
    async fn add(
        &self,
        write: &mut Write<'_>,
        name: &Name,
        faces: Vec<FaceContent>,
        options: EnrolOptions,
    ) -> Result<(Vec<FaceInfo>, bool)> {
        fix_length(write, &faces)?;
        let subject_id = match write.subject(name).await? {
            Some(subject) => subject.id,
            None => write.add_subjects(&[NewSubject::named(name)]).await?[0],
        };

        let (mut enrolled, mut added) = (Vec::<FaceInfo>::new(), false);
        for content in faces {
            let mut copies = write.faces_from(&content.sha256).await?;
            copies.retain(|copy| {
                same_place(
                    rect_from_stored(&copy.rect),
                    rect_from_stored(&content.rect),
                )
            });
            let row = match copies.iter().position(|copy| copy.subject_id == subject_id) {
                Some(own) => {
                    write
                        .mark_sent(copies.swap_remove(own), content.sent_at)
                        .await?
                }
                None if copies.is_empty() || options.force => {
                    added = true;
                    write
                        .add_face(NewFace {
                            subject_id,
                            content,
                        })
                        .await?
                }
                None => return Err(duplicate(write, &copies[0]).await),
            };
            enrolled.push(FaceInfo::from(&row));
        }

        let mut others = write.faces(subject_id).await?;
        let mut total = others.len();
        if options.replace {
            others.retain(|face| enrolled.iter().all(|kept| kept.id.0 != face.id));
            write.erase_faces(&others).await?;
            total -= others.len();
        }
        if added {
            self.admit_faces_of_subject(total as i64)?;
        }
        Ok((enrolled, added))
    }
}

/// The first vector sets the length of a vector gallery's features. Only vectors have no crop.
pub(super) fn fix_length(write: &mut Write<'_>, faces: &[FaceContent]) -> Result<()> {
    for face in faces.iter().filter(|face| face.crop.is_none()) {
        let length = face.features.len() / size_of::<f32>();
        check_same_length(write.gallery().dimensions.map(|it| it as usize), length)?;
        write.set_dimensions(length as i64);
    }
    Ok(())
}

/// Whether two boxes in one upload show the same face. Runtimes may differ by a pixel, while
/// the faces of a group photo belong to different subjects.
fn same_place(a: Option<Rect>, b: Option<Rect>) -> bool {
    let (Some(a), Some(b)) = (a, b) else {
        return true;
    };
    let ([ax, ay], [bx, by]) = (a.centre(), b.centre());
    (ax - bx).hypot(ay - by) <= a.width.min(b.width) as f32 / 4.0
}

async fn duplicate(write: &mut Write<'_>, copy: &FaceRow) -> Error {
    match write.subject_name(copy.subject_id).await {
        Ok(owner) => Code::DuplicateFace.because(format!(
            "this face is already enrolled as `{owner}`; erase it there, or add ?force=true to have it under both"
        )),
        Err(error) => error.into(),
    }
}
