//! Several queries as one job, which share inputs and read each other.
//!
//! Each query keeps its graph and its own coordinator, which only reads. The set has them as its inputs, and so its
//! one coordinator flushes their sinks, takes their checkpoints and ends them. Rows go from one to the next
//! through a [`Hub`].
//!
//! The set works in rounds. In the first pass of a round each member reads what it has. In the later ones a member
//! reads only until it is settled and has taken all that its hubs hold. Between two rounds all members are
//! therefore at the same row of each shared input, and that is when views change and checkpoints are taken.

mod hub;
mod member;
mod outline;
mod participant;
mod rounds;
mod wiring;

pub use hub::{Event, Hub, Subscriber};
pub use member::Member;
pub(crate) use member::Pace;
pub(crate) use participant::{Feeder, Participant};
pub(crate) use rounds::{RunningSet, ViewGate};
