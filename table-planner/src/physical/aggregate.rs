//! Aggregates, with and without a window.

use super::explain::names;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::traits::{Traits, Updates};
use super::{Component, Layout, Tree};
use crate::diagnostic::Result;
use crate::expr::{Column, Expr};
use crate::function::aggregate::Aggregate;
use crate::logical::{Aggregation, ids};
use crate::rust::RustType;

/// What every aggregating operator takes and gives.
pub(super) struct Accumulation {
    pub keys: Layout,
    pub inputs: Tree<Expr>,
    pub results: Layout,
    /// The operator's generic arguments: its key and its accumulators.
    pub generics: [RustType; 2],
    pub description: String,
}

impl Accumulation {
    pub fn new(keys: &[Column], calls: &[(Column, Aggregate)], retracts: bool) -> Self {
        let shown = calls.iter().map(|(column, call)| format!("{} = {call}", column.id.name));
        let key_layout = Layout::of(keys);
        let accumulators = RustType::row(calls.iter().map(|(_, call)| call.accumulator(retracts)));
        Self {
            generics: [key_layout.rust_type(), accumulators],
            keys: key_layout,
            inputs: Tree::row(calls.iter().map(|(_, call)| call.input.clone())),
            results: Layout::row(calls.iter().map(|(column, _)| column.clone())),
            description: format!("by [{}]; {}", names(keys), shown.collect::<Vec<_>>().join(", ")),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn aggregate(&mut self, aggregation: &Aggregation) -> Result<Stream> {
        let Aggregation { input, keys, calls, window, state_ttl, span } = aggregation;
        let stream = self.lower(input)?;
        if let Some(window) = window {
            stream.traits.require_event_time(&window.time, window.time_span, "a window")?;
            let time = self.wall_clock_millis(&window.time);
            return Ok(self.window_aggregate(stream, aggregation, window, time));
        }
        if let Some(window) =
            stream.traits.windows.iter().find(|window| window.is_bounded_by(keys)).cloned()
        {
            let time = self.wall_clock_millis(&window.start);
            return Ok(self.window_aggregate(stream, aggregation, &window, time));
        }
        let Accumulation { keys, inputs, results, generics, description } =
            Accumulation::new(keys, calls, stream.traits.is_updating());
        let mut retention = self.retention(&stream.traits, *state_ttl, *span, "every group");
        let is_global = aggregation.keys.is_empty();
        if is_global && !stream.traits.is_updating() {
            retention.growth = Growth::Bounded;
        }
        let updates = Updates { span: *span, cause: "each new row updates its group's result" };
        let stage = Stage {
            name: "aggregate",
            component: Component::new(
                RustType::named(
                    "operator::GroupAggregate",
                    generics.into_iter().chain([retention.rust_type]),
                ),
                [self.place("the aggregate", *span), retention.setup],
            ),
            description: format!("GroupAggregate({description})"),
            output: Tree::Tuple(vec![keys.clone(), results]),
            traits: Traits {
                updates: Some(updates),
                keys: vec![ids(&aggregation.keys)],
                is_bounded: is_global || stream.traits.is_bounded,
                ..Traits::default()
            },
            growth: retention.growth,
        };
        Ok(self.then(stream, Tree::Tuple(vec![keys.exprs(), inputs]), stage))
    }
}
