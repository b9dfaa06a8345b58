//! The calls that need no gallery: detection, and comparing two faces.

use std::sync::Arc;

use super::{Access, DEFAULT_FALSE_MATCH_RATE, FalseMatchRate, Service};
use crate::error::{Code, Result};
use crate::pipeline::{self, FaceChoice, Input, Pipeline, Sighting};
use crate::recognition::{Comparison, compare};
use crate::vision::Detection;

pub struct Compared {
    pub faces: [Sighting; 2],
    pub comparison: Comparison,
}

impl Service {
    /// The faces of each input, largest first.
    pub async fn detect(
        self: &Arc<Self>,
        inputs: Vec<Input>,
        choice: FaceChoice,
    ) -> Result<Vec<Vec<Detection>>> {
        let extractor = self.extractor_for(Pipeline::Photo, &inputs).await?;
        let service = self.clone();
        let detect =
            move |input| service.decoding(&extractor, &input, || extractor.detect(&input, choice));
        self.for_each_input(inputs, detect).await
    }

    /// The faces of each input, with their features.
    pub async fn sight(
        self: &Arc<Self>,
        pipeline: Pipeline,
        inputs: Vec<Input>,
        choice: FaceChoice,
    ) -> Result<Vec<Vec<Sighting>>> {
        let extractor = self.extractor_for(pipeline, &inputs).await?;
        let service = self.clone();
        let probe = move |input| service.probe(&extractor, &input, Some(choice));
        self.for_each_input(inputs, probe).await
    }

    /// Compares one face with each of several, at the usual false match rate.
    pub fn compare_each(
        &self,
        pipeline: Pipeline,
        source: &Sighting,
        targets: &[Sighting],
    ) -> Result<Vec<Comparison>> {
        let pair = |target| compare_pair(pipeline, [source, target], DEFAULT_FALSE_MATCH_RATE);
        targets.iter().map(pair).collect()
    }

    pub async fn compare(
        self: &Arc<Self>,
        access: &Access,
        pipeline: Pipeline,
        inputs: [Input; 2],
        choice: FaceChoice,
        rate: Option<FalseMatchRate>,
    ) -> Result<Compared> {
        if choice == FaceChoice::All {
            return Err(Code::InvalidQuery
                .because("face: one face of each photo is compared, so not `all`"));
        }
        let rate = access.false_match_rate(rate, DEFAULT_FALSE_MATCH_RATE)?;
        let mut sightings = self.sight(pipeline, inputs.into(), choice).await?;
        let mut face = |input: usize| {
            let missing =
                || crate::error::Error::from(pipeline::Error::NoFace).at(format!("input {input}"));
            sightings[input].pop().ok_or_else(missing)
        };
        let (first, second) = (face(0)?, face(1)?);
        Ok(Compared {
            comparison: compare_pair(pipeline, [&first, &second], rate)?,
            faces: [first, second],
        })
    }
}

fn compare_pair(
    pipeline: Pipeline,
    faces: [&Sighting; 2],
    rate: FalseMatchRate,
) -> Result<Comparison> {
    let [first, second] = faces.map(|face| &face.features);
    check_same_length(Some(first.len()), second.len())?;
    Ok(compare(&pipeline.recipe(), first, second, rate.get()))
}

pub fn check_same_length(expected: Option<usize>, length: usize) -> Result<()> {
    match expected {
        Some(expected) if expected != length => Err(Code::InvalidVector.because(format!(
            "the vector has {length} values, and the first one had {expected}; all must be the same length"
        ))),
        _ => Ok(()),
    }
}
