//! Tests through the public API, in one binary.

mod aggregates;
mod csv_files;
mod derive;
mod errors;
mod execution;
mod expressions;
mod flights;
mod functions;
mod results;
mod scripts;
mod support;
mod windows;
