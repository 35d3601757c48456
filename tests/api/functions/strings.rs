//! Functions of strings.
