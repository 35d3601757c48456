//! Rows on which an expression has failed, in a job that is set to go on without them.
//!
//! The planner puts a [`Guarded`](crate::operator::Guarded) around each part that can fail, and only in such a job. All of them
//! write to the job's one [`FailureLog`].

mod log;
mod row;

pub use log::{Failure, FailureLog};
pub use row::{FailedRow, FailedRows};
