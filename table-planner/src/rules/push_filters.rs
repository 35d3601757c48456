//! Moves each part of a condition down, so that joins and aggregates hold fewer rows, the
//! equalities of `WHERE` reach their joins, and bounds reach their ranks.
//!
//! Nothing passes a watermark, which the rows that a filter drops must still advance.

use super::conjuncts::take_movable;
use super::narrow_outer_joins;
use crate::expr::{Column, ColumnId, ColumnSet, Expr};
use crate::logical::{Join, JoinKind, Node, Plan, ids};

/// A condition is not written out beyond this many nodes, or a chain of views could double it
/// again and again.
const MAX_GROWTH: usize = 256;

pub fn apply(plan: &mut Plan) {
    push(plan, Vec::new());
}

/// Filters the plan's rows by all of `parts`, each as far down as it can go.
fn push(plan: &mut Plan, mut parts: Vec<Expr>) {
    // Stateless steps are fused, and filter first as it is.
    let is_worthwhile = has_operator_within_reach(plan);
    match &mut *plan.node {
        Node::Filter { input, condition } if is_worthwhile => {
            parts.splice(0..0, condition.clone().into_conjuncts());
            *plan = input.take();
            return push(plan, parts);
        }
        Node::Extend { input, definitions } if is_worthwhile => {
            let below = written_out(&mut parts, definitions);
            push(input, below);
        }
        Node::Union { inputs, .. } if is_worthwhile => {
            let below = take_movable(&mut parts, |_| true);
            for (input, own) in inputs {
                let position = |id: &ColumnId| plan.columns.iter().position(|c| c.id == *id);
                let mut below = below.clone();
                below
                    .iter_mut()
                    .for_each(|part| part.substitute(&|id| Some(own[position(id)?].expr())));
                push(input, below);
            }
        }
        Node::FlatMap(flat_map) if is_worthwhile => {
            let own = ids(&flat_map.input.columns);
            push(&mut flat_map.input, take_movable(&mut parts, |read| read.is_subset(&own)));
        }
        // A global aggregate or a grand total can have a row even if its input has none.
        Node::Aggregate(aggregation)
            if !aggregation.keys.is_empty() && aggregation.grand_totals.is_empty() =>
        {
            let keys = ids(&aggregation.keys);
            let below = take_movable(&mut parts, |read| read.is_subset(&keys));
            if !aggregation.calls.is_empty() {
                aggregation.key_filters.extend_from_slice(&below);
            }
            push(&mut aggregation.input, below);
        }
        Node::Join(join) => into_join(join, &mut parts),
        Node::JoinAsOf(join, _) => {
            let own = ids(&join.left.columns);
            push(&mut join.left, take_movable(&mut parts, |read| read.is_subset(&own)));
            apply(&mut join.right);
        }
        _ => plan.inputs_mut().into_iter().for_each(apply),
    }
    *plan = plan.take().filter(Expr::all(parts));
}

fn has_operator_within_reach(plan: &Plan) -> bool {
    match &*plan.node {
        Node::Filter { input, .. } | Node::Extend { input, .. } => has_operator_within_reach(input),
        Node::FlatMap(flat_map) => has_operator_within_reach(&flat_map.input),
        Node::Union { inputs, .. } => {
            inputs.iter().any(|(input, _)| has_operator_within_reach(input))
        }
        node => {
            matches!(node, Node::Join(_) | Node::JoinAsOf(..) | Node::Aggregate(_) | Node::Over(_))
        }
    }
}

/// Takes out the parts that can go below these definitions, and writes those into them.
fn written_out(parts: &mut Vec<Expr>, definitions: &[(Column, Expr)]) -> Vec<Expr> {
    let (mut values, mut opaque) = (Vec::<(&ColumnId, Expr)>::new(), ColumnSet::new());
    let expand = |expr: &mut Expr, values: &[(&ColumnId, Expr)]| {
        expr.substitute(&|id| values.iter().find(|(own, _)| *own == id).map(|(_, v)| v.clone()));
    };
    for (column, value) in definitions {
        let mut value = value.clone();
        expand(&mut value, &values);
        if value.is_volatile() || value.size() > MAX_GROWTH || !value.columns().is_disjoint(&opaque)
        {
            opaque.insert(column.id.clone());
        } else {
            values.push((&column.id, value));
        }
    }
    let expanded = parts.iter().map(|part| {
        let mut expanded = part.clone();
        expand(&mut expanded, &values);
        if expanded.size() > MAX_GROWTH.max(part.size()) { part.clone() } else { expanded }
    });
    let (defined, mut expanded) =
        (ids(definitions.iter().map(|(c, _)| c)), expanded.collect::<Vec<_>>());
    let all = expanded.clone();
    let below = take_movable(&mut expanded, |read| read.is_disjoint(&defined));
    let mut stays = all.iter().map(|part| expanded.contains(part));
    parts.retain(|_| stays.next() == Some(true));
    below
}

/// Leaves in `above` what must be tested on the join's rows.
fn into_join(join: &mut Join, above: &mut Vec<Expr>) {
    narrow_outer_joins::apply(join, above);
    let (kind, sides) = (join.kind, join.side_columns());
    let mut on = join.condition.clone().into_conjuncts();
    if kind == JoinKind::Inner {
        on.extend(take_movable(above, |_| true));
    }
    for (side, input) in [&mut join.left, &mut join.right].into_iter().enumerate() {
        let own = &sides[side];
        let mut below = Vec::new();
        // A row that fails `ON` is still in the result if its side is kept without a match.
        if !(kind.pads()[1 - side] || (kind == JoinKind::Anti && side == 0)) {
            below.extend(take_for_side(&mut on, own));
        }
        if !kind.pads()[side] && (side == 0 || kind.has_right_columns()) {
            below.extend(take_for_side(above, own));
        }
        push(input, below);
    }
    join.condition = Expr::all(on);
}

/// Takes out the parts that read only these columns, and adds what the others imply for them.
fn take_for_side(parts: &mut Vec<Expr>, side: &ColumnSet) -> Vec<Expr> {
    let mut taken = take_movable(parts, |read| read.is_subset(side));
    taken.extend(parts.iter().filter_map(|part| implied(part, side)));
    taken
}

/// `(a = 1 AND b = 2) OR (a = 2 AND b = 1)` implies `a = 1 OR a = 2`.
fn implied(part: &Expr, side: &ColumnSet) -> Option<Expr> {
    let branches = Some(part.disjuncts()).filter(|branches| branches.len() > 1)?;
    let is_own =
        |part: &Expr| part.columns().is_subset(side) && !part.can_fail() && !part.is_volatile();
    let own = |branch: &Expr| Expr::all(branch.clone().into_conjuncts().into_iter().filter(is_own));
    Some(Expr::any(branches.into_iter().map(own))).filter(|any| any.as_boolean().is_none())
}
