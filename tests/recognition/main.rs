//! The mathematics, through the library's public interface.

mod degenerate;
mod people;
mod reference;
