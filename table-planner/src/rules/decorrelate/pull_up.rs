//! Pulls the conditions on outer columns out of a plan, through filters and projections.

use super::{Outer, Pulled, exprs};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;
use crate::logical::{Node, Plan, ids};
use crate::text::{term, text};

impl Outer<'_> {
    pub(super) fn pull_up(&mut self, mut plan: Plan) -> Result<Pulled> {
        if !self.is_read_within(&mut plan) {
            return Ok(Pulled { plan, conditions: Vec::new(), stand_ins: None });
        }
        match *plan.node {
            Node::Filter { input, condition } => {
                let mut input = self.pull_up(input)?;
                let own = self.take_conditions(condition, &mut input.conditions);
                Ok(Pulled { plan: input.plan.filter(own), ..input })
            }
            Node::Extend { .. } | Node::FlatMap(_) | Node::Window { .. } | Node::Expand(_) => {
                self.pass_step(plan)
            }
            Node::Aggregate(aggregation) => self.pass_aggregate(aggregation),
            Node::TopN(top) => self.pass_top_n(top),
            Node::Over(over) => self.pass_over(over),
            Node::Join(join) => self.pass_join(join),
            Node::Union { inputs, span } => self.pass_union(inputs, plan.columns, span),
            Node::SetOperation(operation) => self.pass_set_operation(operation),
            _ => Err(self.unsupported()),
        }
    }

    /// Moves the conjuncts that read outer columns to `pulled`, and gives the rest.
    pub(super) fn take_conditions(&self, condition: Expr, pulled: &mut Vec<Expr>) -> Expr {
        let mut own = condition.into_conjuncts();
        pulled.extend(own.extract_if(.., |conjunct| self.is_read_by(conjunct)));
        Expr::all(own)
    }

    /// For a node that takes each row by itself, and passes its columns on.
    fn pass_step(&mut self, mut step: Plan) -> Result<Pulled> {
        let mut input = self.pull_up(step.inputs_mut().remove(0).take())?;
        self.supply(exprs(&mut step), &mut input)?;
        Ok(Pulled { plan: on_input(step, input.plan), ..input })
    }

    pub(super) fn unsupported(&self) -> Diagnostic {
        Diagnostic::unsupported(self.span, "reading the outer query from this part of a subquery")
            .help(text!("join the two queries, and move the condition to {}", term::ON))
    }
}

/// Gives a node that passes its input's columns on a new input, which has more of them.
pub(super) fn on_input(mut step: Plan, input: Plan) -> Plan {
    let known = ids(&step.columns);
    let added = input.columns.iter().filter(|column| !known.contains(&column.id));
    step.columns.splice(0..0, added.cloned());
    *step.inputs_mut().remove(0) = input;
    step
}
