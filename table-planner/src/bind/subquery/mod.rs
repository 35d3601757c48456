//! Subqueries in expressions.
//!
//! The expression reads a column in the subquery's stead. The subquery waits in its scope until
//! the plan of the rows that it is asked for is known, and is then joined to it: see [`attach`].

mod attach;
mod comparison;
mod summary;
mod values;

use table_core::TypeKind;

use self::comparison::Equality;
use self::summary::Summary;
use super::scope::Place;
use super::{Binder, Relation};
use crate::diagnostic::{Diagnostic, Result, Span, counted};
use crate::expr::{Argument, Column, ColumnSet, Expr, Kernel, Symbol};
use crate::function::aggregate::Aggregate;
use crate::logical::{Node, Plan, ids};
use crate::syntax::ast;
use crate::text::{Text, text};

#[derive(Debug)]
pub(super) struct Subquery {
    plan: Plan,
    question: Question,
    place: Place,
    pub span: Span,
}

/// What is asked of a subquery.
#[derive(Debug)]
enum Question {
    /// The columns of its only row.
    Row,
    /// Whether a row meets all the equalities. `EXISTS` has none.
    Match { answer: Column, equalities: Vec<Equality> },
}

impl Subquery {
    /// The error for one that is never joined to any rows.
    pub fn misplaced(&self) -> Diagnostic {
        let clause = self.place.name().unwrap_or("this place".into());
        Diagnostic::new(self.span, text!("a subquery cannot stand in {}", clause))
    }

    /// The columns that stand for it.
    fn answers(&self) -> ColumnSet {
        match &self.question {
            Question::Row => ids(&self.plan.columns),
            Question::Match { answer, .. } => ids([answer]),
        }
    }
}

impl Binder<'_> {
    pub(super) fn scalar_subquery(&mut self, query: &ast::Query, span: Span) -> Result<Expr> {
        let Relation { mut plan, fields } = self.query(query)?;
        let [field] = &fields[..] else {
            let message = format!(
                "this subquery has {}, and must give one value",
                counted(fields.len(), "column")
            );
            return Err(Diagnostic::new(span, message).help(Text::new(
                "select one column, or join the subquery with `LATERAL (…)`",
                "select one column",
            )));
        };
        let mut value = field.column.clone();
        if !has_one_row_at_most(&plan) {
            let mut summary = Summary::new(plan, span);
            let rows = summary.add(Aggregate::count_of_rows(), &mut self.ids);
            let any = summary.add(Aggregate::least(value.expr()), &mut self.ids);
            let only = Kernel::function(Symbol::SubquerySingle)
                .fallible()
                .optional()
                .named("SINGLE_VALUE")
                .call_at(span, [any, rows].map(Argument::Raw), value.data_type.kind);
            value = self.ids.column(&field.name, only.data_type.clone());
            self.set_variants(&value.expr(), self.variants_of(&field.column.expr()));
            plan = summary.into_plan().extend(vec![(value.clone(), only)]);
        }
        self.postpone(plan, Question::Row, span);
        Ok(value.nullable_if(true).expr())
    }

    pub(super) fn exists(&mut self, query: &ast::Query, span: Span) -> Result<Expr> {
        let mut plan = self.query(query)?.plan;
        while let Node::Extend { input, .. } = &mut *plan.node {
            plan = input.take();
        }
        Ok(self.has_match(plan, Vec::new(), span))
    }

    fn has_match(&mut self, plan: Plan, equalities: Vec<Equality>, span: Span) -> Expr {
        let nullable = equalities.iter().any(|equality| equality.test().is_nullable());
        let name = if equalities.is_empty() { "exists" } else { "is_in" };
        let answer = self.ids.column(name, TypeKind::Boolean.nullable_if(nullable));
        self.postpone(plan, Question::Match { answer: answer.clone(), equalities }, span);
        answer.expr()
    }

    fn postpone(&mut self, plan: Plan, question: Question, span: Span) {
        let scope = self.scope();
        scope.subqueries.push(Subquery { plan, question, place: scope.place, span });
    }
}

fn has_one_row_at_most(plan: &Plan) -> bool {
    match &*plan.node {
        Node::Extend { input, .. } | Node::Filter { input, .. } => has_one_row_at_most(input),
        Node::Aggregate(aggregation) => aggregation.is_global(),
        Node::TopN(top) => top.partition.is_empty() && top.only_rank().is_some(),
        Node::Values(rows) => rows.len() <= 1,
        _ => false,
    }
}
