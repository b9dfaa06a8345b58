//! Faces in an answer, with what the caller's options ask for. Age, gender, mask and pose are
//! never guessed, so their plugins add nothing.

use std::time::Instant;

use axum::Json;
use serde_json::{Value, json};

use super::request::Upload;
use crate::error::{Error, Result};
use crate::http::api::in_whole_pixels;
use crate::http::compat::Corners;
use crate::pipeline::{self, Sighting};

const VERSION: &str = concat!("facespan ", env!("CARGO_PKG_VERSION"));

pub struct Style {
    least_probability: f32,
    limit: usize,
    landmarks: bool,
    pub embedding: bool,
    /// When the call began, if `status` asks for timings.
    timed_from: Option<Instant>,
}

impl Style {
    pub fn of(
        Upload {
            options, started, ..
        }: &Upload,
    ) -> Result<Self> {
        let limit = options
            .count("limit", 0..=u32::MAX)?
            .filter(|&limit| limit > 0);
        Ok(Self {
            least_probability: options.det_prob_threshold()?.unwrap_or(0.0),
            limit: limit.unwrap_or(u32::MAX) as usize,
            landmarks: options.has_plugin("landmarks"),
            embedding: options.has_plugin("calculator"),
            timed_from: (options.flag("status")? == Some(true)).then_some(*started),
        })
    }

    /// The faces that the options let through, each with its `extra` fields. None is an error.
    pub fn faces<'a>(
        &self,
        faces: impl Iterator<Item = (&'a Sighting, Value)>,
    ) -> Result<Vec<Value>> {
        let sure = faces.filter(|(face, _)| probability(face) >= self.least_probability);
        let shown = sure
            .take(self.limit)
            .map(|(face, extra)| self.face(face, extra));
        let shown: Vec<_> = shown.collect();
        match shown.is_empty() {
            true => Err(Error::from(pipeline::Error::NoFace)),
            false => Ok(shown),
        }
    }

    pub fn face(&self, sighting: &Sighting, mut face: Value) -> Value {
        face["box"] = json!(sighting.rect.map(Corners::from));
        face["box"]["probability"] = json!(probability(sighting));
        if let Some(detection) = sighting.detection.as_ref().filter(|_| self.landmarks) {
            face["landmarks"] = json!(in_whole_pixels(detection.landmarks));
        }
        if self.embedding {
            face["embedding"] = json!(sighting.features);
        }
        if let Some(started) = self.timed_from {
            face["execution_time"] = json!({"total": started.elapsed().as_millis() as u64});
        }
        face
    }

    pub fn with_versions(&self, mut answer: Value) -> Value {
        if self.timed_from.is_some() {
            answer["plugins_versions"] = json!({"detector": VERSION, "calculator": VERSION});
        }
        answer
    }

    pub fn answer<'a>(
        &self,
        faces: impl Iterator<Item = (&'a Sighting, Value)>,
    ) -> Result<Json<Value>> {
        Ok(Json(
            self.with_versions(json!({"result": self.faces(faces)?})),
        ))
    }
}

/// An image that was taken whole is a face for certain.
fn probability(face: &Sighting) -> f32 {
    face.detection.as_ref().map_or(1.0, |it| it.confidence)
}
