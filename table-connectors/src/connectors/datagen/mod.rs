//! The `datagen` connector: random values and sequences, at a steady rate.

pub mod builder;
pub mod descriptor;
mod pace;
mod source;
mod values;

pub use source::DatagenSource;
