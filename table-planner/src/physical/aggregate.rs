//! Aggregates, with and without a window.

use super::accumulation::Accumulation;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::traits::{Traits, Updates};
use super::{Component, Tree};
use crate::diagnostic::{Diagnostic, Result};
use crate::function::aggregate::UserAggregate;
use crate::logical::{Aggregation, ids};
use crate::rust::{RustType, Setup, nest};

impl Lowering<'_> {
    pub(super) fn aggregate(&mut self, aggregation: &Aggregation) -> Result<Stream> {
        let Aggregation { input, keys, calls, window, .. } = aggregation;
        let stream = self.lower(input)?;
        for user in calls.iter().filter_map(|(_, call)| call.as_user()) {
            require_retraction(user, &stream.traits)?;
        }
        if let Some(window) = window {
            return self.window_aggregate(stream, aggregation, window);
        }
        let mut windows = stream.traits.windows.iter();
        if let Some((window, axis)) =
            windows.find(|(window, _)| window.is_grouped_by(keys)).cloned()
        {
            return Ok(self.aggregate_of_windows(stream, aggregation, &window, axis));
        }
        // As in Flink, rows that are distinct already keep their updates as they are.
        if calls.is_empty()
            && stream.traits.is_updating()
            && stream.traits.has_key_within(&ids(keys))
        {
            return Ok(stream);
        }
        Ok(self.group_aggregate(stream, aggregation))
    }

    fn group_aggregate(&mut self, stream: Stream, aggregation: &Aggregation) -> Stream {
        let Aggregation { calls, state_ttl, span, .. } = aggregation;
        let (input, is_global) = (&stream.traits, aggregation.keys.is_empty());
        let Accumulation { keys, inputs, results, generics, description } =
            Accumulation::new(&aggregation.keys, calls, input.is_updating());
        let holds_values = calls.iter().any(|(_, call)| call.grows(input.is_updating()));
        let holds = match (calls.is_empty(), holds_values) {
            (true, _) => "every distinct row",
            (_, true) => "every group, with its values",
            _ => "every group",
        };
        let retention = self.retention(input, *state_ttl, *span, holds);
        let (name, component, updates) = if self.settings.is_batch() {
            let operator = RustType::named("operator::BatchAggregate", generics.clone());
            ("BatchAggregate", Component::new(operator, [Setup::Boolean(is_global)]), None)
        } else {
            let generics = generics.iter().cloned().chain([retention.rust_type]);
            let component = Component::new(
                RustType::named("operator::GroupAggregate", generics),
                [self.place("the aggregate", *span), retention.setup],
            );
            let own = |cause| Some(Updates { span: *span, cause });
            let updates = match retention.growth {
                _ if !calls.is_empty() => own("each new row updates its group's result"),
                Growth::Expires(_) => own("with a time to live, a repeated row renews its result"),
                _ => input.updates.clone(),
            };
            ("GroupAggregate", component, updates)
        };
        // The one group of a global aggregate is written by every row, and so outlives any time to live.
        let growth = match (is_global, holds_values) {
            (true, true) if !input.is_bounded && !self.settings.is_batch() => {
                Growth::Unbounded { span: *span, holds: "the values of all rows" }
            }
            (true, false) if matches!(retention.growth, Growth::Unbounded { .. }) => {
                Growth::Bounded
            }
            _ => retention.growth,
        };
        let stage = Stage {
            name: "aggregate",
            component,
            description: format!("{name}({description})"),
            output: Tree::Tuple(vec![keys.clone(), results]),
            traits: Traits {
                updates,
                keys: vec![ids(&aggregation.keys)],
                is_bounded: is_global || input.is_bounded,
                ..Traits::default()
            },
            growth,
        };
        let stream = self.then(stream, Tree::Tuple(vec![keys.exprs(), inputs]), stage);
        self.with_grand_totals(stream, &aggregation.grand_totals, generics)
    }

    /// `generics` are those of the aggregate that gives the stream.
    fn with_grand_totals(
        &mut self,
        stream: Stream,
        keys: &[Vec<Option<i64>>],
        generics: [RustType; 2],
    ) -> Stream {
        if keys.is_empty() {
            return stream;
        }
        let value = |number: &Option<i64>| number.map_or(Setup::Path("None"), Setup::Integer);
        let keys = keys.iter().map(|key| nest(key.iter().map(value).collect(), Setup::Tuple));
        let stage = Stage {
            name: "grand_totals",
            component: Component::new(
                RustType::named("operator::GrandTotals", generics),
                [Setup::Slice(keys.collect())],
            ),
            description: "GrandTotals".to_owned(),
            output: stream.layout.clone(),
            traits: stream.traits.clone(),
            growth: Growth::Bounded,
        };
        self.before_steps(stream, stage)
    }
}

fn require_retraction(user: &UserAggregate, input: &Traits) -> Result<()> {
    if user.abilities.retracts {
        return Ok(());
    }
    let message = || format!("`{}` cannot take rows back, and its input updates", user.name);
    input
        .refuse_updates(message)
        .map_err(|error| missing_retraction(error.related(user.span, "called here")))
}

pub(super) fn missing_retraction(error: Diagnostic) -> Diagnostic {
    error.help("add `fn retract` to its `impl Aggregate`")
}
