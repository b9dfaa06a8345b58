//! From bytes to feature vectors.

pub mod gabor;
pub mod pixels;
