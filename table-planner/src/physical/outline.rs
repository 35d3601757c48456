//! A finished job as a list of parts, which checkpoints and statistics go by.

use std::collections::BTreeMap;

use super::operator::{Operator, StateKind};
use super::{Incoming, Job, Producer, StateIdentity};

/// The parts of a job are numbered in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartId {
    Node(usize),
    Input(usize),
    Result,
}

#[derive(Debug)]
pub struct PartOutline {
    pub label: String,
    pub kind: PartKind,
    /// The numbers of the parts that feed it.
    pub inputs: Vec<usize>,
    /// The number of the first `INSERT` or result that it works for. An input has none.
    pub sink: Option<usize>,
    /// `None` for a part that checkpoints do not know.
    pub identity: Option<StateIdentity>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PartKind {
    /// `.explain()` does not show it.
    Hidden,
    Operator(StateKind),
    Source,
    Result,
}

impl PartKind {
    pub fn is_operator_with_state(&self) -> bool {
        matches!(self, Self::Operator(state) if *state != StateKind::Stateless)
    }
}

impl From<Producer> for PartId {
    fn from(producer: Producer) -> Self {
        match producer {
            Producer::Node(node) => Self::Node(node),
            Producer::Input(input) => Self::Input(input),
        }
    }
}

impl Job {
    pub fn part_number(&self, part: PartId) -> usize {
        match part {
            PartId::Node(node) => node,
            PartId::Input(input) => self.nodes.len() + input,
            PartId::Result => self.nodes.len() + self.inputs.len(),
        }
    }

    /// The last part of each `INSERT`, or the result.
    pub fn sink_parts(&self) -> impl Iterator<Item = PartId> {
        self.sinks.iter().map(|(_, edge)| edge.node().map_or(PartId::Result, PartId::Node))
    }
}

pub(super) fn parts(
    job: &Job,
    mut identities: BTreeMap<PartId, StateIdentity>,
) -> Vec<PartOutline> {
    let part = |label: &str, kind, inputs: &[Incoming], identity| PartOutline {
        label: label.to_owned(),
        kind: if label.is_empty() { PartKind::Hidden } else { kind },
        inputs: inputs.iter().map(|input| job.part_number(input.producer.into())).collect(),
        sink: None,
        identity,
    };
    let mut parts = Vec::new();
    for (number, node) in job.nodes.iter().enumerate() {
        let is_known =
            node.state() != StateKind::Stateless || matches!(node.operator, Operator::Sink(_));
        let identity = identities.remove(&PartId::Node(number)).filter(|_| is_known);
        parts.push(part(&node.label, PartKind::Operator(node.state()), &node.inputs, identity));
    }
    for (number, input) in job.inputs.iter().enumerate() {
        let kind = match input.lookup {
            Some(_) => PartKind::Operator(StateKind::Stateless),
            None => PartKind::Source,
        };
        let identity = identities.remove(&PartId::Input(number));
        parts.push(part(&format!("Scan({})", input.table), kind, &[], identity));
    }
    let identity = identities.remove(&PartId::Result);
    parts.push(part(&job.result_label, PartKind::Result, job.output.as_slice(), identity));

    let inputs = job.nodes.len()..job.part_number(PartId::Result);
    for (sink, last) in job.sink_parts().enumerate() {
        let mut waiting = vec![job.part_number(last)];
        while let Some(at) = waiting.pop() {
            if !inputs.contains(&at) && parts[at].sink.is_none() {
                parts[at].sink = Some(sink);
                waiting.extend(&parts[at].inputs);
            }
        }
    }
    parts
}
