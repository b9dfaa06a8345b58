//! Face identification by subspace regression, served over HTTP.
//!
//! `docs/architecture.md` maps the modules. The library exists for the binary, its tests and its
//! benchmarks; the stable interfaces are HTTP and the command line.

pub mod cli;
pub mod config;
pub mod error;
pub mod evaluation;
pub mod gallery;
pub mod http;
pub mod pipeline;
pub mod recognition;
pub mod store;
mod telemetry;
pub mod vision;
