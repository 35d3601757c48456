//! Arrays, maps and rows.

use super::signature::Entry;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}

/// `ARRAY[…]`.
pub fn array(_: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "a nested value"))
}

/// `MAP[…]`.
pub fn map(_: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "a nested value"))
}

/// `ROW(…)`.
pub fn row(_: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "a nested value"))
}

/// `base[index]`.
pub fn index(_: [Operand; 2], context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "a nested value"))
}
