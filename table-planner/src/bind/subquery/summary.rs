//! An aggregate that sums a subquery up in one row.

use crate::diagnostic::Span;
use crate::expr::{ColumnIds, Expr};
use crate::function::aggregate::Aggregate;
use crate::logical::{Aggregation, Plan};

pub(super) struct Summary(Aggregation);

impl Summary {
    pub fn new(input: Plan, span: Span) -> Self {
        Self(Aggregation::new(input, Vec::new(), span))
    }

    /// The call's result.
    pub fn add(&mut self, call: Aggregate, ids: &mut ColumnIds) -> Expr {
        let column = ids.column(&call.name().to_lowercase(), call.output.clone());
        self.0.calls.push((column.clone(), call));
        column.expr()
    }

    /// A condition that is unknown if there are no rows. Unlike a count, it seldom changes.
    pub fn holds_for_some(&mut self, condition: Expr, ids: &mut ColumnIds) -> Expr {
        self.add(Aggregate::greatest(condition), ids)
    }

    pub fn into_plan(self) -> Plan {
        Plan::aggregate(self.0)
    }
}
