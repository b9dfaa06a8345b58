//! The mathematics, through the library's public interface.

mod decision;
mod degenerate;
mod literal;
mod open_set;
mod people;
mod priors;
mod rates;
mod reference;
mod sets;
mod snapshots;
