//! Orders inner joins so that no cross product arises while a condition connects their tables.
//!
//! There are no statistics, so joins that all have keys stay as they are written.

use super::conjuncts::take_movable;
use crate::diagnostic::Span;
use crate::expr::{ColumnSet, Expr};
use crate::logical::{Join, JoinKey, JoinKind, Node, Plan, ids};

pub fn apply(plan: &mut Plan) {
    let span = match &*plan.node {
        Node::Join(join) if join.kind == JoinKind::Inner && lacks_keys(plan) => join.span,
        _ => return plan.inputs_mut().into_iter().for_each(apply),
    };
    let mut group = Group::default();
    group.add(plan.take(), None, span);
    *plan = group.into_plan();
}

/// Whether any of the inner joins that would be ordered together has no key.
fn lacks_keys(plan: &Plan) -> bool {
    let Node::Join(join) = &*plan.node else { return false };
    match join.kind {
        JoinKind::Inner => {
            join.split_condition().keys.is_empty()
                || lacks_keys(&join.left)
                || lacks_keys(&join.right)
        }
        JoinKind::Left | JoinKind::Semi | JoinKind::Anti => lacks_keys(&join.left),
        JoinKind::Right | JoinKind::Full => false,
    }
}

/// Inner joins, taken apart.
#[derive(Default)]
struct Group {
    /// In the written order.
    inputs: Vec<Input>,
    conditions: Vec<Expr>,
    /// Left, semi and anti joins that stood in between, and now wait for their left side.
    postponed: Vec<Join>,
}

struct Input {
    plan: Plan,
    columns: ColumnSet,
    state_ttl: Option<i64>,
    /// The join that brought it in.
    span: Span,
}

/// How well two inputs are connected, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    None,
    Condition,
    Key,
}

impl Group {
    fn add(&mut self, mut plan: Plan, state_ttl: Option<i64>, span: Span) {
        let is_passable = lacks_keys(&plan);
        match *plan.node {
            Node::Join(join) if join.kind == JoinKind::Inner => {
                self.conditions.splice(0..0, join.condition.into_conjuncts());
                self.add(join.left, join.state_ttl[0], join.span);
                self.add(join.right, join.state_ttl[1], join.span);
            }
            Node::Join(mut join) if is_passable && !self.reads(&join.right) => {
                self.add(join.left.take(), None, span);
                apply(&mut join.right);
                self.postponed.push(join);
            }
            _ => {
                apply(&mut plan);
                self.inputs.push(Input { columns: ids(&plan.columns), plan, state_ttl, span });
            }
        }
    }

    fn reads(&self, plan: &Plan) -> bool {
        let columns = ids(&plan.columns);
        self.conditions.iter().any(|part| !part.columns().is_disjoint(&columns))
    }

    /// All that keys connect is joined before anything else is, and cross products come last.
    fn into_plan(mut self) -> Plan {
        for least in [Link::Key, Link::Condition, Link::None] {
            let mut first = 0;
            while first < self.inputs.len() {
                match self.best_partner(first, least) {
                    Some(partner) => self.join(first, partner),
                    None => first += 1,
                }
            }
        }
        let joined = self.inputs.remove(0).plan.filter(Expr::all(self.conditions));
        self.postponed.into_iter().fold(joined, |left, join| Plan::join(Join { left, ..join }))
    }

    /// The earliest of the later inputs that are best connected to this one.
    fn best_partner(&self, first: usize, least: Link) -> Option<usize> {
        let own = &self.inputs[first].columns;
        let open: Vec<(&Expr, ColumnSet)> = (self.conditions.iter())
            .map(|part| (part, part.columns()))
            .filter(|(_, read)| !read.is_disjoint(own) && !read.is_subset(own))
            .map(|(part, read)| (part, &read - own))
            .collect();
        let link = |other: &ColumnSet| {
            let ready = open.iter().filter(|(_, missing)| missing.is_subset(other));
            let links = ready.map(|(part, _)| {
                JoinKey::of(part, [own, other]).map_or(Link::Condition, |_| Link::Key)
            });
            links.max().unwrap_or(Link::None)
        };
        let later = (first + 1..self.inputs.len()).map(|at| (at, link(&self.inputs[at].columns)));
        later
            .filter(|(_, link)| *link >= least)
            .rev()
            .max_by_key(|(_, link)| *link)
            .map(|(at, _)| at)
    }

    fn join(&mut self, first: usize, partner: usize) {
        let right = self.inputs.remove(partner);
        let left = &mut self.inputs[first];
        let is_key = |part: &mut Expr| JoinKey::of(part, [&left.columns, &right.columns]).is_some();
        let mut parts: Vec<Expr> = self.conditions.extract_if(.., is_key).collect();
        left.columns.extend(right.columns);
        parts.extend(take_movable(&mut self.conditions, |read| read.is_subset(&left.columns)));
        left.plan = Plan::join(Join {
            state_ttl: [left.state_ttl.take(), right.state_ttl],
            ..Join::new(JoinKind::Inner, left.plan.take(), right.plan, Expr::all(parts), right.span)
        });
    }
}
