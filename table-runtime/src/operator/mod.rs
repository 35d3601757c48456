//! The operators that hold state. Stateless steps are generated.

mod apply_upserts;
mod batch_aggregate;
mod expand;
mod flat_map;
mod group_aggregate;
pub mod join;
mod not_null;
mod number_rows;
mod rank;
mod resolve_conflicts;
mod set_operation;
mod sort;
mod tumble_aggregate;
mod union;
mod watermarks;

pub use apply_upserts::ApplyUpserts;
pub use batch_aggregate::BatchAggregate;
pub use expand::Expand;
pub use flat_map::{CallSite, Elements, Entries, FlatMap, LeftFlatMap, TableFunction};
pub use group_aggregate::GroupAggregate;
pub use not_null::DropNulls;
pub use number_rows::NumberRows;
pub use rank::{AnyChanges, BatchTopN, FirstN, Improvements, Insertions, KeepLast, TopN};
pub use resolve_conflicts::ResolveConflicts;
pub use set_operation::{BatchSetOperation, SetOperation, SetRule};
pub use sort::Sort;
pub use tumble_aggregate::TumbleAggregate;
pub use union::Union;
pub use watermarks::Watermarks;

use crate::Summary;

/// An operator's name and its place in the SQL, for the [`Summary`].
pub type Place = &'static str;

/// Adds an operator's figures to a summary.
pub trait Report {
    fn report(&self, _summary: &mut Summary) {}
}
