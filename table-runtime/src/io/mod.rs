//! The contracts of sources, sinks and lookup tables, and what a job shares with those who control it.

pub mod background;
mod consistency;
pub mod control;
pub mod lookup;
pub mod option_value;
mod recovery;
pub mod sink;
pub mod source;
pub mod stdout;

pub use crate::flow::disk::Disk;
pub use consistency::Consistency;
pub use recovery::Recovery;
