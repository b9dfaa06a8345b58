//! Finds the gallery's own mistakes: faces under the wrong name, and one person under two.
//!
//! Each face is identified against the whole gallery, so one of a sample still finds its twin.

use std::collections::BTreeMap;

use nalgebra::DVector;
use rand::seq::SliceRandom;

use super::{Dataset, Duplicate, Error, Mislabelled, Monitor, Report, split::random};
use crate::recognition::{
    Candidate, Face, FaceId, Method, Model, Query, Recipe, SubjectId, TrainError,
};

/// The feature values that all the scans together may read.
const SCAN_BUDGET: usize = 100_000_000_000;
const FEWEST_CHECKED: usize = 500;
const MOST_CHECKED: usize = 30_000;
/// A subject's faces that stand for it in a closer look.
const WITNESSES: usize = 32;
const MOST_LISTED: usize = 200;
/// The pairs of different people that one audit may be expected to list.
const FALSE_PAIRS: f64 = 0.5;
/// A face is no better a match than a stranger if this share of strangers score higher.
const STRANGER_SHARE: f64 = 0.1;
/// Laxer than naming a face: a match alone lists nothing, and a person reviews what is listed.
const QUERY: Query = Query {
    method: Method::Nn,
    top: 4,
    false_match_rate: 0.03,
};

/// How a report refers to subjects and faces.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub subject: &'a dyn Fn(SubjectId) -> String,
    pub face: &'a dyn Fn(FaceId) -> String,
}

struct Audit<'a> {
    model: &'a Model,
    names: Names<'a>,
    monitor: Monitor<'a>,
    /// The score at which two subjects are one person.
    pair_threshold: f32,
    /// The subjects that share a match, and how alike they are as a whole.
    pairs: BTreeMap<[SubjectId; 2], f32>,
    mislabelled: Vec<Mislabelled>,
}

/// Every face, under a fit that left out each subject's oddest. A fit that had seen a wrong face
/// would take it for a way in which people vary, and learn to overlook it.
pub fn impartial_model(dataset: &Dataset, recipe: &Recipe) -> Result<Model, TrainError> {
    let trusted = dataset.people.iter().map(|person| {
        let oddest = oddest(&person.faces);
        let rest = person.faces.iter().filter(|face| Some(face.id) != oddest);
        (person.id, rest.cloned().collect())
    });
    let mut model = Model::new(recipe.clone());
    model.update(trusted.collect());
    let mut model = model.train(&[])?;
    let people = dataset.people.iter();
    model.update(people.map(|it| (it.id, it.faces.clone())).collect());
    Ok(model)
}

pub fn run(
    model: &Model,
    names: Names,
    seed: u64,
    monitor: Monitor,
    report: &mut Report,
) -> Result<(), Error> {
    let values = model.faces() * model.dimensions().unwrap_or(1);
    let budget = (SCAN_BUDGET / values).clamp(FEWEST_CHECKED, MOST_CHECKED);
    let mut subjects: Vec<_> = model.sizes().map(|(id, _)| id).collect();
    subjects.shuffle(&mut random(seed, 0));
    // Every subject is a chance of a false pair, so that threshold rises with their number.
    let pair_rate = FALSE_PAIRS / subjects.len().min(budget) as f64;
    let mut audit = Audit {
        model,
        names,
        monitor,
        pair_threshold: model.threshold(pair_rate.min(QUERY.false_match_rate)),
        pairs: BTreeMap::new(),
        mislabelled: Vec::new(),
    };
    let mut checked = 0;
    for subject in subjects {
        if checked == budget {
            break;
        }
        let faces = model.faces_of(subject, budget - checked);
        checked += faces.len();
        audit.check(subject, &faces)?;
    }

    let alike = (audit.pairs.into_iter()).filter(|(_, score)| *score >= audit.pair_threshold);
    let duplicates = alike.map(|(pair, score)| Duplicate {
        subjects: pair.map(names.subject),
        score,
    });
    report.duplicates = duplicates.collect();
    report.mislabelled = audit.mislabelled;
    let notes = &mut report.notes;
    let mislabelled = &mut report.mislabelled;
    notes.extend(keep_likeliest(mislabelled, "mislabelled faces", |it| {
        it.score.unwrap_or(0.0) - it.own_score
    }));
    notes.extend(keep_likeliest(&mut report.duplicates, "duplicates", |it| {
        it.score
    }));
    if checked < model.faces() {
        notes.push(format!(
            "{checked} of {} faces were checked for wrong labels and duplicates, each against the \
             whole gallery. Another seed checks others.",
            model.faces()
        ));
    }
    Ok(())
}

