//! A gallery as other products see one: it is empty rather than missing, its names ignore letter
//! case, its subjects can be merged, and its faces form one list.

mod faces;
mod subjects;

use std::sync::Arc;

pub use self::faces::NamedFace;
pub use self::subjects::Names;
use super::{Access, IdentifyOptions, Name, Recognised, Service};
use crate::error::{Code, Result};
use crate::pipeline::{Input, Pipeline};

/// The one gallery that a caller works on.
#[derive(Clone)]
pub struct Collection {
    pub service: Arc<Service>,
    pub access: Access,
    pub gallery: Name,
}

impl Collection {
    pub fn new(service: Arc<Service>, access: Access) -> Self {
        Self {
            gallery: access.usual_gallery(),
            service,
            access,
        }
    }

    /// The faces of each input. Before the first enrolment, all are strangers.
    pub async fn identify(
        &self,
        inputs: Vec<Input>,
        options: IdentifyOptions,
    ) -> Result<Vec<Vec<Recognised>>> {
        let (service, face) = (self.service.clone(), options.face);
        let pipeline = options.pipeline_of_inputs(Pipeline::Photo);
        let answer = service.identify(&self.access, &self.gallery, inputs.clone(), options);
        match answer.await {
            Err(error) if error.code == Code::GalleryNotFound => {}
            answer => return Ok(answer?.inputs),
        }
        let extractor = service.extractor_for(pipeline, &inputs).await?;
        let strangers = move |input| {
            let sightings = service.probe(&extractor, &input, face)?;
            let stranger = |sighting| Recognised {
                sighting,
                subject: None,
                score: None,
                threshold: 1.0,
                candidates: Vec::new(),
            };
            Ok(sightings.into_iter().map(stranger).collect())
        };
        self.service.for_each_input(inputs, strangers).await
    }
}
