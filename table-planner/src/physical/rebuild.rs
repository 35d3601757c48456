//! How a job that has changed can put its outputs right: from its last state, or by reading its inputs again.

use std::collections::BTreeSet;

use super::operator::{
    AggregateStrategy, Distribution, JoinAlgorithm, Operator, RankStrategy, Retention,
};
use super::{Edge, Job, Node, Producer};
use crate::logical::JoinKind;

impl Job {
    /// The positions of the columns that identify a row of this output.
    pub fn key_of_output(&self, edge: Edge) -> Option<&[usize]> {
        match edge.node().map(|node| &self.nodes[node].operator) {
            Some(Operator::Sink(sink)) => sink.unique.as_deref(),
            _ => self.result.as_ref()?.key.as_deref().ok(),
        }
    }

    /// Whether checkpoints have the rows that this output has been given. A sink that takes updates on any worker
    /// keeps none.
    pub fn is_recorded(&self, edge: Edge) -> bool {
        self.incoming(edge).updates
            && !self.checkpoints.forgets_outputs
            && edge
                .node()
                .is_none_or(|node| self.nodes[node].distribution() == Distribution::Caller)
    }

    /// Whether the whole table of this output can be given again from state.
    pub fn is_restatable(&self, edge: Edge) -> bool {
        self.last_states(edge)
            .is_some_and(|nodes| nodes.iter().all(|node| self.feeds_only_outputs(*node)))
    }

    /// The operators that give those tables.
    pub fn restating_nodes(&self) -> BTreeSet<usize> {
        let edges = self.sinks.iter().map(|(_, edge)| *edge);
        let restatable = edges.filter(|edge| self.is_restatable(*edge));
        restatable.flat_map(|edge| self.last_states(edge)).flatten().collect()
    }

    /// `None` if some rows come from an input, or from an operator that does not hold what it has given.
    fn last_states(&self, edge: Edge) -> Option<Vec<usize>> {
        let Producer::Node(node) = self.incoming(edge).producer else { return None };
        let own = &self.nodes[node];
        if own.is_plain_step() {
            let inputs = own.inputs.iter().map(|input| self.last_states(input.edge));
            return inputs.collect::<Option<Vec<_>>>().map(|nodes| nodes.concat());
        }
        own.can_restate().then(|| vec![node])
    }

    /// Another operator with state would count the rows twice.
    fn feeds_only_outputs(&self, node: usize) -> bool {
        self.nodes[node].consumers.iter().all(|edge| match edge.node() {
            Some(next) if self.nodes[next].is_plain_step() => self.feeds_only_outputs(next),
            Some(next) => matches!(self.nodes[next].operator, Operator::Sink(_)),
            None => true,
        })
    }

    /// Why the same input would not give the same state again, if it would not.
    pub fn replay_obstacle(&self) -> Option<&'static str> {
        if self.inputs.iter().any(|input| input.lookup.is_some()) {
            Some("it looks rows up, and the answers may have changed")
        } else if self.idle_timeout.or(self.follow_clock_after).is_some() {
            Some("its watermarks depend on when its inputs were silent")
        } else {
            self.reads_clock().then_some("it reads the clock, or has a time to live")
        }
    }
}

impl Node {
    fn is_plain_step(&self) -> bool {
        use Operator::*;
        self.memory.is_none()
            && matches!(self.operator, Calc(_) | DropNulls { .. } | FlatMap(_) | Union { .. })
    }

    /// An entry that has expired is gone from the state, and not from the output.
    fn can_restate(&self) -> bool {
        let lasts = |retention: &Retention| !retention.expires();
        self.memory.is_none()
            && match &self.operator {
                Operator::Aggregate(own) => {
                    matches!(&own.strategy, AggregateStrategy::Stream { retention, .. } if lasts(retention))
                }
                Operator::Rank(own) => matches!(
                    &own.strategy,
                    RankStrategy::KeepLast { retention, .. } | RankStrategy::Stream { retention, .. }
                        if lasts(retention)
                ),
                Operator::Join(own) => {
                    let JoinAlgorithm::Regular { holdings, is_batch: false, .. } = &own.algorithm
                    else {
                        return false;
                    };
                    // An outer row that can have no partner is given, and is not held.
                    let holds_all = own.sides.iter().zip(holdings).all(|(side, holding)| {
                        lasts(&holding.retention)
                            && (!holding.counts_matches
                                || side.can_match.as_boolean() == Some(true))
                    });
                    holds_all && !matches!(own.kind, JoinKind::Semi | JoinKind::Anti)
                }
                _ => false,
            }
    }
}
