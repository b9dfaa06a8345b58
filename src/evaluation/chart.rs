//! Draws lines as SVG.

use std::ops::Range;

use plotters::prelude::*;

use super::{Plot, axis::Axis};

const WIDTH: u32 = 640;
const HEIGHT: u32 = 420;
const LEGEND_WIDTH: u32 = 170;
/// A line of this few points shows where they are.
const MOST_DOTS: usize = 12;
const FONT: &str = "sans-serif";
/// Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(140, 140, 140),
    RGBColor(0, 0, 0),
];

pub struct Chart<'a> {
    pub title: String,
    pub x: &'a str,
    /// Of a percentage.
    pub y: &'a str,
    /// An error's axis starts at 0%, and any other ends at 100%.
    pub is_error: bool,
    /// Whether the x axis is.
    pub logarithmic: bool,
    pub series: Vec<Series>,
}

pub struct Series {
    pub label: String,
    /// A place in the palette.
    pub colour: usize,
    pub points: Vec<(f64, f64)>,
}

impl Series {
    fn style(&self) -> ShapeStyle {
        COLOURS[self.colour % COLOURS.len()]
            .filled()
            .stroke_width(2)
    }
}

impl Chart<'_> {
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string succeeds");
        svg
    }

    fn extent(&self, part: fn(&(f64, f64)) -> f64) -> Range<f64> {
        let values = self.series.iter().flat_map(|line| &line.points).map(part);
        values.clone().fold(f64::MAX, f64::min)..values.fold(0.0, f64::max)
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let x = Some(self.extent(|point| point.0)).filter(|it| !it.is_empty());
        let x = Axis {
            range: x.unwrap_or(1.0..100.0),
            logarithmic: self.logarithmic,
        };
        let Range { start, end } = self.extent(|point| point.1);
        let (low, high) = match self.is_error {
            true => (0.0, end.max(1.0)),
            false => (start.min(99.0), 100.0),
        };
        let padding = (high - low) * 0.03;
        let y = low - padding..high + padding;

        let canvas = SVGBackend::with_string(svg, (WIDTH, HEIGHT)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (area, legend) = canvas.split_horizontally(WIDTH - LEGEND_WIDTH);
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, (FONT, 20))
            .margin(14)
            .x_label_area_size(42)
            .y_label_area_size(54)
            .build_cartesian_2d(x, y)?;
        let tidy = |value: &f64| ((value * 1e9).round() / 1e9 + 0.0).to_string();
        chart
            .configure_mesh()
            .x_desc(self.x)
            .y_desc(self.y)
            .x_labels(10)
            .x_label_formatter(&tidy)
            .y_label_formatter(&tidy)
            .label_style((FONT, 15))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.12))
            .draw()?;

        // Lines often coincide, and the first matters most, so it goes on top.
        for line in self.series.iter().rev() {
            let dot = if line.points.len() <= MOST_DOTS { 3 } else { 0 };
            let drawn = LineSeries::new(line.points.iter().copied(), line.style());
            chart.draw_series(drawn.point_size(dot))?;
        }
        let mut top = 50;
        for line in &self.series {
            let style = line.style();
            legend.draw(&PathElement::new([(0, top + 5), (18, top + 5)], style))?;
            for word in line.label.split(' ') {
                legend.draw(&Text::new(word, (24, top), (FONT, 14)))?;
                top += 14;
            }
            top += 5;
        }
        Ok(canvas.present()?)
    }
}

/// The plots as one SVG document, two to a row.
pub fn side_by_side(plots: &[Plot]) -> String {
    let panels = (0..).zip(plots).map(|(place, plot): (u32, _)| {
        let (x, y) = (place % 2 * WIDTH, place / 2 * HEIGHT);
        format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", plot.svg)
    });
    let (width, height) = (2 * WIDTH, plots.len().div_ceil(2) as u32 * HEIGHT);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        panels.collect::<String>()
    )
}
