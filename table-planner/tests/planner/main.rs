//! Tests of the planner that need no generated code.

mod joins;
mod manual;
mod parser;
mod ranks;
