//! The two networks' wiring, in the few operations that a runtime has to provide.
//!
//! The model files are pinned by their checksums, so only their weights are read from them.

use anyhow::{Result, ensure};

use super::layer::{self, Layer};

pub enum Operation {
    /// A 3×3 convolution of the RGB image.
    Stem(Layer),
    /// A 1×1 convolution.
    Pointwise(Layer),
    /// A 3×3 convolution of each channel by itself.
    Depthwise(Layer),
    /// The largest of each 2×2 pixels.
    MaxPool,
    /// Adds the result of that step, enlarged twofold.
    AddEnlarged(usize),
    /// Weighted sums of the whole input.
    Dense(Layer),
}

pub struct Step {
    pub operation: Operation,
    /// The step whose result this one takes; the stem takes the image.
    pub input: usize,
}

#[derive(Default)]
pub struct Graph {
    /// The network takes `(level - black) * gain`.
    pub black: f32,
    pub gain: f32,
    pub steps: Vec<Step>,
    pub outputs: Vec<usize>,
}

impl Graph {
    /// Gives a map at each of the strides 8, 16 and 32, with 16 values a cell: the class and
    /// object logits, 4 for the box and 10 for the landmarks.
    pub fn yunet(file: &[u8]) -> Result<Self> {
        let mut layers = layer::read(file)?;
        ensure!(layers.len() == 53, "this is not YuNet");
        let heads = layers.split_off(29);
        // It was trained on BGR.
        for filter in layers[0].weights.chunks_mut(27) {
            let (blue, rest) = filter.split_at_mut(9);
            blue.swap_with_slice(&mut rest[9..]);
        }
        let mut layers = layers.into_iter();
        let mut graph = Self {
            gain: 1.0,
            ..Self::default()
        };
        let stem = graph.extend(0, layers.by_ref().take(3));
        let mut last = stem;
        let [_, fine, middle, coarse] = [8, 4, 4, 6].map(|count| {
            let pooled = graph.push(Operation::MaxPool, last);
            last = graph.extend(pooled, layers.by_ref().take(count));
            last
        });
        let [middle, fine] = [middle, fine].map(|finer| {
            let merged = graph.push(Operation::AddEnlarged(last), finer);
            last = graph.extend(merged, layers.by_ref().take(2));
            last
        });
        for (level, map) in [fine, middle, coarse].into_iter().enumerate() {
            // The file has a pair of layers for each level of class, box, object and landmarks.
            let head =
                |half| Layer::stacked([0, 2, 1, 3].map(|kind| &heads[kind * 6 + level * 2 + half]));
            let output = graph.extend(map, [head(0), head(1)]);
            graph.outputs.push(output);
        }
        Ok(graph)
    }

    /// Gives the embedding of a 112×112 face.
    pub fn sface(file: &[u8]) -> Result<Self> {
        let mut layers = layer::read(file)?;
        ensure!(layers.len() == 28, "this is not SFace");
        let dense = layers.remove(27);
        let mut graph = Self {
            black: 127.5,
            gain: 1.0 / 128.0,
            ..Self::default()
        };
        let map = graph.extend(0, layers);
        graph.outputs = vec![graph.push(Operation::Dense(dense), map)];
        Ok(graph)
    }

    fn push(&mut self, operation: Operation, input: usize) -> usize {
        self.steps.push(Step { operation, input });
        self.steps.len() - 1
    }

    /// Adds a chain of convolutions, and returns its last step.
    fn extend(&mut self, input: usize, layers: impl IntoIterator<Item = Layer>) -> usize {
        layers.into_iter().fold(input, |input, layer| {
            let operation = match layer.fan_in() {
                27 => Operation::Stem(layer),
                9 => Operation::Depthwise(layer),
                _ => Operation::Pointwise(layer),
            };
            self.push(operation, input)
        })
    }
}
