//! Counts a model's mistakes.

use facespan::recognition::{Method, Model, Query, SubjectId};

use crate::people::{Vector, query};

/// Probes of enrolled people with their subjects, and probes of strangers.
#[derive(Default)]
pub struct Probes {
    pub genuine: Vec<(SubjectId, Vector)>,
    pub strangers: Vec<Vector>,
}

/// In per cent.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Strangers given a name.
    pub fpir: f64,
    /// Enrolled people's probes not given their own name.
    pub fnir: f64,
}

pub fn first_only(method: Method) -> Query {
    Query {
        top: 1,
        ..query(method)
    }
}

pub fn percent<T>(items: &[T], counts: impl Fn(&T) -> bool) -> f64 {
    100.0 * items.iter().filter(|it| counts(it)).count() as f64 / items.len().max(1) as f64
}

impl Probes {
    pub fn rates(&self, model: &Model, method: Method) -> Rates {
        let named = |probe: &Vector| {
            let ranking = model.identify(probe, &first_only(method));
            ranking.named().map(|first| first.subject)
        };
        Rates {
            fpir: percent(&self.strangers, |probe| named(probe).is_some()),
            fnir: percent(&self.genuine, |(id, probe)| named(probe) != Some(*id)),
        }
    }
}

impl Rates {
    pub fn mean(all: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> f64| all.iter().map(part).sum::<f64>() / all.len() as f64;
        Self {
            fpir: mean(|it| it.fpir),
            fnir: mean(|it| it.fnir),
        }
    }

    /// Also prints the rates, which `--nocapture` shows.
    #[track_caller]
    pub fn assert_within(self, fpir: f64, fnir: f64, case: &str) {
        let figures = format!("{case}: FPIR {:.2}%, FNIR {:.2}%", self.fpir, self.fnir);
        println!("{figures}");
        assert!(self.fpir <= fpir && self.fnir <= fnir, "{figures}");
    }
}
