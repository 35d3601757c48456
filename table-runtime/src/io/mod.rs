//! The contracts of sources, sinks and lookup tables, and what a job shares with those who control it.

pub mod background;
pub mod control;
mod disk;
pub mod lookup;
pub mod option_value;
mod recovery;
pub mod sink;
pub mod source;
pub mod stdout;

pub use disk::Disk;
pub(crate) use disk::{make_private, private_file};
pub use recovery::Recovery;
