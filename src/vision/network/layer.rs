//! Reads a model file's weights as a list of layers, with everything linear folded into them.

use std::collections::HashMap;

use anyhow::{Context, Result};
use prost::Message;

use super::onnx::{Model, Node};

/// Smaller weights belong to dead channels, and their products are subnormal: slow on many CPUs.
const NEGLIGIBLE: f32 = 1e-12;

/// Weighted sums, each followed by `x ↦ max(x, 0) + slope · min(x, 0)`.
#[derive(Debug, Clone, Default)]
pub struct Layer {
    /// A row for each output, in ONNX's order: channel, then y, then x.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
    /// 0 for a ReLU, 1 for no activation.
    pub slopes: Vec<f32>,
    pub stride: usize,
}

impl Layer {
    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    pub fn fan_in(&self) -> usize {
        self.weights.len() / self.outputs()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.weights.chunks(self.fan_in())
    }

    pub fn is_linear(&self) -> bool {
        self.slopes.iter().all(|&slope| slope == 1.0)
    }

    /// One layer with the outputs of all, which must share their input.
    pub fn stacked<'a>(layers: impl IntoIterator<Item = &'a Self>) -> Self {
        layers.into_iter().fold(Self::default(), |mut all, layer| {
            all.weights.extend(&layer.weights);
            all.biases.extend(&layer.biases);
            all.slopes.extend(&layer.slopes);
            all.stride = layer.stride;
            all
        })
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = (&mut [f32], &mut f32)> {
        let fan_in = self.fan_in();
        self.weights.chunks_mut(fan_in).zip(&mut self.biases)
    }

    fn scale_outputs(&mut self, channels: &[Scaling]) {
        for ((row, bias), scaling) in self.rows_mut().zip(channels) {
            row.iter_mut().for_each(|weight| *weight *= scaling.gain);
            *bias = *bias * scaling.gain + scaling.shift;
        }
    }

    pub fn scale_inputs(&mut self, channels: &[Scaling]) {
        let area = self.fan_in() / channels.len();
        for (row, bias) in self.rows_mut() {
            for (weights, scaling) in row.chunks_mut(area).zip(channels) {
                *bias += scaling.shift * weights.iter().sum::<f32>();
                weights
                    .iter_mut()
                    .for_each(|weight| *weight *= scaling.gain);
            }
        }
    }
}

/// What a batch normalisation does to one channel.
pub struct Scaling {
    pub gain: f32,
    pub shift: f32,
}

/// The convolutions and matrix products of a model, in the file's order.
pub fn read(file: &[u8]) -> Result<Vec<Layer>> {
    let graph = Model::decode(file)?.graph;
    let constants = graph.constants.into_iter().map(|tensor| {
        let rows = tensor.shape.first().map_or(1, |&rows| rows as usize);
        (tensor.name.clone(), (rows, tensor.into_values()))
    });
    let mut constants = Constants(constants.collect());
    let mut layers = Vec::<Layer>::new();
    // A normalisation that follows an activation can only be folded into the next layer.
    let mut pending = None::<Vec<Scaling>>;
    for node in &graph.nodes {
        match (node.operator.as_str(), layers.last_mut()) {
            ("DequantizeLinear", _) => constants.dequantise(node)?,
            ("Reshape", _) => constants.rename(node),
            ("Conv" | "Gemm", _) => {
                let mut layer = constants.layer(node)?;
                if let Some(scalings) = pending.take() {
                    layer.scale_inputs(&scalings);
                }
                layers.push(layer);
            }
            ("BatchNormalization", Some(last)) if last.is_linear() => {
                last.scale_outputs(&constants.scalings(node)?);
            }
            ("BatchNormalization", _) => pending = Some(constants.scalings(node)?),
            ("Relu", Some(last)) => last.slopes.fill(0.0),
            ("PRelu", Some(last)) => last.slopes = constants.take(node, 1)?.1,
            _ => {}
        }
    }
    for layer in &mut layers {
        for values in [&mut layer.weights, &mut layer.biases, &mut layer.slopes] {
            for value in values {
                *value = if value.abs() < NEGLIGIBLE {
                    0.0
                } else {
                    *value
                };
            }
        }
    }
    Ok(layers)
}

/// Each constant's number of rows, and its values.
struct Constants(HashMap<String, (usize, Vec<f32>)>);

impl Constants {
    fn take(&mut self, node: &Node, input: usize) -> Result<(usize, Vec<f32>)> {
        let constant = node.inputs.get(input).and_then(|name| self.0.remove(name));
        constant.with_context(|| format!("a {} lacks its input {input}", node.operator))
    }

    fn rename(&mut self, node: &Node) {
        if let Ok(constant) = self.take(node, 0) {
            self.0.insert(node.outputs[0].clone(), constant);
        }
    }

    fn dequantise(&mut self, node: &Node) -> Result<()> {
        let (rows, mut values) = self.take(node, 0)?;
        let (scales, zeros) = (self.take(node, 1)?.1, self.take(node, 2)?.1);
        let block = values.len() / scales.len();
        for ((block, scale), zero) in values.chunks_mut(block).zip(scales).zip(zeros) {
            block
                .iter_mut()
                .for_each(|value| *value = (*value - zero) * scale);
        }
        self.0.insert(node.outputs[0].clone(), (rows, values));
        Ok(())
    }

    fn layer(&mut self, node: &Node) -> Result<Layer> {
        let (outputs, weights) = self.take(node, 1)?;
        let strides = node.attribute("strides");
        Ok(Layer {
            weights,
            biases: self
                .take(node, 2)
                .map_or(vec![0.0; outputs], |biases| biases.1),
            slopes: vec![1.0; outputs],
            stride: strides.map_or(1, |strides| strides.integers[0] as usize),
        })
    }

    fn scalings(&mut self, node: &Node) -> Result<Vec<Scaling>> {
        let epsilon = node.attribute("epsilon").map_or(1e-5, |found| found.float);
        let (gains, shifts) = (self.take(node, 1)?.1, self.take(node, 2)?.1);
        let (means, variances) = (self.take(node, 3)?.1, self.take(node, 4)?.1);
        let scaling = |channel: usize| {
            let gain = gains[channel] / (variances[channel] + epsilon).sqrt();
            let shift = shifts[channel] - gain * means[channel];
            Scaling { gain, shift }
        };
        Ok((0..gains.len()).map(scaling).collect())
    }
}
