//! The pure-Rust runtime: a small executor for the few operations of the two networks.

mod pass;
mod product;
mod rounding;
mod rows;
mod simd;
#[cfg(target_arch = "x86_64")]
mod x86;

use image::RgbImage;

use self::{
    pass::Pass,
    product::{Multiply, Product, Rounded},
    rows::Filters,
    simd::{Block, Cpu},
};
use super::{
    Network,
    graph::{Graph, Operation},
    layer::Layer,
};
use crate::vision::Error;

/// An operation with its weights laid out for the processor.
enum Prepared {
    Stem {
        product: Product,
        stride: usize,
    },
    Pointwise(Product),
    Depthwise {
        filters: Vec<Filters>,
        stride: usize,
    },
    MaxPool,
    AddEnlarged(usize),
    Dense(Product),
}

struct Step {
    operation: Prepared,
    input: usize,
    /// How many blocks a pixel of the result has.
    blocks: usize,
    /// Whether the result is needed whole, and not just a few rows at a time.
    kept: bool,
}

pub struct Native {
    cpu: Cpu,
    black: f32,
    gain: f32,
    steps: Vec<Step>,
    outputs: Vec<usize>,
}

impl Native {
    pub fn new(graph: &Graph) -> Self {
        Self::on(Cpu::best(), graph)
    }

    /// Whether there are kernels written for this processor. With them it beats ONNX Runtime.
    pub fn is_tuned() -> bool {
        Cpu::best().prefers_integers()
    }

    fn on(cpu: Cpu, graph: &Graph) -> Self {
        let mut steps = Vec::<Step>::new();
        for (index, step) in graph.steps.iter().enumerate() {
            let input_blocks = steps.get(step.input).map_or(0, |input| input.blocks);
            let operation = match &step.operation {
                Operation::Stem(layer) => Prepared::Stem {
                    product: Product::new(layer, 9, cpu),
                    stride: layer.stride,
                },
                Operation::Pointwise(layer) => Prepared::Pointwise(Product::new(layer, 1, cpu)),
                Operation::Depthwise(layer) => Prepared::Depthwise {
                    filters: Filters::of(layer),
                    stride: layer.stride,
                },
                Operation::MaxPool => Prepared::MaxPool,
                &Operation::AddEnlarged(coarse) => {
                    steps[coarse].kept = true;
                    Prepared::AddEnlarged(coarse)
                }
                Operation::Dense(layer) => {
                    steps[step.input].kept = true;
                    let area = layer.fan_in() / (input_blocks * simd::LANES);
                    Prepared::Dense(Product::new(layer, area, cpu))
                }
            };
            let readers = graph.steps[1..]
                .iter()
                .filter(|reader| reader.input == index);
            steps.push(Step {
                blocks: match &operation {
                    Prepared::Stem { product, .. }
                    | Prepared::Pointwise(product)
                    | Prepared::Dense(product) => product.blocks(),
                    _ => input_blocks,
                },
                operation,
                input: step.input,
                kept: readers.count() > 1 || graph.outputs.contains(&index),
            });
        }
        Self {
            cpu,
            black: graph.black,
            gain: graph.gain,
            steps,
            outputs: graph.outputs.clone(),
        }
    }
}

impl Network for Native {
    fn run(&self, image: &RgbImage) -> Result<Vec<Vec<f32>>, Error> {
        let mut pass = Pass::new(self, image);
        Ok(self.outputs.iter().map(|&step| pass.result(step)).collect())
    }

    fn bytes_per_pixel(&self) -> usize {
        24
    }
}

/// A dense layer by itself.
pub struct Dense(Product, Cpu);

impl Dense {
    pub fn new(layer: &Layer, area: usize) -> Self {
        let cpu = Cpu::best();
        Self(Product::new(layer, area, cpu), cpu)
    }

    pub fn apply(&self, map: &[f32]) -> Vec<f32> {
        let Self(product, cpu) = self;
        let mut output = vec![Block::default(); product.blocks()];
        cpu.run(Multiply {
            product,
            input: &Block::all(map),
            output: &mut output,
            rounded: &mut Rounded::default(),
        });
        bytemuck::cast_slice(&output).to_vec()
    }
}

#[cfg(test)]
mod tests;
