//! The migration from format 1, which release 0.1 wrote. No other module knows that format.

mod decimals;
mod file;
mod inputs;
mod meanings;

pub use decimals::*;
pub(super) use file::{VERSION, commit_part_files, contents};
pub(super) use inputs::upgrade_input;
pub(super) use meanings::describe_as_released;
pub use meanings::{Migration, ReleasedPart};
