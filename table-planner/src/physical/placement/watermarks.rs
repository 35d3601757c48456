//! Which operators could tell if the watermarks of an input came later than they do on one worker.

use crate::physical::operator::Operator;
use crate::physical::{Edge, Incoming, Job, Node, Producer};

/// For an exchange on this edge. One that combines sends each watermark that its aggregate needs.
pub(super) fn needs_each_watermark(job: &Job, edge: Edge, combines: bool) -> bool {
    job.downstream(edge).into_iter().any(|number| {
        let node = &job.nodes[number];
        node.operator.time().shows_watermark
            || job.counts_late_rows && node.operator.is_order_sensitive()
            || !(combines && edge.node() == Some(number)) && can_find_late(job, node)
    })
}

fn can_find_late(job: &Job, node: &Node) -> bool {
    node.operator.time().waits_for.is_some()
        && !node.inputs.iter().all(|input| has_closed_windows(job, input))
}

/// Such rows come right before the watermark that passes them, and so are never late.
fn has_closed_windows(job: &Job, input: &Incoming) -> bool {
    let Producer::Node(number) = input.producer else { return false };
    let node = &job.nodes[number];
    match &node.operator {
        Operator::Calc(_) | Operator::LateTap { .. } => has_closed_windows(job, &node.inputs[0]),
        Operator::Aggregate(aggregate) => aggregate.fixed_periods().is_some(),
        _ => false,
    }
}
