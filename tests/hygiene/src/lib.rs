//! Every macro and attribute of typed-table, where generated code has the hardest time: the
//! dependency is renamed, lints are strict, and well-known names mean other things.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, unreachable_pub)]
#![deny(future_incompatible, let_underscore, rust_2018_idioms, rust_2024_compatibility)]
#![deny(single_use_lifetimes, trivial_casts, trivial_numeric_casts, unnameable_types)]
#![deny(unused_lifetimes, unused_macro_rules, unused_qualifications, unused_results)]
#![deny(clippy::all, clippy::pedantic)]

mod decoys;
pub mod descriptors;
pub mod functions;
pub mod named;
#[cfg(test)]
mod queries;
pub mod tables;
