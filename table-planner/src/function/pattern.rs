//! `LIKE`, `SIMILAR TO` and regular expressions.

use super::signature::Entry;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;
use crate::syntax::ast::PatternLanguage;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}

/// The operands are the text, the pattern and perhaps the escape character.
pub fn matches(_: PatternLanguage, _: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "matching a pattern"))
}
