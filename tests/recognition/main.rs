//! The mathematics, through the library's public interface.

mod decision;
mod degenerate;
mod literal;
mod people;
mod rates;
mod reference;
mod snapshots;
