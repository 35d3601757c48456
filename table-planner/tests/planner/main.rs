//! Tests of the planner that need no generated code.

mod manual;
mod parser;
