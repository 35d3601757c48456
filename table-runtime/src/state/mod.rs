//! The state of operators.
//!
//! An operator keeps what grows with its input in the keyed values, logs and timers of a [`Backend`],
//! and lists those and its few unkeyed fields in `operator_state!`. That list is all that checkpoints,
//! rescaling and statistics know of it: each state saves its records by [`KeyGroup`], under a [`StateSchema`].

mod backend;
mod collections;
mod emitted;
mod expiring;
mod expiry;
mod key_group;
mod memory;
mod operator_state;
mod projection;
mod records;
mod snapshot;
mod unkeyed;

pub use backend::{
    Backend, KeyedLog, KeyedValues, Slot, SortBuffer, Stored, TimedValues, Timers, WindowId,
    WindowedValues,
};
pub(crate) use collections::{Groups, Indexed, Keyed, Ordered, Packed, Ranking, hash};
pub use emitted::Emitted;
pub(crate) use expiring::Expiring;
pub use expiry::{Expiry, Forever, Stamp, TimeToLive};
pub use key_group::{KeyGroup, KeyGroupSet, KeyMask};
pub use memory::Memory;
pub(crate) use operator_state::operator_state;
pub use operator_state::{OperatorState, PersistentState, Resume, StateKind, StateSchema};
pub use projection::Projection;
pub use records::RecordWriter;
pub(crate) use records::{decode, load_each, unreadable};
pub use snapshot::{Extent, Snapshot};
pub(crate) use unkeyed::{Earliest, LossCount};
