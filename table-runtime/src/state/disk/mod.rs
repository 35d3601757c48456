//! Where state goes when it leaves memory. None of it outlives the job, since checkpoints have their own copy.

mod cold_log;
#[cfg(feature = "disk")]
mod directory;
#[cfg_attr(not(feature = "disk"), path = "without_engine.rs")]
mod engine;

#[cfg(feature = "disk")]
mod key_filter;
mod sorted_runs;
mod space;

pub(super) use cold_log::ColdLog;
#[cfg(feature = "disk")]
pub(super) use directory::remove_abandoned;
pub(super) use engine::{Engine, OnDisk};

pub(super) use sorted_runs::{SortedRuns, Sorter};
pub(super) use space::Space;

/// Generic code asks this first, so that a program without the feature does not compile what follows.
pub(crate) const HAS_DISK: bool = cfg!(feature = "disk");
