//! Answers a probe from a snapshot: shortlist if need be, rank, then score.

use std::sync::Arc;

use super::batch::prefix_holding;
use super::best::Best;
use super::decision::WhitenedProbe;
use super::fit::Entry;
use super::methods::{Dictionary, Method, lrc, nn};
use super::subject::{SubjectId, unit};
use super::{Candidate, EXACT_FACES, Model, Query, Ranking};

/// A shortlist takes whole subjects, nearest first, until it has this many faces...
const SHORTLIST_FACES: usize = 512;
/// ...though never fewer subjects than the first of these, nor more than the second.
const SHORTLIST_SUBJECTS: (usize, usize) = (8, 64);
/// A dictionary built for one probe holds about this many of the shortlist's faces.
const DICTIONARY_FACES: usize = 160;

struct Probe {
    unit: Vec<f32>,
    whitened: WhitenedProbe,
}

/// A residual for each of some subjects, and whether those are the method's exact ones.
type Residuals = (Vec<f32>, bool);

impl Model {
    /// Ranks the subjects for a probe of [`Model::dimensions`] features. Any method works at any time.
    pub fn identify(&self, probe: &[f32], query: &Query) -> Ranking {
        let threshold = self.threshold(query.false_match_rate);
        if self.faces() == 0 {
            return Ranking::empty(threshold);
        }
        let probe = self.prepare(probe);
        let entries = if self.faces() <= EXACT_FACES && self.is_built(query.method) {
            self.chunks.entries().map(Arc::as_ref).collect()
        } else {
            self.shortlist(&probe, query.top)
        };
        let mut ranking = self.rank(&entries, &probe, query, threshold);
        ranking.exact &= entries.len() == self.subjects();
        ranking
    }

    /// Ranks one subject alone, against the one-to-one threshold. An unknown one gives no candidate.
    pub fn verify(&self, probe: &[f32], subject: SubjectId, query: &Query) -> Ranking {
        let threshold = self.threshold.one_to_one(query.false_match_rate);
        match self.chunks.get(subject) {
            Some(entry) => self.rank(&[entry], &self.prepare(probe), query, threshold),
            None => Ranking::empty(threshold),
        }
    }

    /// The score that names a face. It rises with the number of subjects.
    pub fn threshold(&self, false_match_rate: f64) -> f32 {
        self.threshold.one_to_many(false_match_rate)
    }

    fn prepare(&self, probe: &[f32]) -> Probe {
        let unit: Vec<f32> = unit(probe).collect();
        Probe {
            whitened: self.fit.calibration.whitening.probe(&unit),
            unit,
        }
    }

    fn is_built(&self, method: Method) -> bool {
        method == Method::Nn
            || self.dictionary(method).is_some()
            || self.regression(method).is_some()
    }

    fn dictionary(&self, method: Method) -> Option<&Dictionary> {
        self.dictionaries.as_ref()?.get(&method)
    }

    /// The method's place among the fit's regressions, unless its projection was fitted on too
    /// few faces to do justice to those enrolled since.
    fn regression(&self, method: Method) -> Option<usize> {
        let stale = self.dictionaries.is_none();
        (self.fit.regressions.iter())
            .position(|it| it.method == method && !(stale && it.projection.is_narrow()))
    }

    fn shortlist(&self, probe: &Probe, top: usize) -> Vec<&Entry> {
        let (fewest, most) = SHORTLIST_SUBJECTS;
        let mut entries = (self.chunks).nearest(&probe.whitened.carried_back, most.max(top));
        let enough = prefix_holding(&entries, SHORTLIST_FACES, |entry| entry.subject.count());
        entries.truncate(enough.max(fewest).max(top));
        entries.sort_unstable_by_key(|entry| entry.subject.id);
        entries
    }

    /// `entries` must be in order of id.
    fn rank(&self, entries: &[&Entry], probe: &Probe, query: &Query, threshold: f32) -> Ranking {
        let Query { method, top, .. } = *query;
        let (residuals, exact) = if let Some(ridge) = method.ridge(&self.recipe) {
            self.regress_on_each(method, ridge, entries, &probe.unit)
        } else if method.uses_dictionary() {
            self.regress_on_all(method, entries, &probe.unit)
        } else {
            let subjects = entries.iter().map(|entry| &*entry.subject);
            (nn::residuals(subjects, &probe.unit), true)
        };
        let mut best = Best::new(top);
        for (entry, residual) in entries.iter().zip(residuals) {
            best.offer(-residual, entry);
        }
        let candidates = best.finish().into_iter().map(|(negated, entry)| {
            let subject = &entry.subject;
            Candidate {
                subject: subject.id,
                face: subject.face_ids[nn::nearest_faces(subject, &probe.unit, 1)[0].1],
                residual: -negated,
                score: entry.template.score(subject, &probe.whitened),
            }
        });
        Ranking {
            candidates: candidates.collect(),
            threshold,
            exact,
        }
    }

    fn regress_on_each(
        &self,
        method: Method,
        ridge: f64,
        entries: &[&Entry],
        probe: &[f32],
    ) -> Residuals {
        if let Some(place) = self.regression(method) {
            let probe = self.fit.regressions[place].projection.probe(probe);
            let spans = entries.iter().map(|it| (&*it.subject, &it.spans[place]));
            return (lrc::residuals(spans, &probe), self.dictionaries.is_some());
        }
        let subjects = entries.iter().map(|entry| &*entry.subject);
        let (residuals, whole) = lrc::residuals_unprepared(subjects, probe, ridge);
        (residuals, whole && !method.learns_projection())
    }

    fn regress_on_all(&self, method: Method, entries: &[&Entry], probe: &[f32]) -> Residuals {
        let everyone = entries.len() == self.subjects();
        if let Some(dictionary) = self.dictionary(method).filter(|_| everyone) {
            return (dictionary.residuals(probe), true);
        }
        // Every subject brings its nearest face; the nearest of the rest fill the dictionary.
        let room = DICTIONARY_FACES.saturating_sub(entries.len());
        let mut rest = Best::new(room.max(DICTIONARY_FACES / 2));
        let mut chosen = Vec::with_capacity(entries.len());
        for (place, Entry { subject, .. }) in entries.iter().enumerate() {
            let faces = nn::nearest_faces(subject, probe, DICTIONARY_FACES);
            chosen.push((Arc::clone(subject), vec![faces[0].1]));
            for &(cosine, face) in &faces[1..] {
                rest.offer(cosine, (place, face));
            }
        }
        for (_, (place, face)) in rest.finish() {
            chosen[place].1.push(face);
        }
        let whole = (chosen.iter()).all(|(subject, faces)| faces.len() == subject.count());
        let dictionary = Dictionary::new(method, &self.recipe.params, chosen);
        (dictionary.residuals(probe), whole)
    }
}
