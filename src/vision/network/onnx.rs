//! The part of the ONNX file format that the two models use. Tags are those of `onnx.proto`.

use prost::Message;

pub const FLOAT: i32 = 1;
pub const INT8: i32 = 3;

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(message, required, tag = "7")]
    pub graph: Graph,
    #[prost(message, repeated, tag = "8")]
    pub operator_sets: Vec<OperatorSet>,
}

impl Model {
    pub fn of(graph: Graph) -> Self {
        // The last version whose `Resize` takes its scales alone.
        let operators = OperatorSet {
            domain: String::new(),
            version: 10,
        };
        Self {
            ir_version: 6,
            graph,
            operator_sets: vec![operators],
        }
    }
}

#[derive(Message)]
pub struct OperatorSet {
    #[prost(string, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(message, repeated, tag = "5")]
    pub constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    pub inputs: Vec<Value>,
    #[prost(message, repeated, tag = "12")]
    pub outputs: Vec<Value>,
}

#[derive(Message)]
pub struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    kind: Kind,
}

#[derive(Message)]
struct Kind {
    #[prost(message, required, tag = "1")]
    tensor: TensorKind,
}

#[derive(Message)]
struct TensorKind {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    /// An empty message is a side of any length.
    #[prost(message, repeated, tag = "1")]
    sides: Vec<()>,
}

impl Value {
    /// A four-dimensional tensor of floats, of any size.
    pub fn floats(name: &str) -> Self {
        let tensor = TensorKind {
            element: FLOAT,
            shape: Shape { sides: vec![(); 4] },
        };
        Self {
            name: name.into(),
            kind: Kind { tensor },
        }
    }
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(message, repeated, tag = "5")]
    pub attributes: Vec<Attribute>,
}

impl Node {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|found| found.name == name)
    }
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, tag = "2")]
    pub float: f32,
    #[prost(int64, tag = "3")]
    integer: i64,
    #[prost(int64, repeated, tag = "8")]
    pub integers: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    pub fn integer(name: &str, value: usize) -> Self {
        Self {
            name: name.into(),
            integer: value as i64,
            kind: 2,
            ..Self::default()
        }
    }

    pub fn integers(name: &str, values: &[usize]) -> Self {
        let integers = values.iter().map(|&value| value as i64).collect();
        Self {
            name: name.into(),
            integers,
            kind: 7,
            ..Self::default()
        }
    }
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub element: i32,
    #[prost(float, repeated, tag = "4")]
    pub floats: Vec<f32>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "vec", tag = "9")]
    pub raw: Vec<u8>,
}

impl Tensor {
    /// The values of a float or 8-bit tensor.
    pub fn into_values(self) -> Vec<f32> {
        match self.element {
            INT8 => self.raw.iter().map(|&byte| (byte as i8).into()).collect(),
            FLOAT if self.floats.is_empty() => {
                let words = self.raw.as_chunks().0.iter();
                words.map(|&word| f32::from_le_bytes(word)).collect()
            }
            _ => self.floats,
        }
    }
}
