//! Refuses `x = NULL` and its kin where they choose rows. Flink takes them, and they match no row.

use super::Binder;
use crate::diagnostic::{Diagnostic, Result, all, both};
use crate::expr::Expr;
use crate::syntax::ast::{self, BinaryOp, ExprKind, Literal, UnaryOp};
use crate::text::{Term, term, text};

impl Binder<'_> {
    /// A condition that chooses rows. Elsewhere a comparison with NULL is a value, which is unknown.
    pub(super) fn predicate(&mut self, expr: &ast::Expr, user: impl Into<Term>) -> Result<Expr> {
        Ok(both(self.condition(expr, user), refuse_comparisons_with_null(expr))?.0)
    }
}

fn refuse_comparisons_with_null(condition: &ast::Expr) -> Result<()> {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let is_null = |operand: &&ast::Expr| operand.kind == ExprKind::Literal(Literal::Null);
    let (null, is_negated) = match &condition.kind {
        ExprKind::And(operands) | ExprKind::Or(operands) => {
            return all(operands.iter().map(refuse_comparisons_with_null)).map(drop);
        }
        ExprKind::Unary { op: UnaryOp::Not, operand } => {
            return refuse_comparisons_with_null(operand);
        }
        ExprKind::Binary {
            op: op @ (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
            left,
            right,
            ..
        } => ([&**left, right].into_iter().find(is_null), *op == NotEqual),
        ExprKind::InList { list, negated, .. } if list.len() == 1 => {
            (list.iter().find(is_null), *negated)
        }
        _ => return Ok(()),
    };
    let Some(null) = null else { return Ok(()) };
    let test = if is_negated { term::IS_NOT_NULL } else { term::IS_NULL };
    Err(Diagnostic::new(null.span, "a comparison with NULL is never true")
        .help(text!("test for NULL with {}", test)))
}
