//! A `LIMIT` right on generated rows ends their table, as it does in Flink.

use crate::logical::{Node, Plan, ReadTable, Sink};

pub fn push_limit(sinks: &mut [Sink], tables: &mut [ReadTable]) {
    let (mut scans, mut limits) = (vec![0; tables.len()], Vec::new());
    for sink in sinks {
        sink.plan.walk_mut(&mut |plan| match &*plan.node {
            Node::Scan { table, .. } => scans[*table] += 1,
            Node::TopN(top) if top.is_limit && top.order.is_empty() && top.partition.is_empty() => {
                limits.extend(scanned(&top.input).zip(top.last.as_integer()));
            }
            _ => {}
        });
    }
    // Another scan of the table needs all its rows.
    for (table, rows) in limits.into_iter().filter(|(table, _)| scans[*table] == 1) {
        tables[table].connector.iter_mut().for_each(|connector| connector.end_after(rows));
    }
}

/// The table of which the plan has every row, once.
fn scanned(plan: &Plan) -> Option<usize> {
    match &*plan.node {
        Node::Scan { table, .. } => Some(*table),
        Node::Extend { input, .. } | Node::Watermark { input, .. } => scanned(input),
        _ => None,
    }
}
