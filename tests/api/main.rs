//! Tests through the public API, in one binary.

mod aggregate_functions;
mod aggregates;
mod bindings;
mod bridges;
mod changes;
mod csv_files;
mod custom_types;
mod derive;
mod dynamic_rows;
mod edits;
mod errors;
mod execution;
mod expressions;
mod flights;
mod functions;
mod joins;
mod results;
mod scripts;
mod set_operations;
mod state;
mod support;
mod updating_inputs;
mod user_functions;
mod views;
mod watermarks;
mod windows;
