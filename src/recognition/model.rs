//! A snapshot of a gallery, and how one snapshot leads to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::chunks::{Changes, Chunks};
use super::decision::Threshold;
use super::fit::Fit;
use super::methods::{Dictionary, Method};
use super::parallel::both;
use super::subject::{Face, FaceId, Subject, SubjectId};
use super::{EXACT_FACES, Recipe, TrainError};

/// A gallery's faces and what was learnt from them. A clone shares nearly everything.
#[derive(Clone)]
pub struct Model {
    pub(super) recipe: Arc<Recipe>,
    pub(super) fit: Arc<Fit>,
    pub(super) chunks: Chunks,
    pub(super) threshold: Threshold,
    /// Over every face. `None` once the faces or the recipe have changed since training.
    pub(super) dictionaries: Option<Arc<BTreeMap<Method, Dictionary>>>,
}

impl Model {
    pub fn new(recipe: Recipe) -> Model {
        Self::of(Arc::new(recipe), Arc::default(), Chunks::default())
    }

    fn of(recipe: Arc<Recipe>, fit: Arc<Fit>, chunks: Chunks) -> Self {
        let newest = chunks.entries().rev().map(|entry| &*entry.subject);
        Self {
            threshold: Threshold::new(&recipe, &fit.calibration, newest, chunks.subjects),
            recipe,
            fit,
            chunks,
            dictionaries: None,
        }
    }

    /// Replaces each subject's whole list of faces; an empty list removes the subject.
    ///
    /// All the faces of a model must have the same number of features.
    pub fn update(&mut self, subjects: Vec<(SubjectId, Vec<Face>)>) {
        let changes = subjects.into_iter().map(|(id, faces)| {
            (
                id,
                (!faces.is_empty()).then(|| Arc::new(Subject::new(id, faces))),
            )
        });
        self.apply(changes.collect());
    }

    fn apply(&mut self, changes: Changes) {
        if changes.is_empty() {
            return;
        }
        // What was fitted means nothing for features of another length, or for an emptied gallery.
        let incoming = changes.values().flatten().next();
        let same = incoming.is_none_or(|it| Some(it.faces.nrows()) == self.dimensions());
        let fit = if same {
            Arc::clone(&self.fit)
        } else {
            Arc::default()
        };
        let mut chunks = std::mem::take(&mut self.chunks);
        chunks.apply(changes, &fit);
        let fit = if chunks.faces > 0 {
            fit
        } else {
            Arc::default()
        };
        *self = Self::of(Arc::clone(&self.recipe), fit, chunks);
    }

    /// What was already fitted keeps serving until the next training.
    pub fn set_recipe(&mut self, recipe: Recipe) {
        if *self.recipe != recipe {
            *self = Self::of(Arc::new(recipe), Arc::clone(&self.fit), self.chunks.clone());
        }
    }

    /// Fits the score, the threshold and `methods`. The result depends on the faces and the recipe
    /// alone, so restarts and replicas agree.
    pub fn train(&self, methods: &[Method]) -> Result<Model, TrainError> {
        let mut methods = methods.to_vec();
        methods.sort_unstable();
        methods.dedup();
        let subjects: Vec<&Subject> = self.chunks.entries().map(|entry| &*entry.subject).collect();
        let refit = || {
            let fit = Fit::new(&subjects, &self.recipe, &methods)?;
            let chunks = self.chunks.refitted(&fit);
            Ok(Self::of(Arc::clone(&self.recipe), Arc::new(fit), chunks))
        };
        let (refitted, dictionaries) = both(refit, || self.build_dictionaries(&methods));
        Ok(Self {
            dictionaries: Some(Arc::new(dictionaries)),
            ..refitted?
        })
    }

    fn build_dictionaries(&self, methods: &[Method]) -> BTreeMap<Method, Dictionary> {
        let fits = (1..=EXACT_FACES).contains(&self.faces());
        let methods = methods.iter().filter(|it| fits && it.uses_dictionary());
        let dictionaries = methods.map(|&method| {
            let subjects = self.chunks.entries().map(|entry| &entry.subject);
            let everyone = subjects.map(|it| (Arc::clone(it), (0..it.count()).collect()));
            let dictionary = Dictionary::new(method, &self.recipe.params, everyone.collect());
            (method, dictionary)
        });
        dictionaries.collect()
    }

    /// `current`'s faces and recipe under this model's fit, where this model was trained from an
    /// earlier snapshot of `current`.
    pub fn catch_up(mut self, current: &Model) -> Model {
        self.apply(self.chunks.changes_to(&current.chunks));
        self.set_recipe(Recipe::clone(&current.recipe));
        self
    }

    /// Drops everything that was fitted on faces.
    pub fn forget_fit(&mut self) {
        let chunks = self.chunks.refitted(&Fit::default());
        *self = Self::of(Arc::clone(&self.recipe), Arc::default(), chunks);
    }

    pub fn faces(&self) -> usize {
        self.chunks.faces
    }

    pub fn subjects(&self) -> usize {
        self.chunks.subjects
    }

    /// The length of every face's features, once there is a face.
    pub fn dimensions(&self) -> Option<usize> {
        self.chunks
            .entries()
            .next()
            .map(|entry| entry.subject.faces.nrows())
    }

    /// Every face, by subject and then by id, with features that [`Model::update`] takes back.
    pub fn iter(&self) -> impl Iterator<Item = (SubjectId, FaceId, Vec<f32>)> {
        self.chunks.entries().flat_map(|entry| {
            let subject = &entry.subject;
            let faces = subject.face_ids.iter().enumerate();
            faces.map(|(index, &id)| (subject.id, id, subject.face(index).to_vec()))
        })
    }
}
