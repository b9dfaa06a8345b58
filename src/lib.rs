//! Face identification by subspace regression, served over HTTP.

pub mod vision;
