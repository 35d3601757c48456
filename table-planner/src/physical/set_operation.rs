//! `INTERSECT` and `EXCEPT`.

use super::lower::{Lowering, Stage};
use super::stream::Stream;
use super::traits::{Traits, Updates};
use super::union::shared_row;
use super::{Component, Layout, Side};
use crate::diagnostic::{Result, both};
use crate::logical::{SetOperation, SetRule, ids};
use crate::rust::{RustType, Setup};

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
        let retention = self.retention(&inputs, None, *span, "every distinct row of both sides");
        let setup = Setup::Path(match rule {
            SetRule::Intersect => "operator::SetRule::Intersect",
            SetRule::IntersectAll => "operator::SetRule::IntersectAll",
            SetRule::Except => "operator::SetRule::Except",
            SetRule::ExceptAll => "operator::SetRule::ExceptAll",
        });
        let (output, is_batch) = (Layout::of(columns), self.settings.is_batch());
        let component = if is_batch {
            Component::new(
                RustType::named("operator::BatchSetOperation", [output.rust_type()]),
                [setup],
            )
        } else {
            Component::new(
                RustType::named(
                    "operator::SetOperation",
                    [output.rust_type(), retention.rust_type],
                ),
                [setup, self.place("the set operation", *span), retention.setup],
            )
        };
        let takes_away = matches!(rule, SetRule::Except | SetRule::ExceptAll) && !is_batch;
        let deletions = Updates { span: *span, cause: "a later row on the right deletes a result" };
        let is_distinct = matches!(rule, SetRule::Intersect | SetRule::Except);
        let stage = Stage {
            name: "set_operation",
            component,
            description: format!("{rule:?}"),
            output,
            traits: Traits {
                updates: inputs.updates.or(takes_away.then_some(deletions)),
                keys: is_distinct.then(|| ids(columns)).into_iter().collect(),
                is_bounded: left.traits.is_bounded,
                ..Traits::default()
            },
            growth: retention.growth,
        };
        let inputs = vec![
            (left, shared_row(left_row, columns), Side::Left),
            (right, shared_row(right_row, columns), Side::Right),
        ];
        Ok(self.gather(inputs, stage))
    }
}
