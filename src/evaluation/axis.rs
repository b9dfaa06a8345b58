//! A chart's x axis. The library's logarithmic one crowds and repeats its labels.

use std::ops::Range;

use plotters::coord::{
    ranged1d::{DefaultFormatting, KeyPointHint, Ranged},
    types::RangedCoordf64,
};

const MOST_LABELS: usize = 9;

pub struct Axis {
    pub range: Range<f64>,
    pub logarithmic: bool,
}

impl Axis {
    fn place(&self, value: f64) -> f64 {
        if self.logarithmic {
            value.log10()
        } else {
            value
        }
    }

    fn places(&self) -> RangedCoordf64 {
        (self.place(self.range.start)..self.place(self.range.end)).into()
    }

    /// These multiples of each power of ten, where they are on the axis.
    fn multiples(&self, factors: &[f64]) -> Vec<f64> {
        let Range { start, end } = self.range;
        let powers = (start.log10().floor() as i32..=end.log10().ceil() as i32)
            .flat_map(|power| factors.iter().map(move |it| it * 10f64.powi(power)));
        let within = |value: &f64| (start * 0.999..end * 1.001).contains(value);
        powers.filter(within).collect()
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        self.places().map(&self.place(*value), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.logarithmic || hint.max_num_points() == 0 {
            return self.places().key_points(hint);
        }
        let labels = self.multiples(&[1.0, 2.0, 5.0]);
        match labels.len() {
            ..2 => vec![self.range.start, self.range.end],
            2..=MOST_LABELS => labels,
            _ => self.multiples(&[1.0]),
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}
