//! Finds the gallery's own mistakes: faces under the wrong name, and one person under two.
//!
//! Each face is identified against the whole gallery, so one of a sample still finds its twin.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::SliceRandom;

use super::{Duplicate, Error, Mislabelled, Monitor, Report, split::random};
use crate::recognition::{Candidate, Face, FaceId, Method, Model, Query, SubjectId};

/// The feature values that all the scans together may read.
const SCAN_BUDGET: usize = 100_000_000_000;
const FEWEST_CHECKED: usize = 500;
const MOST_CHECKED: usize = 30_000;
/// A subject's faces that stand for it in a closer look.
const WITNESSES: usize = 32;
const MOST_LISTED: usize = 200;
const QUERY: Query = Query {
    method: Method::Nn,
    top: 4,
    false_match_rate: 0.003,
};

/// How a report refers to subjects and faces.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub subject: &'a dyn Fn(SubjectId) -> String,
    pub face: &'a dyn Fn(FaceId) -> String,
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
    let pair_rate = QUERY
        .false_match_rate
        .min(0.5 / subjects.len().min(budget) as f64);
    let pair_threshold = model.threshold(pair_rate);

    let mut pairs = BTreeMap::new();
    let mut checked = 0;
    for subject in subjects {
        if checked == budget {
            break;
        }
        let faces = model.faces_of(subject, budget - checked);
        checked += faces.len();
        let mut matches = Vec::new();
        for face in &faces {
            monitor.check()?;
            matches.extend(other_matches(model, subject, face).map(|other| (face, other)));
        }
        for other in BTreeSet::from_iter(matches.iter().map(|(_, other)| other.subject)) {
            monitor.check()?;
            let pair = [subject.min(other), subject.max(other)];
            pairs.entry(pair).or_insert_with(|| {
                typical_score(model, subject, other).min(typical_score(model, other, subject))
            });
        }
        for matches in matches.chunk_by(|a, b| a.0.id == b.0.id) {
            monitor.check()?;
            let best = matches
                .iter()
                .max_by(|a, b| a.1.score.total_cmp(&b.1.score));
            let &(face, other) = best.expect("a chunk is never empty");
            let own_score = score_without_itself(model, subject, face);
            let threshold = model.threshold(QUERY.false_match_rate);
            let pair = [subject.min(other.subject), subject.max(other.subject)];
            if let Some(own_score) = own_score.filter(|&score| score < threshold)
                && pairs[&pair] < pair_threshold
            {
                report.mislabelled.push(Mislabelled {
                    face_id: (names.face)(face.id),
                    subject: (names.subject)(subject),
                    resembles: (names.subject)(other.subject),
                    score: other.score,
                    own_score,
                });
            }
        }
    }

    pairs.retain(|_, score| *score >= pair_threshold);
    let duplicates = pairs.into_iter().map(|(pair, score)| Duplicate {
        subjects: pair.map(names.subject),
        score,
    });
    report.duplicates = duplicates.collect();
    let notes = &mut report.notes;
    let mislabelled = &mut report.mislabelled;
    notes.extend(keep_likeliest(mislabelled, "mislabelled faces", |it| {
        it.score - it.own_score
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
