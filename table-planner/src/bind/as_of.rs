//! `FOR SYSTEM_TIME AS OF`, on the right side of a join.

use super::{Binder, Relation};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Column;
use crate::logical::{AsOf, Join, JoinKind, Plan};
use crate::syntax::ast::{self, TableRefKind};
use crate::text::{term, text};

/// The join without that clause, with the clause's time and its table's name.
pub(super) fn split_as_of(join: &ast::Join) -> Option<(ast::Join, Box<ast::Expr>, String)> {
    let TableRefKind::Named { name, hints, as_of: Some(time) } = &join.right.kind else {
        return None;
    };
    let kind = TableRefKind::Named { name: name.clone(), hints: hints.clone(), as_of: None };
    let right = ast::TableRef { kind, ..join.right.clone() };
    Some((ast::Join { right, ..join.clone() }, time.clone(), name.name.clone()))
}

impl Binder<'_> {
    pub(super) fn as_of(
        &mut self,
        time: &ast::Expr,
        table: String,
        [left, right]: [&Relation; 2],
    ) -> Result<AsOf> {
        let value = self.within(left.fields.clone(), term::AS_OF, |binder| binder.expr(time))?;
        let column = left.plan.columns.iter().find(|column| value.as_column() == Some(&column.id));
        let column = column.cloned().ok_or_else(|| {
            let error = Diagnostic::new(
                time.span,
                text!("{} needs a time attribute of the left side", term::AS_OF),
            )
            .label("this is no column of it");
            match value.is_processing_time() {
                true => error.help(
                    "give the left table a processing time, with `#[table(proctime)]` or the computed \
                     column `proctime AS PROCTIME()`, and name that column here",
                ),
                false => error,
            }
        })?;
        let columns = right.fields.iter().map(|field| &field.column);
        let timestamps: Vec<Column> =
            columns.filter(|column| column.data_type.kind.is_timestamp()).cloned().collect();
        let span = right.fields.first().map_or(time.span, |field| field.span);
        Ok(AsOf { time: column, time_span: time.span, table: (table, span), timestamps })
    }

    /// Must be called in the scope of the condition.
    pub(super) fn joined_as_of(&mut self, join: Join, as_of: AsOf) -> Result<Plan> {
        if !matches!(join.kind, JoinKind::Inner | JoinKind::Left) {
            return Err(Diagnostic::new(
                join.span,
                text!("a join {} must be inner or left", term::AS_OF),
            )
            .note("only the rows of the left side have a time to look for a match at"));
        }
        if let Some(subquery) = self.scope().subqueries.first() {
            return Err(Diagnostic::new(
                subquery.span,
                text!("the {} of a join {} takes no subquery", term::ON, term::AS_OF),
            )
            .help(text!("move it to {}", term::WHERE)));
        }
        Ok(Plan::join_as_of(join, as_of))
    }
}
