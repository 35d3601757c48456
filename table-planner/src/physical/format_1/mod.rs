//! All that the planner knows of checkpoints of format 1, which release 0.1 wrote.
//!
//! That release found state by hashes of its own Rust names. This module is frozen: it has its own
//! copy of those names, and spells them from the typed graph. Changing what it hashes orphans the
//! state of that release's users.

mod decimals;
mod drift;
mod meanings;
mod released;
mod scales;
mod speller;

pub(crate) use decimals::add_migrations;
pub use decimals::{FormerPart, Migration};
pub(super) use meanings::parts;
pub use meanings::{Part, Role};
pub use scales::{Rescaling, TupleField};
