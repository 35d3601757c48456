//! The error for a plain timestamp where a time attribute is needed, with the step that made it plain.

use std::collections::BTreeMap;

use super::Lowering;
use super::traits::Traits;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::{Column, ColumnId, ColumnSet};
use crate::logical::{Node, Plan};
use crate::physical::Axis;
use crate::text::{Term, Text, term, text};

/// The time attributes of the nodes that have been lowered, and the plain timestamps that came of them.
#[derive(Default)]
pub(super) struct TimeHistory {
    attributes: ColumnSet,
    lost: BTreeMap<ColumnId, Loss>,
}

#[derive(Clone)]
enum Loss {
    Join(Span),
    Aggregation(Span),
    /// It is computed from the time attribute of this name.
    Expression(String),
    /// By another operator that holds rows back, such as a ranking.
    Reordering,
}

impl TimeHistory {
    /// `traits` are those of the plan's rows.
    pub fn record(&mut self, plan: &Plan, traits: &Traits) {
        for Column { id, data_type } in &plan.columns {
            if traits.axis_of(id).is_some() {
                self.attributes.insert(id.clone());
                self.lost.remove(id);
            } else if data_type.kind.is_timestamp() && !self.lost.contains_key(id) {
                let loss = self.loss(&plan.node, id);
                self.lost.extend(loss.map(|loss| (id.clone(), loss)));
            }
        }
    }

    /// `None` if the column does not come of a time attribute.
    fn loss(&self, node: &Node, id: &ColumnId) -> Option<Loss> {
        let was_attribute = self.attributes.contains(id);
        match node {
            Node::Extend { definitions, .. } => {
                let (_, value) = definitions.iter().find(|(column, _)| column.id == *id)?;
                value.columns().iter().find_map(|read| {
                    let computed = || Loss::Expression(read.name.to_string());
                    self.lost.get(read).cloned().or(self.attributes.contains(read).then(computed))
                })
            }
            Node::Aggregate(aggregation) => {
                let mut read = aggregation.input.columns.iter();
                let is_result = aggregation.calls.iter().any(|(column, _)| column.id == *id);
                let has_time = is_result && read.any(|column| self.attributes.contains(&column.id));
                (was_attribute || has_time).then_some(Loss::Aggregation(aggregation.span))
            }
            Node::Join(join) | Node::JoinAsOf(join, _) => {
                was_attribute.then_some(Loss::Join(join.span))
            }
            _ => was_attribute.then_some(Loss::Reordering),
        }
    }
}

impl Lowering<'_> {
    /// `user` is what needs the time attribute: "a window".
    pub(super) fn require_time(
        &self,
        traits: &Traits,
        time: &Column,
        span: Span,
        user: impl Into<Term>,
    ) -> Result<Axis> {
        if let Some(axis) = traits.axis_of(&time.id) {
            return Ok(axis);
        }
        let (name, user) = (&time.id.name, user.into());
        let error = Diagnostic::new(
            span,
            text!("{} needs a time attribute, and `{name}` is a plain timestamp", user),
        );
        let mut attributes = traits.event_times.iter().chain(&traits.processing_times);
        let other = attributes.find(|attribute| attribute.name != *name).map(|other| &*other.name);
        let as_it_is = |other: &str| format!("`{other}` is one, if it is selected as it is");
        let error = match self.times.lost.get(&time.id) {
            Some(Loss::Join(join)) => error
                .related(*join, "this join gives rows in no order of time")
                .help(text!("to keep the time attribute, bound the distance between the times of the two sides, as in {}", term::WITHIN_AN_HOUR))
                .help(text!("or join each row with the version of its time, by {}", term::AS_OF))
                .help("or do this before the join"),
            Some(Loss::Aggregation(aggregation)) => error
                .related(*aggregation, "this aggregation gives plain timestamps")
                .help(Text::new(
                    "group by a window there, and select its `window_time` or `TUMBLE_ROWTIME(…)`",
                    "group by a window there, and select its `.rowtime()`",
                )),
            Some(Loss::Expression(attribute)) => {
                return Err(error.note("an expression gives a plain timestamp").help(as_it_is(attribute)));
            }
            Some(Loss::Reordering) => error
                .note("a ranking, a sort or a set operation before this gives rows in no order of time")
                .help("do this before that step"),
            None => error.note("a time attribute has a watermark, which says when a window is complete; an expression, an aggregate or a regular join leaves a plain timestamp"),
        };
        Err(match other {
            Some(other) => error.help(as_it_is(other)),
            None if self.times.lost.contains_key(&time.id) => error,
            None => error
                .help("in a struct, give the field `#[table(rowtime, delay = \"5s\")]`")
                .help(format!(
                    "before a binding, write `#[table(rowtime = {name}, delay = \"5s\")]`"
                ))
                .help(Text::only_in_sql(format!(
                    "in `CREATE TABLE`, add `WATERMARK FOR {name} AS {name} - INTERVAL '5' SECOND`"
                ))),
        })
    }
}
