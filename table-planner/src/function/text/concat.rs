//! `||` and the functions that join texts.

use table_core::TypeKind;

use super::joined_length;
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Argument, Expr, ExprKind, Form, Kernel, Label, Symbol};
use crate::function::invocation::Invocation;
use crate::function::signature::{Entry, TEXT};
use crate::function::{Context, Operand, untyped_null};
use crate::text::{Text, term, text};

const CONCAT: Symbol = Symbol::TextConcat;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new(
            "CONCAT(text, …)",
            "the texts joined, as by `||`; NULL if one is NULL",
            &[TEXT],
            |call| Ok(joined(call.arguments, Label::Hidden, TypeKind::STRING)),
        )
        .variadic(),
        Entry::new(
            "CONCAT_WS(separator, text, …)",
            "the texts that are not NULL, with `separator` between them",
            &[TEXT],
            |call| Ok(with_separator(call)),
        )
        .variadic(),
    ]
}

/// `left || right`.
pub fn concatenate(operands: [Operand; 2], context: Context<'_>) -> Result<Expr> {
    let is_null = |operand: &Operand| *operand.sql_type() == TypeKind::Null;
    if let Some(other) = operands.iter().find(|o| !o.sql_type().is_text() && !is_null(o)) {
        let kind = other.sql_type();
        let error = Diagnostic::new(other.span, format!("`||` joins strings, and this is {kind}"));
        return Err(error.help(match kind {
            TypeKind::Array(_) => "for arrays, write `ARRAY_CONCAT(a, b)`".into(),
            TypeKind::Boolean => text!("for either of two conditions, write {}", term::OR),
            _ => text!("write {}", Text::cast_to("STRING")),
        }));
    }
    let length = joined_length(&operands);
    let result = match operands.each_ref().map(Operand::sql_type) {
        [TypeKind::Null, TypeKind::Null] => return Err(untyped_null(context.span)),
        [TypeKind::Char(_), TypeKind::Char(_)] => TypeKind::Char(length),
        _ => TypeKind::VarChar(length),
    };
    Ok(joined(operands.into(), Label::Infix("||"), result))
}

/// The parts of `a || b || c` go into one buffer.
fn joined(operands: Vec<Operand>, label: Label, result: TypeKind) -> Expr {
    let mut parts = Vec::new();
    for Operand { expr, .. } in operands {
        if let ExprKind::Call(call) = &expr.kind
            && let (Form::Function(CONCAT), [Argument::List(inner)]) =
                (&call.kernel.form, &call.arguments[..])
        {
            parts.extend_from_slice(inner);
        } else {
            parts.push(expr.into());
        }
    }
    Kernel::function(CONCAT).buffered().labelled(label).call([Argument::List(parts)], result)
}

fn with_separator(mut call: Invocation<'_>) -> Expr {
    let is_nullable = call.has_nullable_argument();
    let separator = call.arguments.remove(0).expr;
    let parts = call.arguments.into_iter().map(|part| Argument::Raw(part.expr.nullable()));
    Kernel::function(Symbol::TextConcatWs)
        .buffered()
        .named("CONCAT_WS")
        .call([separator.into(), Argument::List(parts.collect())], TypeKind::STRING)
        .nullable_if(is_nullable)
}
