//! Several real servers on one PostgreSQL database.

mod agreement;
mod cluster;
mod connecting;
mod crashes;
mod cut_off;
mod people;
#[path = "../support/postgres.rs"]
mod postgres;
#[path = "../support/relay.rs"]
mod relay;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/vectors.rs"]
mod vectors;
