//! From bytes to feature vectors.

mod error;
pub mod gabor;
mod geometry;
pub mod intake;
mod models;
mod network;
pub mod pixels;

pub use self::{
    error::Error,
    geometry::{Detection, Rect},
    models::{ModelOptions, Models, ModelsUnavailable},
    network::{Networks, RuntimeChoice},
};
