//! The operators, function kernels and driver of typed-table.
//!
//! Nothing here knows of SQL text or of plans: generated code wires these parts together.
//!
//! This crate is no API, and changes in any release. Use `typed-table`, which has all that is promised.

pub mod aggregate;
mod aside;
pub mod background;
mod by_hand;
pub mod checkpoint;
mod controls;
pub mod custom;
pub mod damaged;
pub mod driver;
pub mod edit;
mod error;
pub mod failed;
pub mod flow;
pub mod graph;
pub mod input;
mod job;
mod job_start;
// Its traits would otherwise be listed on the pages of the facade's value types.
#[doc(hidden)]
pub mod kernel;
pub mod late;
pub mod lookup;
pub mod monitor;
pub mod named;
pub mod operator;
pub mod option_value;
pub mod order;
pub mod outlet;
pub mod output;
pub mod over;
#[cfg(feature = "parallel")]
pub mod parallel;
pub mod plan;
pub mod portion;
mod program;
mod query;
mod record_place;
pub mod shape;
pub mod slowest_watermark;
pub mod source;
pub mod state;
pub mod stdout;
mod summary;
pub mod time;
mod waiters;
mod watermark;

pub use by_hand::ByHand;
pub use controls::Controls;
pub use error::{Error, ErrorKind, Result, excerpt};
pub use job::{Job, Task};
pub use program::Program;
pub use query::{BorrowedQuery, Query};
pub use record_place::RecordPlace;
pub use summary::{Loss, LossKind, Summary, warn};

/// Implements `Divisible` for structs, by the fields that are state.
macro_rules! divisible {
    ($([$($generics:tt)*] $ty:ty { $($field:tt),* })*) => {$(
        #[cfg(feature = "parallel")]
        impl<$($generics)*> $crate::parallel::Divisible for $ty {
            #[allow(unused_variables)]
            fn take_share(&mut self, other: &mut Self, share: &$crate::parallel::Share) {
                $(self.$field.take_share(&mut other.$field, share);)*
            }
        }
    )*};
}
use divisible;

/// Implements `State`, and `Divisible` by the same fields.
macro_rules! keyed_state {
    ($([$($generics:tt)*] $ty:ty { $($field:tt),* } $(but { $($other:tt),* })? $(on_reset $reset:ident)?)*) => {
        table_core::state! { $([$($generics)*] $ty { $($field),* } $(but { $($other),* })? $(on_reset $reset)?)* }
        $crate::divisible! { $([$($generics)*] $ty { $($field),* })* }
    };
}
use keyed_state;
