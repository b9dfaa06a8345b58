//! Face identification by subspace regression, served over HTTP.

pub mod pipeline;
pub mod vision;
pub mod recognition;
