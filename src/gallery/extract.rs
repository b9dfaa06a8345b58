//! From a caller's inputs to features, within the request limits.

use std::time::Duration;

use super::Service;
use crate::error::{Code, Error, Result};
use crate::pipeline::{self, Extractor, FaceChoice, Input, Limits, Pipeline, Sighting};

/// A first call may arrive while the models are being fetched.
const MODELS_PATIENCE: Duration = Duration::from_secs(10);

impl Service {
    pub(super) async fn extractor_for(
        &self,
        pipeline: Pipeline,
        inputs: &[Input],
    ) -> Result<Extractor> {
        let limit = self.config.max_images_per_enrolment;
        if inputs.len() > limit {
            return Err(Code::LimitExceeded.because(format!(
                "the request has {} images or vectors, over the limit of {limit} \
                 (max_images_per_enrolment); send them in several calls, or import them",
                inputs.len()
            )));
        }
        // Vectors need no models, not even to be refused.
        if inputs.iter().all(|input| matches!(input, Input::Vector(_))) {
            return Ok(self.extractor_without_networks(pipeline));
        }
        self.extractor(pipeline).await
    }

    pub(super) async fn extractor(&self, pipeline: Pipeline) -> Result<Extractor> {
        let mut extractor = self.extractor_without_networks(pipeline);
        if pipeline == Pipeline::Photo {
            let networks = self.models.get(MODELS_PATIENCE).await;
            extractor.networks =
                Some(networks.map_err(|why| Code::ModelsUnavailable.because(why))?);
        }
        Ok(extractor)
    }

    pub(super) fn extractor_without_networks(&self, pipeline: Pipeline) -> Extractor {
        Extractor {
            pipeline,
            limits: Limits {
                megapixels: self.config.max_megapixels,
                faces_per_photo: self.config.max_faces_per_photo,
                vector_values: self.config.max_vector_values,
            },
            networks: None,
        }
    }

    /// Runs `step` with the memory reserved that decoding `input` takes.
    pub(super) fn decoding<T>(
        &self,
        extractor: &Extractor,
        input: &Input,
        step: impl FnOnce() -> Result<T, pipeline::Error>,
    ) -> Result<T> {
        let _peak = self.reserve_to_decode(extractor.peak_memory(input)?)?;
        Ok(step()?)
    }

    /// The chosen faces of one input. With no choice, the whole image is the face.
    pub(super) fn probe(
        &self,
        extractor: &Extractor,
        input: &Input,
        choice: Option<FaceChoice>,
    ) -> Result<Vec<Sighting>> {
        self.decoding(extractor, input, || match choice {
            Some(choice) => extractor.probe(input, choice),
            None => Ok(vec![extractor.probe_aligned(input)?]),
        })
    }

    /// Runs `work` on each input, a job each, so that a batch does not keep a worker from others.
    /// Only the first can be refused for a full queue: the rest would waste the work done.
    pub(super) async fn for_each_input<T: Send + 'static>(
        &self,
        inputs: Vec<Input>,
        work: impl Fn(Input) -> Result<T> + Clone + Send + 'static,
    ) -> Result<Vec<T>> {
        let several = inputs.len() > 1;
        let mut outputs = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.into_iter().enumerate() {
            let work = work.clone();
            let output = match index {
                0 => self.workers.try_run(move || work(input)).await,
                _ => self.workers.run(move || work(input)).await,
            };
            let locate = |error: Error| {
                if several {
                    error.at(format!("input {index}"))
                } else {
                    error
                }
            };
            outputs.push(output.map_err(locate)?);
        }
        Ok(outputs)
    }
}
