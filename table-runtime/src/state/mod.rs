//! The state of operators.
//!
//! An operator keeps what grows with its input in [`Values`], [`Windows`], [`TimedValues`], a [`Log`], [`Timers`]
//! or a [`SortBuffer`], and lists those and its few unkeyed fields in `operator_state!`. That list is all that
//! checkpoints, rescaling and statistics know of it.
//!
//! Each of them is a typed collection in memory. On the disk backend that collection is a write-back cache, so
//! the backend is chosen at run time, and a hit costs about the same on both.

mod backend;
mod book;
mod budget;
mod collections;
mod disk;
mod emitted;
mod expiring;
mod expiry;
mod key_group;
mod keyed;
mod operator_state;
mod pager;
pub mod saved;
mod unkeyed;

pub use backend::StateBackend;
pub use budget::{Setup, StateStore};
pub(crate) use collections::{
    Groups, HashedMap, Indexer, Keyed, Ordered, Packed, PairSet, Queue, Ranking, RowMap, SortedMap,
    hash,
};
pub(crate) use disk::HAS_DISK;
pub use emitted::Emitted;
pub(crate) use expiring::Expiring;
pub use expiry::{Expiry, Forever, Stamp, TimeToLive};
pub(crate) use key_group::stable_hash;
pub use key_group::{KeyGroup, KeyMask};
pub use keyed::{
    Fate, Log, Merge, Slot, SortBuffer, Sorted, Stored, TimedValues, Timers, Values, WindowId,
    Windows,
};
pub use operator_state::{
    ChainIds, KeyedState, OperatorState, Precision, Resume, StateKind, StateMut, StateSchema,
    Tracking, UnkeyedState,
};
pub(crate) use operator_state::{keyed_state, operator_state};
pub(crate) use saved::{decode, unreadable};
pub(crate) use unkeyed::{Earliest, LossCount, save_record};
