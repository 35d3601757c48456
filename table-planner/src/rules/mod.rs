//! Rewrites of the logical plan, one in each file.

mod merge_windows;
mod prune_columns;
mod rank_by_arrival;
mod top_n;

use crate::logical::{Sink, Target, ids};

pub fn optimize(sink: &mut Sink) {
    sink.plan.walk_mut(&mut merge_windows::apply);
    sink.plan.walk_mut(&mut top_n::apply);
    sink.plan.walk_mut(&mut rank_by_arrival::apply);
    let mut needed = ids(sink.columns.iter().map(|(_, column)| column));
    if let Target::Table { is_complete: Some(column), .. } = &sink.target {
        needed.insert(column.id.clone());
    }
    prune_columns::apply(&mut sink.plan, needed);
}
