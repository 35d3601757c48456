//! The operators, function kernels and execution of typed-table.
//!
//! Nothing here knows of SQL text or of plans: generated code wires these parts together. The modules
//! are layers, and each imports only those before it:
//! [`flow`], [`state`], `kernel`, [`operator`], [`io`], [`checkpoint`], [`execution`], [`api`].
//!
//! This crate is no API, and changes in any release. Use `typed-table`, which has all that is promised.

pub mod api;
pub mod checkpoint;
pub mod execution;
pub mod flow;
pub mod io;
// Its traits would otherwise be listed on the pages of the facade's value types.
#[doc(hidden)]
pub mod kernel;
pub mod operator;
pub mod state;

pub use flow::{Error, ErrorKind, Loss, LossKind, RecordPlace, Result, Summary, excerpt, warn};
