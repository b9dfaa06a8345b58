//! From files as people really send them to faces and features.

#[path = "../support/faces.rs"]
#[allow(dead_code, reason = "only the drawings are used")]
mod faces;
#[path = "../support/server.rs"]
mod server;

mod damage;
mod download;
mod files;
mod formats;
mod memory;
mod photos;
mod runtimes;
mod scenes;
