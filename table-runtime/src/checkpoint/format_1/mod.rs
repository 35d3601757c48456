//! The migration from format 1, which release 0.1 wrote. No other module knows that format.

mod decimals;

pub use decimals::*;
