//! The operators, function kernels and execution of typed-table.
//!
//! Nothing here knows of SQL text or of plans: generated code wires these parts together. The modules
//! are layers, and each imports only those before it:
//! [`flow`], [`state`], `kernel`, [`operator`], [`io`], [`checkpoint`], [`execution`], [`api`].
//!
//! This crate is no API, and changes in any release. Use `typed-table`, which has all that is promised.

pub mod api;
pub mod checkpoint;
pub mod execution;
pub mod flow;
pub mod io;
// Its traits would otherwise be listed on the pages of the facade's value types.
#[doc(hidden)]
pub mod kernel;
pub mod operator;
pub mod state;

pub use flow::{Error, ErrorKind, Loss, LossKind, RecordPlace, Result, Summary, excerpt, warn};

/// Implements `Divisible` for structs, by the fields that are state.
macro_rules! divisible {
    ($([$($generics:tt)*] $ty:ty { $($field:tt),* })*) => {$(
        #[cfg(feature = "parallel")]
        impl<$($generics)*> $crate::execution::workers::Divisible for $ty {
            #[allow(unused_variables)]
            fn take_share(&mut self, other: &mut Self, share: &$crate::execution::workers::Share) {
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
