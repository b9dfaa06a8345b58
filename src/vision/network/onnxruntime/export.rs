//! Writes a graph as an ONNX model, in the form that ONNX Runtime runs fastest.
//!
//! It keeps its maps in a blocked layout only from one convolution, ReLU or sum to the next, and a
//! PReLU between them would take most of the time. So `PReLU(x)` is written as
//! `(1 − a) · (ReLU(x) + x · a / (1 − a))`, and the factor `1 − a` moves into the next layer.

use prost::Message;

use crate::vision::network::{
    graph::{Graph, Operation},
    layer::{Layer, Scaling},
    onnx::{self, Attribute, Node, Tensor, Value},
};

const INPUT: &str = "image";

/// A model file that takes an NCHW image and gives NHWC maps.
pub struct Exported {
    pub model: Vec<u8>,
    /// The graph's dense layer, which is still to be applied to the model's output, and how many
    /// pixels that has.
    pub dense: Option<(Layer, usize)>,
}

pub fn export(graph: Graph) -> Exported {
    let mut writer = Writer(onnx::Graph::default());
    let mut results = Vec::<String>::new();
    let mut dense = None;
    // What the previous step's result is still to be multiplied by.
    let mut owed = Vec::new();
    for step in graph.steps {
        let input = results.get(step.input).map_or(INPUT, String::as_str);
        let (mut layer, side, groups) = match step.operation {
            Operation::Stem(layer) => (layer, 3, 1),
            Operation::Pointwise(layer) => (layer, 1, 1),
            Operation::Depthwise(layer) => {
                let groups = layer.outputs();
                (layer, 3, groups)
            }
            Operation::MaxPool => {
                let window =
                    ["kernel_shape", "strides"].map(|name| Attribute::integers(name, &[2, 2]));
                results.push(writer.node("MaxPool", &[input], window));
                continue;
            }
            Operation::AddEnlarged(coarse) => {
                let scales = writer.constant(&[4], vec![1.0, 1.0, 2.0, 2.0]);
                let enlarged = writer.node("Resize", &[&results[coarse], &scales], []);
                results.push(writer.node("Add", &[input, &enlarged], []));
                continue;
            }
            Operation::Dense(mut layer) => {
                layer.scale_inputs(&owed);
                let area = layer.fan_in() / owed.len();
                dense = Some((layer, area));
                results.push(input.into());
                continue;
            }
        };
        if groups > 1 {
            for (taps, scaling) in layer.weights.chunks_mut(9).zip(&owed) {
                taps.iter_mut().for_each(|tap| *tap *= scaling.gain);
            }
        } else if !owed.is_empty() {
            layer.scale_inputs(&owed);
        }
        let sums = writer.convolution(input, &layer, side, groups);
        let result;
        (result, owed) = writer.activation(sums, &layer);
        results.push(result);
    }
    for output in graph.outputs {
        let order = Attribute::integers("perm", &[0, 2, 3, 1]);
        let name = writer.node("Transpose", &[&results[output]], [order]);
        writer.0.outputs.push(Value::floats(&name));
    }
    writer.0.inputs.push(Value::floats(INPUT));
    Exported {
        model: onnx::Model::of(writer.0).encode_to_vec(),
        dense,
    }
}

struct Writer(onnx::Graph);

impl Writer {
    fn constant(&mut self, shape: &[usize], floats: Vec<f32>) -> String {
        let name = format!("constant{}", self.0.constants.len());
        self.0.constants.push(Tensor {
            shape: shape.iter().map(|&side| side as i64).collect(),
            element: onnx::FLOAT,
            floats,
            name: name.clone(),
            raw: Vec::new(),
        });
        name
    }

    fn node<const N: usize>(
        &mut self,
        operator: &str,
        inputs: &[&str],
        attributes: [Attribute; N],
    ) -> String {
        let name = format!("map{}", self.0.nodes.len());
        self.0.nodes.push(Node {
            inputs: inputs.iter().map(|&input| input.into()).collect(),
            outputs: vec![name.clone()],
            operator: operator.into(),
            attributes: attributes.into(),
        });
        name
    }

    fn convolution(&mut self, input: &str, layer: &Layer, side: usize, groups: usize) -> String {
        let shape = [layer.outputs(), layer.fan_in() / (side * side), side, side];
        let weights = self.constant(&shape, layer.weights.clone());
        let biases = self.constant(&shape[..1], layer.biases.clone());
        let attributes = [
            Attribute::integer("group", groups),
            Attribute::integers("pads", &[side / 2; 4]),
            Attribute::integers("strides", &[layer.stride; 2]),
        ];
        self.node("Conv", &[input, &weights, &biases], attributes)
    }

    /// Also returns what each channel of the result is still to be multiplied by.
    fn activation(&mut self, sums: String, layer: &Layer) -> (String, Vec<Scaling>) {
        if layer.is_linear() {
            return (sums, Vec::new());
        }
        let positive = self.node("Relu", &[&sums], []);
        if layer.slopes.iter().all(|&slope| slope == 0.0) {
            return (positive, Vec::new());
        }
        let leak = Layer {
            weights: layer
                .slopes
                .iter()
                .map(|slope| slope / (1.0 - slope))
                .collect(),
            biases: vec![0.0; layer.outputs()],
            slopes: Vec::new(),
            stride: 1,
        };
        let leaked = self.convolution(&sums, &leak, 1, layer.outputs());
        let owed = layer.slopes.iter().map(|slope| Scaling {
            gain: 1.0 - slope,
            shift: 0.0,
        });
        (self.node("Add", &[&leaked, &positive], []), owed.collect())
    }
}
