//! Takes `PROCTIME()` out of the order of a Top-N, so that no row has to read the clock.
//!
//! Processing time is the order of arrival, in which no two rows tie. So the keys after it never count.

use crate::expr::ColumnId;
use crate::logical::{Arrival, FlatMap, Join, Node, Over, Plan, Sort, TopN};

pub fn apply(plan: &mut Plan) {
    let Node::TopN(top) = &mut *plan.node else { return };
    let clock = top.order.iter().position(|key| is_processing_time(&top.input, &key.column.id));
    if let Some(at) = clock
        && top.order.split_off(at)[0].descends()
    {
        top.arrival = Arrival::Latest;
    }
}

fn is_processing_time(plan: &Plan, id: &ColumnId) -> bool {
    match &*plan.node {
        Node::Extend { input, definitions } => {
            match definitions.iter().find(|(column, _)| column.id == *id) {
                Some((_, value)) => value.is_processing_time(),
                None => is_processing_time(input, id),
            }
        }
        Node::Filter { input, .. }
        | Node::Watermark { input, .. }
        | Node::Window { input, .. }
        | Node::Key { input, .. }
        | Node::Sort(Sort { input, .. })
        | Node::Over(Over { input, .. })
        | Node::FlatMap(FlatMap { input, .. })
        | Node::JoinAsOf(Join { left: input, .. }, _)
        | Node::TopN(TopN { input, .. }) => is_processing_time(input, id),
        Node::Union { inputs, .. } => {
            let position = plan.columns.iter().position(|column| column.id == *id);
            position.is_some_and(|at| {
                inputs.iter().all(|(input, own)| is_processing_time(input, &own[at].id))
            })
        }
        _ => false,
    }
}
