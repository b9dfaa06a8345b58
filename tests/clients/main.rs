//! The command line, and other products' protocols, against the real server.

#[path = "../support/faces.rs"]
#[allow(dead_code)]
mod faces;
#[path = "../support/server.rs"]
mod server;

mod backup;
mod commands;
mod compreface;
mod deepstack;
mod enroll;
mod forms;
mod shell;
