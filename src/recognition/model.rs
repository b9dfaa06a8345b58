//! A snapshot of a gallery, and how one snapshot leads to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::chunks::{Changes, Chunks};
use super::fit::Fit;
use super::methods::{Dictionary, Method};
use super::subject::{Face, FaceId, Subject, SubjectId};
use super::{EXACT_FACES, Recipe, TrainError};

/// A gallery's faces and what was learnt from them. A clone shares nearly everything.
#[derive(Clone)]
pub struct Model {
    pub(super) recipe: Arc<Recipe>,
    pub(super) fit: Arc<Fit>,
    pub(super) chunks: Chunks,
    /// Over every face. `None` once the faces or the recipe have changed since training.
    pub(super) dictionaries: Option<Arc<BTreeMap<Method, Dictionary>>>,
}

impl Model {
    pub fn new(recipe: Recipe) -> Model {
        Self {
            recipe: Arc::new(recipe),
            fit: Arc::default(),
            chunks: Chunks::default(),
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
        // An emptied gallery may fill again with features of another length.
        let mut incoming = changes
            .values()
            .flatten()
            .map(|subject| subject.faces.nrows());
        if incoming
            .next()
            .is_some_and(|length| Some(length) != self.dimensions())
        {
            self.fit = Arc::default();
        }
        self.chunks.apply(changes, &self.fit);
        self.dictionaries = None;
        if self.faces() == 0 {
            self.fit = Arc::default();
        }
    }

    /// What was already fitted keeps serving until the next training.
    pub fn set_recipe(&mut self, recipe: Recipe) {
        if *self.recipe != recipe {
            self.recipe = Arc::new(recipe);
            self.dictionaries = None;
        }
    }

    /// Fits the score, the threshold and `methods`. The result depends on the faces and the recipe
    /// alone, so restarts and replicas agree.
    pub fn train(&self, methods: &[Method]) -> Result<Model, TrainError> {
        let mut methods = methods.to_vec();
        methods.sort_unstable();
        methods.dedup();
        let subjects: Vec<&Subject> = self.chunks.entries().map(|entry| &*entry.subject).collect();
        let fit = Fit::new(&subjects, &self.recipe, &methods)?;

        methods
            .retain(|method| method.uses_dictionary() && (1..=EXACT_FACES).contains(&self.faces()));
        let dictionaries = methods.into_iter().map(|method| {
            let subjects = self.chunks.entries().map(|entry| &entry.subject);
            let everyone = subjects.map(|it| (Arc::clone(it), (0..it.count()).collect()));
            (
                method,
                Dictionary::new(method, &self.recipe.params, everyone.collect()),
            )
        });
        Ok(Self {
            recipe: Arc::clone(&self.recipe),
            dictionaries: Some(Arc::new(dictionaries.collect())),
            chunks: self.chunks.refitted(&fit),
            fit: Arc::new(fit),
        })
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
        self.fit = Arc::default();
        self.dictionaries = None;
        self.chunks = self.chunks.refitted(&self.fit);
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

    /// About how many bytes it takes to hold such a gallery while it is retrained.
    pub fn memory_needed(faces: usize, subjects: usize, dimensions: usize) -> usize {
        let codes = dimensions.next_multiple_of(64) / 2 + 8;
        let spans = 4 * (faces / subjects.max(1)).min(dimensions);
        let held = faces * (4 * dimensions + 8 + 2 * (codes + spans)) + subjects * 700;
        let side = faces.min(EXACT_FACES);
        let sample = (faces * dimensions).min((side * dimensions).max(1 << 24));
        let square = if faces <= EXACT_FACES {
            side
        } else {
            side.min(dimensions)
        }
        .pow(2);
        held + 16 * sample + 56 * square
    }
}
