//! The operators, function kernels and driver of typed-table.
