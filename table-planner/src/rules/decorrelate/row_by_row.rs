//! Moves the steps at the top of a subquery above the join, where they can read both sides.
//!
//! This is what makes `LATERAL (SELECT a + 1)` stateless, and `COUNT(*) + 1` over no rows 1.

use super::Outer;
use super::pull_up::on_input;
use crate::diagnostic::Result;
use crate::expr::{ColumnIds, Expr};
use crate::logical::{FlatMap, Join, JoinKind, LeftJoin, Node, Plan};

pub fn apply(mut join: Join, ids: &mut ColumnIds) -> Result<Plan> {
    let mut outer = Outer::new(&join.left, &mut join.right, ids, join.span);
    if outer.gains_by_moving(&mut join.right) {
        let is_one_row = is_one_row(&join.right);
        match (join.kind, &*join.right.node) {
            (JoinKind::Inner, _) => return inner(join, ids),
            (JoinKind::Left, _) if is_one_row && join.condition.as_boolean() == Some(true) => {
                return inner(join, ids);
            }
            (JoinKind::Left, _) if join.right.is_table_call() => return Ok(left_flat_map(join)),
            (JoinKind::Semi, _) if is_one_row => return inner(join, ids),
            (JoinKind::Anti, _) if is_one_row => {
                return inner(Join { condition: join.condition.negated(), ..join }, ids);
            }
            (JoinKind::Semi | JoinKind::Anti, Node::Extend { .. } | Node::Filter { .. }) => {
                return apply(into_condition(join), ids);
            }
            _ => {}
        }
    }
    let right = outer.pull_up(join.right)?;
    let condition = Expr::all(right.conditions.into_iter().chain([join.condition]));
    Ok(Plan::join(Join { right: right.plan, condition, ..join }))
}

impl Outer<'_> {
    /// Whether the steps at the top would need the distinct outer values if they stayed there.
    fn gains_by_moving(&self, plan: &mut Plan) -> bool {
        match &mut *plan.node {
            Node::Filter { input, .. } => self.gains_by_moving(input),
            Node::Extend { .. } | Node::FlatMap(_) => {
                self.is_read_at(plan) || self.gains_by_moving(plan.inputs_mut().remove(0))
            }
            Node::Aggregate(aggregation) => aggregation.is_global() && self.is_read_within(plan),
            _ => plan.is_unit(),
        }
    }
}

fn is_one_row(plan: &Plan) -> bool {
    match &*plan.node {
        Node::Extend { input, .. } => is_one_row(input),
        Node::Aggregate(aggregation) => aggregation.is_global(),
        _ => plan.is_unit(),
    }
}

fn inner(Join { left, mut right, condition, span, .. }: Join, ids: &mut ColumnIds) -> Result<Plan> {
    let mut outer = Outer::new(&left, &mut right, ids, span);
    let joined = match *right.node {
        Node::Values(_) => left,
        Node::Aggregate(aggregation) => {
            let groups = outer.groups(aggregation)?;
            outer.for_each_row(left.clone(), groups)
        }
        _ => {
            let input = right.inputs_mut().remove(0).take();
            let below = Join::new(JoinKind::Inner, left, input, Expr::boolean(true), span);
            on_input(right, apply(below, ids)?)
        }
    };
    Ok(joined.filter(condition))
}

fn left_flat_map(Join { left, mut right, condition, .. }: Join) -> Plan {
    let mut steps = LeftJoin { definitions: Vec::new(), condition };
    loop {
        right = match *right.node {
            Node::Filter { input, condition } => {
                steps.condition = Expr::all([condition, steps.condition]);
                input
            }
            Node::Extend { input, definitions } => {
                steps.definitions.splice(0..0, definitions);
                input
            }
            Node::FlatMap(flat_map) => {
                return Plan::flat_map(FlatMap { input: left, left_join: Some(steps), ..flat_map });
            }
            _ => unreachable!("a table call has no other node"),
        };
    }
}

/// Nothing but the condition reads the right side of a semi or anti join.
fn into_condition(mut join: Join) -> Join {
    join.right = match *join.right.node {
        Node::Filter { input, condition } => {
            join.condition = Expr::all([condition, join.condition]);
            input
        }
        Node::Extend { input, definitions } => {
            for (column, value) in definitions.iter().rev() {
                join.condition.substitute(&|id| (*id == column.id).then(|| value.clone()));
            }
            input
        }
        node => Plan::new(node, join.right.columns),
    };
    join
}
