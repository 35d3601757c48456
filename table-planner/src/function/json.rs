//! JSON functions.

use super::signature::Entry;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;
use crate::syntax::ast::IsTest;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}

/// `IS JSON` and its kin.
pub fn is_json(_: Operand, _: IsTest, context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "`IS JSON`"))
}
