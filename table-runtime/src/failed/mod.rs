//! Rows on which an expression has failed, in a job that is set to go on without them.
//!
//! The planner puts a [`Guarded`] around each part that can fail, and only in such a job. All of them
//! write to the job's one [`FailureLog`].

mod guarded;
mod log;
mod row;
mod updates;

pub use guarded::{Guarded, Scope};
pub use log::{Failure, FailureLog};
pub use row::{FailedRow, FailedRows};
pub use updates::Updates;
