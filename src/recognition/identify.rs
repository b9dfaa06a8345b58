//! Answers a probe from a snapshot: shortlist if need be, rank, then score.

use std::sync::Arc;

use super::batch::{Batch, prefix_holding};
use super::decision::WhitenedProbe;
use super::fit::Entry;
use super::methods::lrc::Span;
use super::methods::{Dictionary, Method, Projection, nn};
use super::shortlist::Best;
use super::subject::{FaceId, SubjectId, unit};
use super::{EXACT_FACES, Model};

/// A shortlist takes whole subjects, nearest first, until it has this many faces...
const SHORTLIST_FACES: usize = 512;
/// ...though never fewer subjects than the first of these, nor more than the second.
const SHORTLIST_SUBJECTS: (usize, usize) = (8, 128);
/// A dictionary built for one probe holds this many of the shortlist's faces.
const DICTIONARY_FACES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    pub method: Method,
    /// The most candidates to return.
    pub top: usize,
    /// The share of strangers that may be given a name.
    pub false_match_rate: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// Distinct subjects, best first by the method.
    pub candidates: Vec<Candidate>,
    pub threshold: f32,
    /// Whether the method ran on every face, with matrices trained on exactly those.
    pub exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub subject: SubjectId,
    /// The subject's face nearest to the probe.
    pub face: FaceId,
    /// The method's measure; smaller is better.
    pub residual: f32,
    /// From −1 to 1, the same for every method; larger is better.
    pub score: f32,
}

impl Ranking {
    /// The first candidate, if its score reaches the threshold.
    pub fn named(&self) -> Option<&Candidate> {
        self.candidates
            .first()
            .filter(|first| first.score >= self.threshold)
    }
}

struct Probe {
    unit: Vec<f32>,
    scored: WhitenedProbe,
}

/// Some subjects, a residual for each, and whether those are the method's exact ones.
struct Residuals<'a> {
    entries: Vec<&'a Entry>,
    values: Vec<f32>,
    exact: bool,
}

impl Model {
    /// Ranks the subjects for a probe of [`Model::dimensions`] features. Any method works at any time.
    pub fn identify(&self, probe: &[f32], query: &Query) -> Ranking {
        let threshold = self.threshold(query.false_match_rate);
        if self.faces() == 0 {
            return Ranking {
                candidates: Vec::new(),
                threshold,
                exact: true,
            };
        }
        let probe = self.prepare(probe);
        let entries = if self.faces() <= EXACT_FACES && self.is_built(query.method) {
            self.chunks.entries().map(Arc::as_ref).collect()
        } else {
            self.shortlist(&probe, query.top)
        };
        let mut residuals = self.residuals(query.method, entries, &probe.unit);
        residuals.exact &= residuals.entries.len() == self.subjects();
        residuals.rank(&probe, query.top, threshold)
    }

    /// Ranks one subject alone, against the one-to-one threshold. An unknown one gives no candidate.
    pub fn verify(&self, probe: &[f32], subject: SubjectId, query: &Query) -> Ranking {
        let threshold = self
            .fit
            .calibration
            .threshold(&self.recipe, query.false_match_rate, 1);
        let Some(entry) = self.chunks.get(subject) else {
            return Ranking {
                candidates: Vec::new(),
                threshold,
                exact: true,
            };
        };
        let probe = self.prepare(probe);
        self.residuals(query.method, vec![entry], &probe.unit)
            .rank(&probe, 1, threshold)
    }

    /// The score that names a face. It rises with the number of subjects.
    pub fn threshold(&self, false_match_rate: f64) -> f32 {
        self.fit
            .calibration
            .threshold(&self.recipe, false_match_rate, self.subjects())
    }

