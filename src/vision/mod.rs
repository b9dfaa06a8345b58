//! From bytes to feature vectors.

mod error;
pub mod gabor;
mod geometry;
mod intake;
mod models;
mod network;
pub mod photo;
pub mod pixels;
mod stage;
mod view;

pub use self::{
    error::Error,
    geometry::{Detection, Rect},
    intake::{ACCEPTED_FORMATS, ImageFile},
    models::{Hub, ModelOptions, Models, ModelsUnavailable},
    network::{EMBEDDING_VALUES, Networks, RuntimeChoice},
    stage::timed,
};
