//! Face identification by subspace regression, served over HTTP.

pub mod cli;
pub mod evaluation;
pub mod pipeline;
pub mod recognition;
pub mod vision;
