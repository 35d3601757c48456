//! Joins whose right side reads the left, or whose condition has subqueries.

use super::{Binder, Field, Relation};
use crate::diagnostic::{Diagnostic, Result, Unknown, both};
use crate::expr::Expr;
use crate::logical::{Join, JoinKind, Plan, ids};
use crate::rules::decorrelate::{lateral_join, read_columns};
use crate::syntax::ast::{self, TableRefKind};
use crate::text::{term, text};

impl Binder<'_> {
    pub(super) fn join_sides(&mut self, join: &ast::Join) -> Result<(Relation, Relation)> {
        let left = self.table_ref(&join.left);
        if is_lateral(&join.right) {
            let left = left?;
            let right = self.within(left.fields.clone(), "`FROM`", |b| b.table_ref(&join.right))?;
            return Ok((left, right));
        }
        let right = self.table_ref(&join.right).map_err(|error| match &left {
            Ok(left) if is_about(&error, &left.fields) => {
                error.help("to read the tables before it, write `LATERAL` before the subquery")
            }
            _ => error,
        });
        both(left, right)
    }

    /// Must be called in the scope of the condition.
    pub(super) fn joined(&mut self, mut join: Join) -> Result<Plan> {
        if self.scope().subqueries.is_empty() {
            return self.join_laterally(join);
        }
        if join.kind == JoinKind::Inner {
            let condition = std::mem::replace(&mut join.condition, Expr::boolean(true));
            let pairs = self.join_laterally(join)?;
            return self.filtered(pairs, condition);
        }
        // A subquery is asked for the rows of one side, if that is enough, and else for each pair.
        let [left, right] = join.side_columns();
        join.left = self.with_subqueries_apart_from(join.left, right)?;
        join.right =
            self.with_subqueries_apart_from(join.right, &left | &ids(&join.left.columns))?;
        match (self.scope().subqueries.first(), join.kind) {
            (Some(subquery), JoinKind::Full) => {
                let message =
                    text!("a subquery in the {} of a full join can read only one side", term::ON);
                return Err(Diagnostic::new(subquery.span, message));
            }
            (Some(_), JoinKind::Right) => {
                join = Join { kind: JoinKind::Left, left: join.right, right: join.left, ..join };
            }
            _ => {}
        }
        join.right = self.with_subqueries(join.right)?;
        self.join_laterally(join)
    }

    fn join_laterally(&mut self, mut join: Join) -> Result<Plan> {
        let is_correlated = !read_columns(&mut join.right).is_disjoint(&ids(&join.left.columns));
        // Even with constant arguments, a function is called for each row, which needs no state.
        match join.kind {
            JoinKind::Inner | JoinKind::Left if is_correlated || join.right.is_table_call() => {
                lateral_join(join, &mut self.ids)
            }
            _ if is_correlated => {
                let message = "the right side of this join reads the left, so it has no rows of its own to keep";
                Err(Diagnostic::new(join.span, message)
                    .help("use `CROSS JOIN`, or `LEFT JOIN … ON TRUE`"))
            }
            _ => Ok(Plan::join(join)),
        }
    }
}

fn is_lateral(table: &ast::TableRef) -> bool {
    matches!(table.kind, TableRefKind::Query { lateral: true, .. }) || Binder::is_table_call(table)
}

/// Whether the error is that one of these fields, or its table, is unknown.
fn is_about(error: &Diagnostic, fields: &[Field]) -> bool {
    fields.iter().any(|field| match error.unknown_name() {
        Some(Unknown::Column(name)) => field.name == *name,
        Some(Unknown::Table(name)) => field.table.as_ref() == Some(name),
        None => false,
    })
}
