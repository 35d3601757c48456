//! Functions that give a part of a text, or one of several.

use table_core::TypeKind;

use super::{BYTES, text_array};
use crate::diagnostic::Result;
use crate::expr::{Argument, Comparison, Expr, Kernel, Symbol};
use crate::function::invocation::{Invocation, calling, declared_nullable};
use crate::function::signature::{Entry, INTEGER, TEXT};
use crate::function::unify;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new(
            "SUBSTRING(text FROM start [FOR length])",
            "the characters from `start`, which counts from 1, or from the end if it is negative; \
             commas may stand for the words",
            &[TEXT, INTEGER, INTEGER],
            |call| {
                let kernel = match call.arguments.len() {
                    2 => Kernel::function(Symbol::TextSubstringFrom),
                    _ => Kernel::function(Symbol::TextSubstring).optional(),
                };
                Ok(nullable_part("SUBSTRING", kernel, call))
            },
        )
        .optional(1)
        .also_named(&["SUBSTR"]),
        Entry::new(
            "LEFT(text, length)",
            "the first `length` characters",
            &[TEXT, INTEGER],
            |call| Ok(nullable_part("LEFT", Kernel::function(Symbol::TextLeft), call)),
        ),
        Entry::new(
            "RIGHT(text, length)",
            "the last `length` characters",
            &[TEXT, INTEGER],
            |call| Ok(nullable_part("RIGHT", Kernel::function(Symbol::TextRight), call)),
        ),
        Entry::new(
            "TRIM([[BOTH | LEADING | TRAILING] [characters] FROM] text)",
            "`text` without spaces, or any of `characters`, at its ends",
            &[TEXT, TEXT, TEXT],
            |mut call| {
                let symbol = match call.arguments.remove(0).expr.as_text() {
                    Some("LEADING") => Symbol::TextTrimStart,
                    Some("TRAILING") => Symbol::TextTrimEnd,
                    _ => Symbol::TextTrim,
                };
                call.arguments.reverse();
                Ok(trimmed(symbol, call))
            },
        ),
        Entry::new(
            "LTRIM(text [, characters])",
            "`text` without spaces, or any of `characters`, at its start",
            &[TEXT, TEXT],
            |call| Ok(trimmed(Symbol::TextTrimStart, call)),
        )
        .optional(1),
        Entry::new(
            "RTRIM(text [, characters])",
            "`text` without spaces, or any of `characters`, at its end",
            &[TEXT, TEXT],
            |call| Ok(trimmed(Symbol::TextTrimEnd, call)),
        )
        .optional(1),
        Entry::new(
            "BTRIM(text [, characters])",
            "`text` without spaces, or any of `characters`, at both ends",
            &[TEXT, TEXT],
            |call| Ok(trimmed(Symbol::TextTrim, call).retyped(TypeKind::STRING)),
        )
        .optional(1),
        Entry::new(
            "SPLIT(text, separator)",
            "an array of the pieces between the separators, empty ones included",
            &[TEXT, TEXT],
            |call| {
                let kernel = Kernel::function(Symbol::TextSplit);
                Ok(call.call_after([Argument::buffer(&text_array())], kernel, text_array()))
            },
        ),
        Entry::new(
            "SPLIT_INDEX(text, separator, index)",
            "the piece at `index`, which counts from 0, or NULL",
            &[TEXT, TEXT, INTEGER],
            calling(Kernel::function(Symbol::TextSplitIndex).optional(), TypeKind::STRING),
        ),
        Entry::new(
            "SPLIT_INDEX(text, code, index)",
            "the same, where the separator is `CHR(code)`",
            &[TEXT, INTEGER, INTEGER],
            calling(Kernel::function(Symbol::TextSplitIndexAtCode).optional(), TypeKind::STRING),
        ),
        Entry::new(
            "ELT(index, text, …)",
            "the text at `index`, which counts from 1, or NULL",
            &[INTEGER, TEXT],
            chosen,
        )
        .variadic(),
        Entry::new(
            "ELT(index, bytes, …)",
            "the same for binary strings",
            &[INTEGER, BYTES],
            chosen,
        )
        .variadic(),
    ]
}

fn nullable_part(name: &str, kernel: Kernel, call: Invocation<'_>) -> Expr {
    let result = call.part_type();
    declared_nullable(name, kernel, call, result)
}

fn trimmed(symbol: Symbol, call: Invocation<'_>) -> Expr {
    let result = call.part_type();
    call.or_default(1, Expr::text(" ")).call(Kernel::function(symbol), result)
}

fn chosen(mut call: Invocation<'_>) -> Result<Expr> {
    let index = call.arguments.remove(0).expr;
    let choices = unify(call.arguments, "the choices of `ELT`", call.context)?;
    let otherwise = Expr::null(choices[0].sql_type().clone());
    index.shared(|index| {
        let conditions = (1..).map(|at| Comparison::Equal.of(index.clone(), Expr::bigint(at)));
        Ok(Expr::case(conditions.zip(choices), otherwise))
    })
}
