//! The calls that look at a photo and store nothing.

use axum::Json;
use axum::response::Result;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Caller;
use super::examples::{find, only_face};
use super::face::Style;
use super::request::{Options, Upload, no_such_example};
use crate::error::Error;
use crate::gallery::{Collection, IdentifyOptions, Recognised, Role};
use crate::http::compat::similarity;
use crate::http::extract::Path;
use crate::pipeline::{self, FaceChoice, Pipeline, Sighting};
use crate::vision::Detection;

/// As in our own API. A caller who asks for more gets these.
const MAX_PREDICTIONS: u32 = 50;

pub async fn recognize(caller: Caller, upload: Upload) -> Result<Json<Value>> {
    let (style, image) = (Style::of(&upload)?, upload.image("file")?);
    let detects = upload.options.flag("detect_faces")?.unwrap_or(true);
    let options = IdentifyOptions {
        face: detects.then_some(FaceChoice::All),
        ..ranking(&upload.options)?
    };
    let faces = caller.identify(vec![image], options).await?;
    let named = |face: &Recognised| json!({"subjects": predictions(face)});
    Ok(style.answer(faces.iter().flatten().map(|it| (&it.sighting, named(it))))?)
}

pub fn ranking(options: &Options) -> Result<IdentifyOptions> {
    let count = options.count("prediction_count", 1..=u32::MAX)?;
    Ok(IdentifyOptions {
        top: count.unwrap_or(1).min(MAX_PREDICTIONS) as usize,
        ..IdentifyOptions::default()
    })
}

/// Our candidates are in the order of the method, and theirs in that of the similarity.
pub fn predictions(face: &Recognised) -> Value {
    let rated =
        (face.candidates.iter()).map(|it| (&it.subject, similarity::of_candidate(face, it)));
    let mut rated: Vec<_> = rated.collect();
    rated.sort_by(|a, b| b.1.total_cmp(&a.1));
    let show = |(subject, similarity)| json!({"subject": subject, "similarity": similarity});
    rated.into_iter().map(show).collect()
}

pub async fn verify_example(
    caller: Caller,
    Path(id): Path<Uuid>,
    upload: Upload,
) -> Result<Json<Value>> {
    let (style, image) = (Style::of(&upload)?, upload.image("file")?);
    let options = against_example(&caller, id).await?;
    // Ids are in sequence, so an `identify` key could otherwise read every name.
    let subject = (options.subject.clone()).filter(|_| caller.access.role > Role::Identify);
    let faces = caller.identify(vec![image], options).await?;
    let verdict = |face: &Recognised| match (similarity::of_face(face), &subject) {
        (similarity, Some(subject)) => json!({"similarity": similarity, "subject": subject}),
        (similarity, None) => json!({"similarity": similarity}),
    };
    Ok(style.answer(faces.iter().flatten().map(|it| (&it.sighting, verdict(it))))?)
}

/// An example stands for its subject, and so for all of that subject's faces.
pub async fn against_example(collection: &Collection, id: Uuid) -> Result<IdentifyOptions> {
    let example = find(collection, id).await?.ok_or_else(no_such_example)?;
    Ok(IdentifyOptions {
        subject: Some(example.subject.parse()?),
        ..IdentifyOptions::default()
    })
}

pub async fn detect(caller: Caller, upload: Upload) -> Result<Json<Value>> {
    let (style, images) = (Style::of(&upload)?, vec![upload.image("file")?]);
    let service = &caller.service;
    let faces = if style.embedding {
        (service
            .sight(Pipeline::Photo, images, FaceChoice::All)
            .await?)
            .concat()
    } else {
        let featureless = |detection: Detection| Sighting {
            rect: Some(detection.rect),
            detection: Some(detection),
            features: Vec::new(),
        };
        let found = service.detect(images, FaceChoice::All).await?;
        found.into_iter().flatten().map(featureless).collect()
    };
    Ok(style.answer(faces.iter().map(|face| (face, json!({}))))?)
}

pub async fn verify(caller: Caller, upload: Upload) -> Result<Json<Value>> {
    let style = Style::of(&upload)?;
    let (source, target) = (upload.image("source_image")?, upload.image("target_image")?);
    let sight = async |image, choice| {
        let faces = caller.service.sight(Pipeline::Photo, vec![image], choice);
        faces.await.map(|faces| faces.concat())
    };
    let choice = only_face(&caller, &source, &upload.options).await?;
    let source = sight(source, choice).await?.pop();
    let source = source.ok_or(Error::from(pipeline::Error::NoFace))?;
    let targets = sight(target, FaceChoice::All).await?;
    let comparisons = caller
        .service
        .compare_each(Pipeline::Photo, &source, &targets)?;
    let verdicts =
        (comparisons.into_iter()).map(|it| json!({"similarity": similarity::of_pair(it)}));
    let result = style.with_versions(json!({
        "source_image_face": style.face(&source, json!({})),
        "face_matches": style.faces(targets.iter().zip(verdicts))?,
    }));
    Ok(Json(json!({"result": [result]})))
}
