//! The states that grow with an operator's input.
//!
//! A lookup borrows its key, and no order here depends on a hash. Whatever may have to read or write a disk,
//! or may pass the memory limit, returns a `Result`. A job that has no checkpoints and no limit pays one
//! test for each access.

mod bits;
mod cache;
mod journal;
mod log;
mod sort_buffer;
mod tables;
mod timed_values;
mod timeline;
mod timers;
mod tracker;
mod values;
mod windows;

pub use log::Log;
pub use sort_buffer::{Merge, SortBuffer, Sorted};
use table_core::Value;
use table_core::persist::Persist;
pub use timed_values::TimedValues;
pub use timers::Timers;
pub use values::{Fate, Values};
pub use windows::{WindowId, Windows};

use super::budget::Account;
use super::saved::ChangeLog;
use super::{ChainIds, KeyGroup, KeyMask, Tracking};

/// What a state can hold under a key.
pub trait Stored: Persist + Send + 'static {}

impl<T: Persist + Send + 'static> Stored for T {}

/// Where the value of a key is held in memory, until the state is next searched, added to or removed from.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(usize);

fn key_group<K: Value>(mut record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
    Some(KeyGroup::of::<K>(K::load(&mut record)?.lend(), mask))
}

fn change_log(tracking: Tracking, account: Option<&Account>) -> Option<ChangeLog> {
    Some(ChangeLog::new(tracking.chain()?, account.map(|account| &**account.store())))
}

/// For a state without pages.
fn chains(log: &Option<ChangeLog>) -> Option<ChainIds> {
    log.as_ref().map(|log| ChainIds { records: log.chain, pages: None })
}

/// For a state that has been emptied. Its old chain is then no part of the next checkpoint.
fn reset(log: &mut Option<ChangeLog>, account: &mut Option<Account>) {
    *account = account.take().and_then(|account| account.setup.account());
    *log = log.take().and_then(|_| change_log(Tracking::Anew, account.as_ref()));
}
