//! What training learns from the gallery as a whole, and each subject made ready for it.

use std::sync::Arc;

use super::batch::Batch;
use super::decision::{Calibration, Template};
use super::methods::lrc::Span;
use super::methods::{Method, Projection};
use super::parallel::both;
use super::shortlist::Codes;
use super::subject::Subject;
use super::{Recipe, TrainError};

/// Stays valid as subjects come and go. The default has learnt nothing.
#[derive(Default)]
pub struct Fit {
    pub calibration: Calibration,
    pub regressions: Vec<Regression>,
}

/// A method of the `lrc` family, ready to serve.
pub struct Regression {
    pub method: Method,
    pub projection: Projection,
    ridge: f64,
}

/// A subject under one [`Fit`].
pub struct Entry {
    pub subject: Arc<Subject>,
    pub template: Template,
    /// One for each of the fit's regressions.
    pub spans: Box<[Span]>,
}

impl Fit {
    pub fn new(
        subjects: &[&Subject],
        recipe: &Recipe,
        methods: &[Method],
    ) -> Result<Self, TrainError> {
        let regression = |&method: &Method| {
            let ridge = method.ridge(recipe)?;
            let projection = method.projection(recipe, subjects);
            Some(projection.map(|projection| Regression {
                method,
                projection,
                ridge,
            }))
        };
        let (regressions, calibration): (Result<_, _>, _) = both(
            || methods.iter().filter_map(regression).collect(),
            || Calibration::fit(subjects, recipe),
        );
        Ok(Self {
            calibration,
            regressions: regressions?,
        })
    }

    /// The entries of a run of subjects, and the codes of their faces.
    pub fn prepare(&self, subjects: &[Arc<Subject>]) -> (Vec<Arc<Entry>>, Codes) {
        let borrowed: Vec<&Subject> = subjects.iter().map(Arc::as_ref).collect();
        let batch = Batch::gather(&borrowed, usize::MAX);

        let mut spans: Vec<_> = (self.regressions.iter())
            .map(|it| Span::of_each(&batch, &it.projection, it.ridge).into_iter())
            .collect();
        let whitened = self.calibration.whitening.apply(batch);
        let entries = subjects
            .iter()
            .zip(whitened.templates())
            .map(|(subject, template)| {
                let spans = spans
                    .iter_mut()
                    .map(|spans| spans.next().expect("a span per subject"));
                Arc::new(Entry {
                    subject: Arc::clone(subject),
                    template,
                    spans: spans.collect(),
                })
            });
        (entries.collect(), Codes::encode(&whitened))
    }
}
