//! Measures the methods on labelled faces, for the command line and the API alike.
//!
//! Every figure comes from the [`Model`] that serves identifications, trained on part of the faces
//! and asked about the rest. `docs/accuracy.md` defines the rates.

mod audit;
mod axis;
mod chart;
pub mod folder;
mod options;
mod plot;
mod report;
mod sample;
mod split;
mod sweep;
mod tally;
mod trial;

pub use self::{
    audit::Names,
    chart::side_by_side,
    options::{Options, SplitOrder},
    report::{Duplicate, Mislabelled, OpenSet, Outcome, Plot, Report, Spread},
    split::{Dataset, Person},
};
use self::{sweep::Variant, tally::Tally, trial::Trials};
use crate::recognition::{Method, Model, Recipe, SubjectId, TrainError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    InvalidOptions(String),
    #[error("there are no faces to evaluate; enrol some first")]
    NoFaces,
    #[error("the evaluation was cancelled")]
    Cancelled,
    #[error(transparent)]
    Training(#[from] TrainError),
}

/// Lets the caller follow a long evaluation, and end it.
#[derive(Clone, Copy)]
pub struct Monitor<'a> {
    /// Takes the trainings done, and their total.
    pub progress: &'a dyn Fn(usize, usize),
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Monitor<'_> {
    fn check(self) -> Result<(), Error> {
        match (self.cancelled)() {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }
}

/// Evaluates a live gallery, or a seeded sample of a large one.
pub fn evaluate_gallery(
    model: &Model,
    recipe: &Recipe,
    names: &dyn Fn(SubjectId) -> String,
    options: &Options,
    cancelled: &dyn Fn() -> bool,
) -> Result<Report, Error> {
    let names = Names {
        subject: names,
        face: &|id| id.to_string(),
    };
    let monitor = Monitor {
        progress: &|_, _| (),
        cancelled,
    };
    let dataset = sample::of(model, options.seed);
    let larger = Some(model).filter(|model| dataset.faces() < model.faces());
    let mut report = evaluate(&dataset, larger, recipe, names, options, monitor)?;
    if larger.is_some() {
        report.notes.push(format!(
            "The rates come from a sample: {} of {} faces, and {} of {} subjects. Among all the \
             subjects, expect more errors.",
            dataset.faces(),
            model.faces(),
            dataset.people.len(),
            model.subjects(),
        ));
    }
    Ok(report)
}

/// Evaluates all of a dataset.
pub fn evaluate_dataset(
    dataset: &Dataset,
    recipe: &Recipe,
    names: Names,
    options: &Options,
    monitor: Monitor,
) -> Result<Report, Error> {
    evaluate(dataset, None, recipe, names, options, monitor)
}

/// About how many bytes [`evaluate_gallery`] takes, beside the gallery itself.
pub fn memory_needed(model: &Model, options: &Options) -> usize {
    let dimensions = model.dimensions().unwrap_or(0);
    let faces = model.faces().min(sample::capacity(dimensions));
    let copy = faces * dimensions * size_of::<f32>();
    let scores = options.trainings() * sample::MOST_PROBES * 2 * size_of::<f32>();
    let index = model.subjects() * size_of::<(SubjectId, usize)>() * 2;
    let training = Model::memory_needed(faces, model.subjects().min(faces), dimensions);
    2 * copy + scores + index + training + Model::dictionary_memory(faces, [Method::Ktsrc])
}

/// `larger` is the gallery that `dataset` is a sample of, if it is one.
fn evaluate(
    dataset: &Dataset,
    larger: Option<&Model>,
    recipe: &Recipe,
    names: Names,
    options: &Options,
    monitor: Monitor,
) -> Result<Report, Error> {
    let variants = options.variants(recipe)?;
    let first = dataset.people.first().ok_or(Error::NoFaces)?;
    let dimensions = first.faces[0].features.len();
    let mut report = Report::new(dataset, options);
    if options.audit {
        // One face hardly sways a large gallery's fit, and another fit would double its memory.
        let model = match larger {
            Some(model) => model.clone(),
            None => audit::impartial_model(dataset, recipe)?,
        };
        audit::run(&model, names, options.seed, monitor, &mut report)?;
    }
    if let Some(obstacle) = dataset.obstacle() {
        report.notes.push(obstacle.to_owned());
        return Ok(report);
    }

    report.splits = dataset.distinct_splits(options);
    let curves = match options.plots {
        true => Variant::curves(&variants, dataset.enrolled(options), dimensions),
        false => Vec::new(),
    };
    let [mut rows, mut curves] = [variants, curves]
        .map(|variants| Vec::from_iter(variants.into_iter().map(|it| (it, Tally::default()))));
    let trials = Trials {
        dataset,
        options,
        monitor,
    };
    trials.run(report.splits, &mut rows, &mut curves)?;
    report.results = Vec::from_iter(rows.iter().map(|(variant, tally)| tally.outcome(variant)));
    if !dataset.has_strangers() {
        let note = "FPIR and FNIR were measured with half the subjects enrolled, and the others as strangers.";
        report.notes.push(note.to_owned());
    }
    if !(report.mislabelled.is_empty() && report.duplicates.is_empty()) {
        let note = "Wrong labels and duplicates count as errors: correct them, and measure again.";
        report.notes.push(note.to_owned());
    }
    if options.plots {
        report.plots = plot::all(&rows, &curves);
    }
    Ok(report)
}
