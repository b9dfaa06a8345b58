//! Every instruction set that this processor has, against the operations' definitions.

use image::RgbImage;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{Cpu, Dense, Graph, Layer, Native, Network, Operation};
use crate::vision::network::graph::Step;

/// Rows of pixels of channels.
type Map = Vec<Vec<Vec<f32>>>;

fn map(
    [width, height]: [usize; 2],
    channels: usize,
    value: impl Fn(usize, usize, usize) -> f32,
) -> Map {
    let pixel = |x, y| (0..channels).map(|channel| value(x, y, channel)).collect();
    (0..height)
        .map(|y| (0..width).map(|x| pixel(x, y)).collect())
        .collect()
}

/// Output `channel` of a layer whose weight number `i` meets `input(i)`.
fn weighted(layer: &Layer, channel: usize, input: impl Fn(usize) -> f32) -> f32 {
    let weights = layer.rows().nth(channel).unwrap().iter().enumerate();
    let sum = weights.map(|(i, weight)| weight * input(i)).sum::<f32>() + layer.biases[channel];
    if sum < 0.0 {
        sum * layer.slopes[channel]
    } else {
        sum
    }
}

fn by_definition(operation: &Operation, input: &Map, earlier: &[Map]) -> Map {
    let (width, height, channels) = (input[0].len(), input.len(), input[0][0].len());
    let tap = |layer: &Layer, x: usize, y: usize, tap: usize, channel: usize| {
        let [x, y] =
            [(x, tap % 3), (y, tap / 3)].map(|(at, tap)| (at * layer.stride + tap).wrapping_sub(1));
        input
            .get(y)
            .and_then(|row| row.get(x))
            .map_or(0.0, |pixel| pixel[channel])
    };
    let reduced = |by: usize| [width / by, height / by];
    match operation {
        Operation::Stem(layer) => map(reduced(layer.stride), layer.outputs(), |x, y, c| {
            weighted(layer, c, |i| tap(layer, x, y, i % 9, i / 9))
        }),
        Operation::Depthwise(layer) => map(reduced(layer.stride), channels, |x, y, c| {
            weighted(layer, c, |i| tap(layer, x, y, i, c))
        }),
        Operation::Pointwise(layer) => map(reduced(1), layer.outputs(), |x, y, c| {
            weighted(layer, c, |i| input[y][x][i])
        }),
        Operation::MaxPool => map(reduced(2), channels, |x, y, c| {
            (0..4)
                .map(|i| input[2 * y + i / 2][2 * x + i % 2][c])
                .fold(f32::MIN, f32::max)
        }),
        Operation::AddEnlarged(coarse) => map(reduced(1), channels, |x, y, c| {
            input[y][x][c] + earlier[*coarse][y / 2][x / 2][c]
        }),
        Operation::Dense(layer) => map([1, 1], layer.outputs(), |_, _, c| {
            weighted(layer, c, |i| {
                input[i / width % height][i % width][i / (width * height)]
            })
        }),
    }
}

fn random_graph(random: &mut StdRng, stem_stride: usize, dense_pixels: usize) -> Graph {
    let mut layer = |inputs: usize, outputs: usize, stride| {
        let mut values = |count| (0..count).map(|_| random.random_range(-1.0..1.0)).collect();
        Layer {
            weights: values(inputs * outputs),
            biases: values(outputs),
            slopes: values(outputs),
            stride,
        }
    };
    let steps = [
        (Operation::Stem(layer(27, 16, stem_stride)), 0),
        (Operation::Depthwise(layer(9, 16, 1)), 0),
        (Operation::Pointwise(layer(16, 32, 1)), 1),
        (Operation::Depthwise(layer(9, 32, 2)), 2),
        (Operation::MaxPool, 3),
        (Operation::AddEnlarged(4), 3),
        (Operation::Pointwise(layer(32, 128, 1)), 5),
        (Operation::Depthwise(layer(9, 128, 1)), 6),
        (Operation::Pointwise(layer(32, 64, 1)), 4),
        (Operation::Dense(layer(64 * dense_pixels, 128, 1)), 8),
        (Operation::Pointwise(layer(128, 128, 1)), 7),
    ];
    let mut graph = Graph {
        black: 100.0,
        gain: 0.01,
        steps: Vec::new(),
        outputs: vec![4, 7, 9, 10],
    };
    graph
        .steps
        .extend(steps.map(|(operation, input)| Step { operation, input }));
    graph
}

#[test]
fn every_instruction_set_follows_the_definitions() {
    let mut random = StdRng::seed_from_u64(1);
    // From a single pixel at the end to rows longer than a band.
    for (width, height, stride) in [(4, 4, 1), (36, 44, 1), (88, 72, 2), (260, 12, 1)] {
        let graph = random_graph(&mut random, stride, width * height / (16 * stride * stride));
        let image = RgbImage::from_fn(width as u32, height as u32, |_, _| {
            image::Rgb(random.random())
        });
        let levels = map([width, height], 3, |x, y, c| {
            (f32::from(image[(x as u32, y as u32)][c]) - graph.black) * graph.gain
        });
        let mut maps = Vec::new();
        for step in &graph.steps {
            let input = maps.get(step.input).unwrap_or(&levels);
            maps.push(by_definition(&step.operation, input, &maps));
        }
        for cpu in Cpu::available() {
            let results = Native::on(cpu, &graph).run(&image).unwrap();
            for (result, &step) in results.iter().zip(&graph.outputs) {
                let expected = maps[step].concat().concat();
                let largest = expected
                    .iter()
                    .fold(0f32, |largest, value| largest.max(value.abs()));
                assert_eq!(result.len(), expected.len());
                let rounded = step >= 9 && cpu.prefers_integers();
                let tolerance = largest * if rounded { 0.05 } else { 1e-4 };
                let close = |(a, b): (&f32, &f32)| (a - b).abs() < tolerance;
                assert!(
                    result.iter().zip(&expected).all(close),
                    "step {step} of {width}×{height} on {cpu:?}"
                );
            }
        }
    }
}

/// The worst case for 16-bit sums: every input at its top level, and every weight of one sign.
#[test]
fn rounded_sums_do_not_overflow() {
    for sign in [1.0, -1.0] {
        let layer = Layer {
            weights: vec![sign; 256 * 128],
            biases: vec![0.0; 128],
            slopes: vec![1.0; 128],
            stride: 1,
        };
        let sums = Dense::new(&layer, 1).apply(&[1.0; 256]);
        assert!(
            sums.iter()
                .all(|sum| (sum * sign / 256.0 - 1.0).abs() < 0.04),
            "{sums:?}"
        );
    }
}