    fn prepare(&self, probe: &[f32]) -> Probe {
        let unit: Vec<f32> = unit(probe).collect();
        Probe {
            scored: self.fit.calibration.whitening.probe(&unit),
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
        let mut entries = self.chunks.nearest(&probe.scored.whitened, most.max(top));
        let enough = prefix_holding(&entries, SHORTLIST_FACES, |entry| entry.subject.count());
        entries.truncate(enough.max(fewest).max(top));
        entries.sort_unstable_by_key(|entry| entry.subject.id);
        entries
    }

    /// `entries` must be in order of id.
    fn residuals<'a>(
        &self,
        method: Method,
        entries: Vec<&'a Entry>,
        probe: &[f32],
    ) -> Residuals<'a> {
        let (values, exact) = if let Some(ridge) = method.ridge(&self.recipe) {
            self.regress_on_each(method, ridge, &entries, probe)
        } else if method.uses_dictionary() {
            self.regress_on_all(method, &entries, probe)
        } else {
            (
                entries
                    .iter()
                    .map(|entry| nn::nearest(&entry.subject, probe).1)
                    .collect(),
                true,
            )
        };
        Residuals {
            entries,
            values,
            exact,
        }
    }

    fn regress_on_each(
        &self,
        method: Method,
        ridge: f64,
        entries: &[&Entry],
        probe: &[f32],
    ) -> (Vec<f32>, bool) {
        if let Some(place) = self.regression(method) {
            let probe = self.fit.regressions[place].projection.probe(probe);
            let values = entries
                .iter()
                .map(|it| it.spans[place].residual(&it.subject, &probe));
            return (values.collect(), self.dictionaries.is_some());
        }
        let probe = Projection::IDENTITY.probe(probe);
        let values = entries.iter().map(|entry| {
            let batch = Batch::gather(&[&entry.subject], usize::MAX);
            Span::of_each(&batch, &Projection::IDENTITY, ridge)[0].residual(&entry.subject, &probe)
        });
        (values.collect(), !method.learns_projection())
    }

    fn regress_on_all(
        &self,
        method: Method,
        entries: &[&Entry],
        probe: &[f32],
    ) -> (Vec<f32>, bool) {
        if let Some(dictionary) = self
            .dictionary(method)
            .filter(|_| entries.len() == self.subjects())
        {
            return (dictionary.residuals(probe), true);
        }
        // Every subject brings its nearest face; the nearest of the rest fill the dictionary.
        let mut chosen = Vec::with_capacity(entries.len());
        let mut rest = Best::new(
            DICTIONARY_FACES
                .saturating_sub(entries.len())
                .max(DICTIONARY_FACES / 2),
        );
        for (place, entry) in entries.iter().enumerate() {
            let cosines = entry.subject.dots(probe);
            let mut faces: Vec<usize> = (0..cosines.len()).collect();
            faces.sort_by(|&a, &b| cosines[b].total_cmp(&cosines[a]));
            faces
                .drain(1..)
                .for_each(|face| rest.offer(cosines[face], (place, face)));
            chosen.push((Arc::clone(&entry.subject), faces));
        }
        for (_, (place, face)) in rest.finish() {
            chosen[place].1.push(face);
        }
        let whole = chosen
            .iter()
            .all(|(subject, faces)| faces.len() == subject.count());
        (
            Dictionary::new(method, &self.recipe.params, chosen).residuals(probe),
            whole,
        )
    }
}

impl Residuals<'_> {
    fn rank(self, probe: &Probe, top: usize, threshold: f32) -> Ranking {
        let mut best = Best::new(top);
        for (entry, residual) in self.entries.into_iter().zip(self.values) {
            best.offer(-residual, entry);
        }
        let candidates = best.finish().into_iter().map(
            |(
                negated,
                Entry {
                    subject, template, ..
                },
            )| Candidate {
                subject: subject.id,
                face: subject.face_ids[nn::nearest(subject, &probe.unit).0],
                residual: -negated,
                score: template.score(subject, &probe.scored),
            },
        );
        Ranking {
            candidates: candidates.collect(),
            threshold,
            exact: self.exact,
        }
    }
}
