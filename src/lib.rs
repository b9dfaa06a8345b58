//! Face identification by subspace regression, served over HTTP.

pub mod pipeline;
pub mod recognition;
pub mod vision;
