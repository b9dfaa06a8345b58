//! A collection's subjects.

use std::sync::Arc;

use serde::Serialize;

use super::Collection;
use crate::error::{Code, Result};
use crate::gallery::settings::Settings;
use crate::gallery::writes::no_such_subject;
use crate::gallery::{Name, Reservation, Service};
use crate::pipeline::Kind;
use crate::store::NewSubject;

const SUBJECTS_PER_READ: i64 = 1000;

/// What a listed name takes beyond its text.
const NAME_OVERHEAD: usize = 64;

/// Neither product has pages for this list, so it counts as request memory until it is written.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Names {
    list: Vec<String>,
    #[serde(skip)]
    _memory: Reservation,
}

impl Collection {
    /// The name as the gallery spells it. Among several spellings, only an exact one is meant.
    pub async fn spelling(&self, name: Name) -> Result<Name> {
        let Some(gallery) = self.service.store.gallery(&self.gallery).await? else {
            return Ok(name);
        };
        let alike = self.service.store.subjects_in_any_case(gallery.id, &name);
        match &alike.await?[..] {
            [only] => only.name.parse(),
            _ => Ok(name),
        }
    }

    /// Every name, in order.
    pub async fn names(&self) -> Result<Names> {
        let store = &self.service.store;
        let (mut list, mut memory) = (Vec::<String>::new(), self.service.body_reservation());
        if let Some(gallery) = store.gallery(&self.gallery).await? {
            loop {
                let after = list.last().map_or("", String::as_str);
                let page =
                    (store.search_subjects(gallery.id, "", after, SUBJECTS_PER_READ)).await?;
                if page.is_empty() {
                    break;
                }
                let sizes = page.iter().map(|it| 2 * it.name.len() + NAME_OVERHEAD);
                memory.receive(sizes.sum())?;
                list.extend(page.into_iter().map(|subject| subject.name));
            }
        }
        Ok(Names {
            list,
            _memory: memory,
        })
    }

    /// A subject with no faces yet.
    pub async fn add_subject(&self, name: Name) -> Result<()> {
        let (gallery, name) = (self.gallery.clone(), self.spelling(name).await?);
        let add = async move |service: Arc<Service>| {
            let new = Settings::new(Kind::default(), None).to_stored();
            let mut write = service.store.write_or_create(&gallery, &new).await?;
            if write.subject(&name).await?.is_some() {
                return Err(Code::SubjectExists.because("a subject has that name already"));
            }
            let before = write.gallery().clone();
            write.add_subjects(&[NewSubject::named(&name)]).await?;
            service.admit(Some(&before), write.gallery())?;
            service.publish(&gallery, write).await.map(drop)
        };
        self.service.detach(add).await
    }

    /// Merges the two if the new name is taken. Returns whether anything changed.
    pub async fn rename(&self, name: Name, new_name: Name) -> Result<bool> {
        let (gallery, name) = (self.gallery.clone(), self.spelling(name).await?);
        let taken = self.spelling(new_name.clone()).await?;
        let rename = async move |service: Arc<Service>| {
            let mut write = service.begin(&gallery).await?;
            let subject = write.subject(&name).await?.ok_or_else(no_such_subject)?;
            match write.subject(&taken).await? {
                _ if name == new_name => return Ok(false),
                Some(other) if other.id != subject.id => {
                    write.merge_subjects(subject.id, other.id).await?;
                    service.admit_faces_of_subject(write.faces(other.id).await?.len() as i64)?;
                    write
                        .set_metadata(other.id, other.metadata.or(subject.metadata))
                        .await?;
                }
                _ => write.rename_subject(subject.id, &new_name).await?,
            }
            service.publish(&gallery, write).await.map(|_| true)
        };
        self.service.detach(rename).await
    }

    /// Returns how many faces the subject had: none if there was nobody of that name.
    pub async fn erase_subject(&self, name: Name) -> Result<i64> {
        let (gallery, name) = (self.gallery.clone(), self.spelling(name).await?);
        match self.service.erase_subject(gallery, name).await {
            Err(error) if matches!(error.code, Code::GalleryNotFound | Code::SubjectNotFound) => {
                Ok(0)
            }
            erased => Ok(erased?.faces),
        }
    }

    /// Erases every subject, in short transactions, and keeps the settings. Returns their number.
    pub async fn clear(&self) -> Result<i64> {
        let gallery = self.gallery.clone();
        let clear = async move |service: Arc<Service>| {
            let mut erased = 0;
            while let Some(row) = service.store.gallery(&gallery).await? {
                let page = service.store.subjects_after(row.id, 0, SUBJECTS_PER_READ);
                let ids: Vec<_> = page.await?.iter().map(|subject| subject.id).collect();
                if ids.is_empty() {
                    break;
                }
                let mut write = service.begin(&gallery).await?;
                // An import may have replaced the gallery since it was read.
                if write.gallery().id == row.id {
                    let before = write.gallery().subjects;
                    write.erase_subjects(&ids).await?;
                    erased += before - service.publish(&gallery, write).await?.subjects;
                }
            }
            Ok(erased)
        };
        self.service.detach(clear).await
    }
}
