//! How an operator's late rows reach the job's summary and its stream of them.

use super::Lowering;
use super::stream::Stream;
use crate::diagnostic::Span;
use crate::physical::operator::{Operator, Timing};
use crate::physical::{Axis, Edge, Incoming, Producer, Side};

/// An operator that can emit a row after its input has moved on.
#[derive(Debug, Clone)]
pub(super) struct Holder {
    place: String,
    node: usize,
}

impl Stream {
    /// The node that has just been added holds rows. It has this name and place.
    pub(super) fn held_at(self, place: String) -> Self {
        let Producer::Node(node) = self.producer else { return self };
        Self { held_by: vec![Holder { place, node }], ..self }
    }
}

impl Lowering<'_> {
    /// For an operator that drops what its time has passed, and that needs no wall clock.
    pub(super) fn timing(&self, what: &str, span: Span, axis: Axis) -> Timing {
        Timing { place: self.place(what, span), axis, zone: "UTC".to_owned() }
    }

    /// A row that an earlier operator has held is not the one that an input is giving, so it has to
    /// be caught on its way: right behind that operator, before anything makes copies of it.
    pub(super) fn tap_late_rows(&mut self, mut stream: Stream) -> Stream {
        for Holder { place, node } in std::mem::take(&mut stream.held_by) {
            let row = self.job.nodes[node].operator.output();
            let (values, tap) =
                (row.exprs(), self.job.add(Operator::LateTap { row, place }, String::new()));
            for edge in std::mem::take(&mut self.job.nodes[node].consumers) {
                self.job.incoming_mut(edge).producer = Producer::Node(tap);
                self.job.nodes[tap].consumers.push(edge);
            }
            let (edge, producer) = (Edge::Node(tap, Side::Only), Producer::Node(node));
            let updates = stream.traits.is_updating();
            self.job.connect(Incoming {
                edge,
                producer,
                values,
                updates,
                scan_label: String::new(),
            });
            if stream.producer == producer {
                stream.producer = Producer::Node(tap);
            }
        }
        stream
    }
}
