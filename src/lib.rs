//! Flink's streaming SQL as a Rust library.
