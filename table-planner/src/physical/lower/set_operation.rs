//! `INTERSECT` and `EXCEPT`.

use super::stream::Stream;
use super::traits::{Traits, Updates};
use super::union::shared_row;
use super::{Lowering, NewNode};
use crate::diagnostic::{Result, both};
use crate::logical::{SetOperation, SetRule, ids};
use crate::physical::Layout;
use crate::physical::operator::{Operator, SetMode};

impl Lowering<'_> {
    pub(super) fn set_operation(&mut self, operation: &SetOperation) -> Result<Stream> {
        let SetOperation { rule, inputs: [(left, left_row), (right, right_row)], columns, span } =
            operation;
        let (left, right) = both(self.lower(left), self.lower(right))?;
        let inputs = Traits {
            updates: left.traits.updates.clone().or(right.traits.updates.clone()),
            is_bounded: left.traits.is_bounded && right.traits.is_bounded,
            ..Traits::default()
        };
        let (retention, growth) =
            self.retention(&inputs, None, *span, "every distinct row of both sides");
        let (place, is_batch) = (self.place("the set operation", *span), self.settings.is_batch());
        let operator = Operator::SetOperation {
            inputs: [left_row, right_row].map(|own| shared_row(own, columns)),
            output: Layout::of(columns),
            rule: *rule,
            mode: if is_batch { SetMode::Batch } else { SetMode::Stream { place, retention } },
        };
        let takes_away = matches!(rule, SetRule::Except | SetRule::ExceptAll) && !is_batch;
        let deletions = Updates { span: *span, cause: "a later row on the right deletes a result" };
        let is_distinct = matches!(rule, SetRule::Intersect | SetRule::Except);
        let node = NewNode {
            operator,
            description: format!("{rule:?}"),
            traits: Traits {
                updates: inputs.updates.or(takes_away.then_some(deletions)),
                keys: is_distinct.then(|| ids(columns)).into_iter().collect(),
                is_bounded: left.traits.is_bounded,
                ..Traits::default()
            },
            growth,
        };
        Ok(self.gather_two([left, right], node))
    }
}
