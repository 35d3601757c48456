//! The function library: values that Flink cannot confirm, and that no input causes a panic.

mod collections;
mod json;
mod numbers;
mod strings;
mod times;
