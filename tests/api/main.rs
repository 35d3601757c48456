//! Tests through the public API, in one binary.

mod aggregate_functions;
mod aggregates;
mod async_sinks;
mod batch_order;
mod bindings;
#[cfg(all(target_os = "linux", feature = "parallel"))]
mod bounded_output;
mod bridges;
mod changelogs;
mod changes;
mod checkpoints;
mod connectors;
mod custom_types;
mod derive;
mod dynamic_rows;
mod edits;
mod errors;
mod execution;
mod expressions;
mod failed_rows;
mod flights;
mod functions;
mod joins;
mod layers;
mod named;
mod overflow;
#[cfg(feature = "parallel")]
mod parallel;
mod plain_decimals;
mod ranks_by_arrival;
mod results;
mod rust_sinks;
mod scripts;
mod set_operations;
mod shared_steps;
mod state;
mod subqueries;
mod subscriptions;
mod support;
mod table_api;
mod table_functions;
mod time;
mod top_n;
mod user_aggregates;
mod user_functions;
mod views;
