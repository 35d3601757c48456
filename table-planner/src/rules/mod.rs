//! Rewrites of the logical plan, one in each file.

mod changelogs;
mod conjuncts;
pub mod decorrelate;
mod drop_sorts;
mod factor_or;
mod merge_windows;
mod narrow_outer_joins;
mod order_joins;
mod prune_columns;
mod push_filters;
mod push_limit;
mod rank_by_arrival;
mod top_n;

use crate::logical::{Sink, SinkTable, Target, ids};
use crate::settings::Settings;
pub use push_limit::push_limit;

pub fn optimize(sink: &mut Sink, settings: &Settings) {
    if !settings.is_batch() {
        sink.plan.walk_mut(&mut drop_sorts::apply);
    }
    sink.plan.walk_mut(&mut merge_windows::apply);
    sink.plan.walk_mut(&mut factor_or::apply);
    push_filters::apply(&mut sink.plan);
    // Only now has a bound that is written above a join reached its rank.
    sink.plan.walk_mut(&mut |plan| top_n::apply(plan, settings));
    sink.plan.walk_mut(&mut rank_by_arrival::apply);
    order_joins::apply(&mut sink.plan);
    changelogs::apply(&mut sink.plan, settings);
    let mut needed = ids(sink.columns.iter().map(|(_, column)| column));
    if let Target::Table(SinkTable { is_complete: Some(column), .. }) = &sink.target {
        needed.insert(column.id.clone());
    }
    prune_columns::apply(&mut sink.plan, needed);
}
