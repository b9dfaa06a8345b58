//! A collection's faces, each with its subject's name.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::Collection;
use crate::error::Result;
use crate::gallery::{EnrolOptions, Enrolled, FaceId, Name, Service};
use crate::pipeline::{FaceChoice, Input};
use crate::store::FaceRow;

pub struct NamedFace {
    pub id: FaceId,
    pub subject: String,
}

impl Collection {
    /// A photo that another subject has is accepted, since these callers cannot insist.
    pub async fn enrol(
        &self,
        subject: Name,
        inputs: Vec<Input>,
        face: FaceChoice,
    ) -> Result<Enrolled> {
        let options = EnrolOptions {
            pipeline: None,
            face,
            force: true,
            replace: false,
        };
        let (gallery, subject) = (self.gallery.clone(), self.spelling(subject).await?);
        self.service.enrol(gallery, subject, inputs, options).await
    }

    /// A page of all faces or of one subject's, and how many there are on all pages.
    pub async fn faces(
        &self,
        subject: Option<Name>,
        offset: u32,
        limit: u32,
    ) -> Result<(Vec<NamedFace>, i64)> {
        let store = &self.service.store;
        let Some(gallery) = store.gallery(&self.gallery).await? else {
            return Ok((Vec::new(), 0));
        };
        let Some(name) = subject else {
            let page = store.faces_at(gallery.id, offset.into(), limit.into());
            return Ok((self.named(&page.await?).await?, gallery.faces));
        };
        let subject = store
            .subject(gallery.id, &self.spelling(name).await?)
            .await?;
        let all = store
            .faces(&Vec::from_iter(subject.map(|it| it.id)))
            .await?;
        let total = all.len() as i64;
        let page = all.into_iter().skip(offset as usize).take(limit as usize);
        Ok((self.named(&Vec::from_iter(page)).await?, total))
    }

    pub async fn face(&self, id: FaceId) -> Result<Option<NamedFace>> {
        let store = &self.service.store;
        let Some(gallery) = store.gallery(&self.gallery).await? else {
            return Ok(None);
        };
        let face = store.face(gallery.id, id.0).await?;
        Ok(self.named(face.as_slice()).await?.pop())
    }

    /// Returns those that there were.
    pub async fn erase_faces(&self, ids: Vec<FaceId>) -> Result<Vec<NamedFace>> {
        let gallery = self.gallery.clone();
        let erase = async move |service: Arc<Service>| {
            let (mut rows, mut erased) = (Vec::new(), Vec::new());
            let Some(mut write) = service.store.write(&gallery).await? else {
                return Ok(erased);
            };
            for id in BTreeSet::from_iter(ids.iter().map(|id| id.0)) {
                if let Some(row) = write.face(id).await? {
                    let subject = write.subject_name(row.subject_id).await?;
                    erased.push(NamedFace {
                        id: FaceId(id),
                        subject,
                    });
                    rows.push(row);
                }
            }
            write.erase_faces(&rows).await?;
            service.publish(&gallery, write).await.map(|_| erased)
        };
        self.service.detach(erase).await
    }

    async fn named(&self, faces: &[FaceRow]) -> Result<Vec<NamedFace>> {
        let ids: Vec<_> = faces.iter().map(|face| face.subject_id).collect();
        let subjects = self.service.store.subjects(&ids).await?;
        let names: HashMap<_, _> = subjects.into_iter().map(|it| (it.id, it.name)).collect();
        let named = |face: &FaceRow| {
            Some(NamedFace {
                id: FaceId(face.id),
                subject: names.get(&face.subject_id)?.clone(),
            })
        };
        Ok(faces.iter().filter_map(named).collect())
    }
}
