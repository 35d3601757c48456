//! Pulls conditions through a set operation, each of whose inputs then holds the outer values.

use super::{Outer, Pulled};
use crate::diagnostic::{Result, Span};
use crate::expr::Column;
use crate::logical::{Node, Plan, SetOperation};

impl Outer<'_> {
    pub(super) fn pass_union(
        &mut self,
        mut inputs: Vec<(Plan, Vec<Column>)>,
        mut columns: Vec<Column>,
        span: Span,
    ) -> Result<Pulled> {
        let stand_ins = self.widen(&mut inputs, &mut columns)?;
        Ok(self.linked(Plan::new(Node::Union { inputs, span }, columns), stand_ins))
    }

    pub(super) fn pass_set_operation(&mut self, mut operation: SetOperation) -> Result<Pulled> {
        let stand_ins = self.widen(&mut operation.inputs, &mut operation.columns)?;
        let columns = operation.columns.clone();
        Ok(self.linked(Plan::new(Node::SetOperation(operation), columns), stand_ins))
    }

    /// Gives the columns that it adds to those of the result.
    fn widen(
        &mut self,
        inputs: &mut [(Plan, Vec<Column>)],
        columns: &mut Vec<Column>,
    ) -> Result<Vec<Column>> {
        for (input, own) in inputs {
            let mut pulled = self.pull_up(input.take())?;
            own.extend(self.hold_outer_values(&mut pulled)?);
            *input = pulled.plan;
        }
        let stand_ins = self.new_stand_ins();
        columns.extend(stand_ins.iter().cloned());
        Ok(stand_ins)
    }
}
