//! `IN`, `SOME` and `ALL`, which are unknown where a NULL could have decided them.

use table_core::TypeKind;

use super::Question;
use super::summary::Summary;
use crate::bind::expr::shared;
use crate::bind::{Binder, Field, Relation};
use crate::diagnostic::{Diagnostic, Result, Span, all, both, counted};
use crate::expr::{ColumnIds, Comparison, Expr};
use crate::function::Operand;
use crate::function::aggregate::Aggregate;
use crate::syntax::ast::{self, BinaryOp, ExprKind, QuantifiedValues, Quantifier};

/// A value of the outer query and one of the subquery, in the types in which they are compared.
#[derive(Debug)]
pub(super) struct Equality {
    pub outer: Expr,
    pub inner: Expr,
}

impl Equality {
    pub fn test(&self) -> Expr {
        Comparison::Equal.of(self.outer.clone(), self.inner.clone())
    }

    /// Whether the test is true or unknown.
    pub fn is_not_false(&self) -> Expr {
        let nulls = [&self.outer, &self.inner].map(|side| side.clone().is_null());
        Expr::any([self.test()].into_iter().chain(nulls))
    }

    /// Whether comparing the two is unknown for any row of the subquery.
    pub fn is_ever_unknown(&self, rows: &mut Summary, ids: &mut ColumnIds) -> Expr {
        if !self.outer.is_nullable() && !self.inner.is_nullable() {
            return Expr::boolean(false);
        }
        let has_null = rows.holds_for_some(self.inner.clone().is_null(), ids);
        let has_rows = has_null.clone().is_not_null();
        Expr::any([has_null.is_true(), Expr::all([self.outer.clone().is_null(), has_rows])])
    }
}

/// Both operands are `NOT NULL`.
pub(super) fn true_or_unknown(is_true: Expr, is_unknown: Expr) -> Expr {
    Expr::any([is_true, Expr::all([is_unknown, Expr::null(TypeKind::Boolean)])])
}

impl Binder<'_> {
    pub(in crate::bind) fn in_subquery(
        &mut self,
        operand: &ast::Expr,
        query: &ast::Query,
        span: Span,
    ) -> Result<Expr> {
        let relation = self.query(query);
        let is_wide = relation.as_ref().is_ok_and(|relation| relation.fields.len() > 1);
        let operands = match &operand.kind {
            ExprKind::Row(items) if is_wide => self.operands(items),
            _ => self.operands(std::slice::from_ref(operand)),
        };
        let (operands, Relation { plan, fields }) = both(operands, relation)?;
        same_width(operands.len(), operand.span, &fields, query.span)?;
        let pairs = operands.into_iter().zip(&fields);
        let equalities =
            all(pairs.map(|(value, field)| self.compared(Comparison::Equal, value, field)))?;
        Ok(self.has_match(plan, equalities, span))
    }

    /// A comparison holds for all values unless its opposite holds for some.
    pub(in crate::bind) fn quantified(
        &mut self,
        test: &ast::Quantified,
        span: Span,
    ) -> Result<Expr> {
        use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let is_all = test.quantifier == Quantifier::All;
        let query = match &test.values {
            QuantifiedValues::Query(query) => query,
            QuantifiedValues::List(list) => {
                let (operand, list) = both(self.operand(&test.operand), self.operands(list))?;
                if matches!(test.op, BinaryOp::Equal | BinaryOp::NotEqual) {
                    self.check_variants_among(&operand, &list)?;
                }
                return shared(operand, |operand| {
                    let compare =
                        |item| self.binary(test.op, test.op_span, [operand.clone(), item], span);
                    all(list.into_iter().map(compare)).map(if is_all {
                        Expr::all
                    } else {
                        Expr::any
                    })
                });
            }
        };
        // The parser makes `IN` of `= SOME`, and `NOT IN` of `<> ALL`.
        let [written, opposite] = match test.op {
            BinaryOp::Less => [Less, GreaterOrEqual],
            BinaryOp::LessOrEqual => [LessOrEqual, Greater],
            BinaryOp::Greater => [Greater, LessOrEqual],
            BinaryOp::GreaterOrEqual => [GreaterOrEqual, Less],
            _ => [NotEqual, NotEqual],
        };
        let comparison = if is_all { opposite } else { written };
        Ok(self.holds_for_some(&test.operand, comparison, query, span)?.negated_if(is_all))
    }

    /// `operand comparison SOME (query)`, for any comparison but `=`. The least and the greatest
    /// value decide it.
    fn holds_for_some(
        &mut self,
        operand: &ast::Expr,
        comparison: Comparison,
        query: &ast::Query,
        span: Span,
    ) -> Result<Expr> {
        let (value, Relation { plan, fields }) = both(self.operand(operand), self.query(query))?;
        same_width(1, operand.span, &fields, query.span)?;
        let sides = self.compared(comparison, value, &fields[0])?;
        let extremes: &[fn(Expr) -> Aggregate] = match comparison {
            Comparison::Greater | Comparison::GreaterOrEqual => &[Aggregate::least],
            Comparison::Less | Comparison::LessOrEqual => &[Aggregate::greatest],
            _ => &[Aggregate::least, Aggregate::greatest],
        };
        let mut rows = Summary::new(plan, span);
        let holds = Expr::any(extremes.iter().map(|extreme| {
            let extreme = rows.add(extreme(sides.inner.clone()), &mut self.ids);
            comparison.of(sides.outer.clone(), extreme).is_true()
        }));
        let is_unknown = sides.is_ever_unknown(&mut rows, &mut self.ids);
        self.postpone(rows.into_plan(), Question::Row, span);
        Ok(true_or_unknown(holds, is_unknown))
    }

    fn compared(&self, comparison: Comparison, outer: Operand, field: &Field) -> Result<Equality> {
        // The tests for NULL repeat it, so nested comparisons multiply.
        self.grow(outer.expr.size(), outer.span)?;
        let (span, inner) = (outer.span, Operand { expr: field.column.expr(), span: field.span });
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            self.check_variants(&outer, &inner)?;
        }
        let [outer, inner] = comparison.converted([outer, inner], span, self.context(span))?;
        Ok(Equality { outer, inner })
    }
}

fn same_width(values: usize, operand: Span, fields: &[Field], query: Span) -> Result<()> {
    if values == fields.len() {
        return Ok(());
    }
    let (columns, values) = (counted(fields.len(), "column"), counted(values, "value"));
    Err(Diagnostic::new(
        query,
        format!("this subquery has {columns}, and is compared with {values}"),
    )
    .related(operand, values))
}
