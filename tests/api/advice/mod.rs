//! Follows the advice about Rust that the macros and the traits give. Each comment quotes a piece of it.
//! `tests/ui` has the messages, and the planner's tests follow the advice about SQL.

mod bindings;
mod functions;
mod outputs;
mod types;
