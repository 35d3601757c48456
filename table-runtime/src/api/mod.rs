//! The highest layer: what users hold and call, and their Rust values as inputs and outputs.

mod by_hand;
pub mod custom;
pub mod edit;
pub mod input;
mod job;
pub mod lookup;
mod manual;
pub mod named;
pub mod output;
#[cfg(feature = "parallel")]
mod parallel;
pub mod plan;
mod program;
mod query;
pub mod shape;
pub mod sink;

pub use by_hand::ByHand;
pub use job::{Job, Task};
pub use manual::Manual;
pub use program::Program;
pub use query::{BorrowedQuery, Query};