impl Audit<'_> {
    fn check(&mut self, subject: SubjectId, faces: &[Face]) -> Result<(), Error> {
        let model = self.model;
        // Of two faces that differ, either may be the right one.
        let oddest = oddest(faces).filter(|_| faces.len() > 2);
        for face in faces {
            self.monitor.check()?;
            let matches = Vec::from_iter(other_matches(model, subject, face));
            let mut has_alias = false;
            for other in &matches {
                has_alias |= self.are_one_person(subject, other.subject);
            }
            let resembled = matches.iter().max_by(|a, b| a.score.total_cmp(&b.score));
            // Matching someone else is evidence too. Without it, only a very poor match counts.
            let bar = match resembled {
                Some(_) if !has_alias => model.threshold(QUERY.false_match_rate),
                None if oddest == Some(face.id) => stranger_level(model, subject, face),
                _ => continue,
            };
            let own_score = score_without_itself(model, subject, face);
            let found = own_score
                .filter(|&it| it < bar)
                .map(|own_score| Mislabelled {
                    face_id: (self.names.face)(face.id),
                    subject: (self.names.subject)(subject),
                    resembles: resembled.map(|it| (self.names.subject)(it.subject)),
                    score: resembled.map(|it| it.score),
                    own_score,
                });
            self.mislabelled.extend(found);
        }
        Ok(())
    }

    fn are_one_person(&mut self, a: SubjectId, b: SubjectId) -> bool {
        let likeness = || typical_score(self.model, a, b).min(typical_score(self.model, b, a));
        let pair = [a.min(b), a.max(b)];
        *self.pairs.entry(pair).or_insert_with(likeness) >= self.pair_threshold
    }
}

/// The face least like the rest, if there are any.
fn oddest(faces: &[Face]) -> Option<FaceId> {
    let vector = |face: &Face| DVector::from_column_slice(&face.features).normalize();
    let sum: DVector<f32> = faces.get(1).map(|_| faces.iter().map(vector).sum())?;
    let likeness = faces.iter().map(|face| (vector(face).dot(&sum), face.id));
    likeness.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

fn stranger_level(model: &Model, subject: SubjectId, face: &Face) -> f32 {
    let query = Query {
        false_match_rate: STRANGER_SHARE,
        ..QUERY
    };
    model.verify(&face.features, subject, &query).threshold
}

/// The other subjects that a face could be named as.
fn other_matches(model: &Model, own: SubjectId, face: &Face) -> impl Iterator<Item = Candidate> {
    let ranking = model.identify(&face.features, &QUERY);
    let candidates = ranking.candidates.into_iter();
    candidates.filter(move |it| it.subject != own && it.score >= ranking.threshold)
}

fn score(model: &Model, face: &Face, subject: SubjectId) -> Option<f32> {
    let ranking = model.verify(&face.features, subject, &QUERY);
    ranking.candidates.first().map(|it| it.score)
}

/// The score against `other` that more than half of a subject's faces reach.
fn typical_score(model: &Model, subject: SubjectId, other: SubjectId) -> f32 {
    let faces = model.faces_of(subject, WITNESSES);
    let mut scores = Vec::from_iter(faces.iter().filter_map(|face| score(model, face, other)));
    scores.sort_by(f32::total_cmp);
    scores[(scores.len() - 1) / 2]
}

/// None for a subject's only face.
fn score_without_itself(model: &Model, subject: SubjectId, face: &Face) -> Option<f32> {
    let mut others = model.faces_of(subject, WITNESSES);
    others.retain(|other| other.id != face.id);
    if others.is_empty() {
        return None;
    }
    let mut model = model.clone();
    model.update(vec![(subject, others)]);
    score(&model, face, subject)
}

/// Sorts the findings, and says so if some had to go.
fn keep_likeliest<T>(found: &mut Vec<T>, kind: &str, likelihood: fn(&T) -> f32) -> Option<String> {
    found.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
    let count = found.len();
    found.truncate(MOST_LISTED);
    (count > MOST_LISTED)
        .then(|| format!("The likeliest {MOST_LISTED} of {count} {kind} are listed."))
}
