//! Functions of times.
