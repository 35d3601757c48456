//! Finds the Top-N whose rows can only climb, such as one by `COUNT(*) DESC` over insertions. It
//! need not hold the rows below the result, and Flink gives it changes of its own.

use super::Lowering;
use super::traits::Traits;
use crate::expr::{ColumnId, Comparison, Expr};
use crate::logical::{JoinKind, Node, Plan, TopN, ids};
use crate::syntax::ast::NullOrder;

/// What the updates of a row do to a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trend {
    Stays,
    /// From NULL too.
    Rises,
    /// It may start as NULL.
    Falls,
}

impl Lowering<'_> {
    pub(super) fn only_improves(&self, top: &TopN, input: &Traits) -> bool {
        let trend = |id| trend(&top.input, id);
        !top.order.is_empty()
            && self.never_deletes(&top.input)
            && input.has_key_within(&ids(&top.input.columns))
            && top.partition.iter().all(|column| trend(&column.id) == Some(Trend::Stays))
            && top.order.iter().all(|key| {
                let is_null_worst = !key.column.data_type.nullable || key.nulls == NullOrder::Last;
                match trend(&key.column.id) {
                    Some(Trend::Stays) => true,
                    Some(Trend::Rises) => key.descends() && is_null_worst,
                    Some(Trend::Falls) => !key.descends() && is_null_worst,
                    None => false,
                }
            })
    }

    /// Whether it is an aggregate of insertions, under filters that a group never falls out of.
    fn never_deletes(&self, plan: &Plan) -> bool {
        match &*plan.node {
            Node::Extend { input, .. } => self.never_deletes(input),
            Node::Filter { input, condition } => {
                condition.clone().into_conjuncts().iter().all(|part| stays_true(input, part))
                    && self.never_deletes(input)
            }
            Node::Aggregate(aggregation) => self.only_inserts(&aggregation.input),
            _ => false,
        }
    }

    fn only_inserts(&self, plan: &Plan) -> bool {
        match &*plan.node {
            Node::Scan { table, .. } => !self.tables[*table].read.is_updating(),
            Node::Values(_) => true,
            Node::Extend { input, .. }
            | Node::Filter { input, .. }
            | Node::Watermark { input, .. }
            | Node::Window { input, .. }
            | Node::Key { input, upserts: None, .. } => self.only_inserts(input),
            Node::Join(join) if join.kind == JoinKind::Inner => {
                self.only_inserts(&join.left) && self.only_inserts(&join.right)
            }
            Node::Union { inputs, .. } => inputs.iter().all(|(input, _)| self.only_inserts(input)),
            _ => false,
        }
    }
}

fn trend(plan: &Plan, id: &ColumnId) -> Option<Trend> {
    match &*plan.node {
        Node::Filter { input, .. } => trend(input, id),
        Node::Extend { input, definitions } => {
            match definitions.iter().find(|(column, _)| column.id == *id) {
                Some((_, value)) => trend(plan, column_of(value)?),
                None => trend(input, id),
            }
        }
        Node::Aggregate(aggregation) if ids(&aggregation.keys).contains(id) => Some(Trend::Stays),
        Node::Aggregate(aggregation) => {
            match &aggregation.calls.iter().find(|(column, _)| column.id == *id)?.1 {
                call if call.only_rises() => Some(Trend::Rises),
                call if call.only_falls() => Some(Trend::Falls),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The column that this is, nullable or not.
fn column_of(value: &Expr) -> Option<&ColumnId> {
    value.as_required().unwrap_or(value).as_column()
}

/// Whether a condition that a row has met holds after all its updates.
fn stays_true(input: &Plan, condition: &Expr) -> bool {
    let moves_away_from_bound = || {
        let (comparison, value, bound) = condition.as_comparison()?;
        let away = match comparison {
            Comparison::Greater | Comparison::GreaterOrEqual => Trend::Rises,
            Comparison::Less | Comparison::LessOrEqual => Trend::Falls,
            _ => return None,
        };
        Some(bound.is_constant() && trend(input, column_of(value)?)? == away)
    };
    !condition.is_volatile()
        && (condition.columns().iter().all(|id| trend(input, id) == Some(Trend::Stays))
            || moves_away_from_bound() == Some(true))
}
