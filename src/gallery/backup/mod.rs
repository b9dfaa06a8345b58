//! Export, and import of an export or of a bulk load. Both stream NDJSON.

mod export;
mod format;
mod import;
mod lines;
mod reader;
mod staging;

pub use self::import::{ImportMode, ImportOptions, Imported};
