//! Makes a Top-N of a `ROW_NUMBER()` that a filter gives an upper bound.

use crate::expr::{Column, ColumnSet, Comparison, Expr};
use crate::logical::{Arrival, Node, Over, OverCall, Plan, Rank, TopN, ids};
use crate::settings::Settings;

pub fn apply(plan: &mut Plan, settings: &Settings) {
    let Node::Filter { input, condition } = &mut *plan.node else { return };
    let mut conjuncts = condition.clone().into_conjuncts();
    if limit_ranks(input, &mut conjuncts, settings) {
        *plan = input.take().filter(Expr::all(conjuncts));
    }
}

/// Takes from `conjuncts` the bounds of a rank below `plan`, if they make a Top-N of it.
fn limit_ranks(plan: &mut Plan, conjuncts: &mut Vec<Expr>, settings: &Settings) -> bool {
    let over = match &mut *plan.node {
        Node::Extend { input, .. } | Node::Filter { input, .. } => {
            return limit_ranks(input, conjuncts, settings);
        }
        Node::Over(over) => over,
        _ => return false,
    };
    let [(column, OverCall::Rank(rank))] = &over.calls[..] else { return false };
    // On a stream, the first row of a partition gives it its bounds. A batch heeds each row's own.
    let visible = if settings.is_batch() { ColumnSet::new() } else { ids(&over.input.columns) };
    let column = column.clone();
    let (mut first, mut last, mut others) = (None, None, Vec::new());
    for conjunct in conjuncts.iter() {
        match bounds(conjunct, &column, &visible) {
            // A second bound at one end stays a filter.
            Some((lower, upper))
                if (lower.is_none() || first.is_none()) && (upper.is_none() || last.is_none()) =>
            {
                (first, last) = (first.or(lower), last.or(upper));
            }
            _ => others.push(conjunct.clone()),
        }
    }
    over.is_rank_bounded |= first.is_some() || last.is_some();
    let (Rank::RowNumber, Some(last)) = (rank, last) else { return false };
    let Over { input, partition, order, state_ttl, span, .. } = over;
    let mut top = TopN {
        input: input.take(),
        partition: std::mem::take(partition),
        order: std::mem::take(order),
        arrival: Arrival::Earliest,
        first: first.unwrap_or(Expr::bigint(1)),
        last,
        rank: Some(column),
        is_limit: false,
        state_ttl: *state_ttl,
        span: *span,
    };
    // As in Flink, a rank that cannot differ is no part of the changes.
    let constant = top.only_rank().and_then(|rank| Some((top.rank.take()?, Expr::bigint(rank))));
    *plan = Plan::top_n(top).extend(constant.into_iter().collect());
    *conjuncts = others;
    true
}

/// The first and the last rank that a comparison lets through. They may read `visible`.
fn bounds(
    conjunct: &Expr,
    rank: &Column,
    visible: &ColumnSet,
) -> Option<(Option<Expr>, Option<Expr>)> {
    let is_rank = |side: &Expr| side.as_column() == Some(&rank.id);
    let (comparison, bound) = match conjunct.as_comparison()? {
        (comparison, left, right) if is_rank(left) => (comparison, right),
        (comparison, left, right) if is_rank(right) => (comparison.mirrored(), left),
        _ => return None,
    };
    if bound.is_volatile() || !bound.columns().is_subset(visible) {
        return None;
    }
    let shifted = |by, if_null| {
        let value = match bound.as_widened_integer() {
            Some(number) => Expr::bigint(number),
            None => Expr::coalesce(bound.clone(), [Expr::bigint(if_null)]),
        };
        Some(TopN::add(value, Expr::bigint(by)))
    };
    // No row passes a comparison with NULL.
    let (lower, upper) = (|by| shifted(by, i64::MAX), |by| shifted(by, 0));
    Some(match comparison {
        Comparison::LessOrEqual => (None, upper(0)),
        Comparison::Less => (None, upper(-1)),
        Comparison::Equal => (lower(0), upper(0)),
        Comparison::Greater => (lower(1), None),
        Comparison::GreaterOrEqual => (lower(0), None),
        _ => return None,
    })
}
