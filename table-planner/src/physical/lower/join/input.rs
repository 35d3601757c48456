//! What each side of a join is given, and how a regular join holds it.

use crate::diagnostic::{Result, Span};
use crate::expr::{ColumnSet, Expr};
use crate::function::Context;
use crate::function::cast::conform;
use crate::logical::{Join, JoinCondition, NullMatches};
use crate::physical::lower::Lowering;
use crate::physical::lower::retention::Growth;
use crate::physical::lower::stream::Stream;
use crate::physical::lower::traits::Traits;
use crate::physical::operator::{Holding, JoinSide};
use crate::physical::{Layout, Step, Tree};
use crate::types::decimal::Digits;

pub(super) const HOLDS: [&str; 2] = ["every row of the left side", "every row of the right side"];

/// A key whose values have one Rust type.
pub(super) struct HashKey {
    values: [Expr; 2],
    nulls: NullMatches,
}

impl Lowering<'_> {
    /// Two decimals that no type holds are rounded for the hash, and compared in the residual.
    pub(super) fn hash_keys(
        &self,
        condition: &mut JoinCondition,
        span: Span,
    ) -> Result<Vec<HashKey>> {
        let context = Context { zone: &self.settings.zone, span };
        let mut keys = Vec::new();
        for key in &condition.keys {
            let [left, right] = key.values.clone();
            let mut nullable = left.is_nullable() || right.is_nullable();
            nullable |= key.nulls == NullMatches::Everything;
            let values = match (Digits::of(left.sql_type()), Digits::of(right.sql_type())) {
                (Some(a), Some(b)) if a != b => {
                    let common = a.common(b);
                    if !Digits::of(&common).is_some_and(|common| common.holds(a) && common.holds(b))
                    {
                        condition.residual.insert(0, key.written.clone());
                        nullable = true;
                    }
                    let common = common.nullable_if(nullable);
                    [conform(left, &common, context)?, conform(right, &common, context)?]
                }
                _ => [left, right].map(|value| value.nullable_if(nullable)),
            };
            keys.push(HashKey { values, nulls: key.nulls });
        }
        Ok(keys)
    }

    /// Has the stream compute its key. `held` has the columns that the join or its reader needs.
    pub(super) fn join_side(
        &mut self,
        join: &Join,
        index: usize,
        stream: &mut Stream,
        (keys, filters): (&[HashKey], &[Vec<Expr>; 2]),
        held: &ColumnSet,
    ) -> JoinSide {
        let (mut tests, mut values, mut wildcard) = (filters[index].clone(), Vec::new(), None);
        for HashKey { values: both, nulls } in keys {
            let column = self.ids.column("key", both[index].data_type.clone());
            stream.steps.push(Step::Let(column.clone(), both[index].clone()));
            if *nulls == NullMatches::Nothing {
                tests.push(column.expr().is_not_null());
            }
            match nulls {
                NullMatches::Everything => wildcard = Some(column.expr()),
                _ => values.push(column.expr()),
            }
        }
        let (key, row) = (Tree::row(values), held_row(join, index, held));
        JoinSide { key, wildcard, can_match: Expr::all(tests), row, time: None }
    }

    pub(super) fn holding(&self, join: &Join, index: usize, input: &Traits) -> (Holding, Growth) {
        let (is_test, is_right) = (!join.kind.has_right_columns(), index == 1);
        let (retention, growth) =
            self.retention(input, join.state_ttl[index], join.span, HOLDS[index]);
        let counts_copies = input.is_updating() || retention.expires() || (is_test && is_right);
        let counts_matches = join.kind.pads()[1 - index] || (is_test && !is_right);
        (Holding { counts_copies, counts_matches, retention }, growth)
    }
}

/// The columns of this side that are among `held`, as the join gives them.
pub(super) fn held_row(join: &Join, side: usize, held: &ColumnSet) -> Layout {
    let own =
        [&join.left, &join.right][side].columns.iter().filter(|column| held.contains(&column.id));
    Layout::row(own.map(|column| column.nullable_if(join.kind.pads()[side])))
}
