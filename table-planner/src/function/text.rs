//! Functions of text.

use table_core::TypeKind;

use super::signature::{Entry, TEXT};
use crate::expr::Kernel;

pub(super) fn entries() -> Vec<Entry> {
    vec![Entry::new(
        "REPLACE(text, old, new)",
        "`text` with each `old` replaced",
        &[TEXT, TEXT, TEXT],
        |call| Ok(call.call(Kernel::function("text::replace").buffered(), TypeKind::STRING)),
    )]
}
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Expr;

/// `left || right`, for text, bytes and arrays.
pub fn concatenate(_: [Operand; 2], context: Context<'_>) -> Result<Expr> {
    Err(Diagnostic::unsupported(context.span, "`||`"))
}
