//! Functions of dates and times.

use super::signature::Entry;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}

/// Each side is a `ROW` of two.
pub fn overlaps(_: [Operand; 2], context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "`OVERLAPS`"))
}
