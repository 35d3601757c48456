//! Functions that give a changed text.

use table_core::TypeKind;

use super::{joined_length, writer};
use crate::diagnostic::Result;
use crate::expr::{Argument, Expr, Symbol};
use crate::function::invocation::{Invocation, calling, declared_nullable};
use crate::function::signature::{Entry, INTEGER, TEXT};

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new("UPPER(text)", "`text` in upper case", &[TEXT], recased(Symbol::TextUpper)),
        Entry::new("LOWER(text)", "`text` in lower case", &[TEXT], recased(Symbol::TextLower)),
        Entry::new(
            "INITCAP(text)",
            "each word of ASCII letters and digits in lower case, but for its first letter",
            &[TEXT],
            recased(Symbol::TextInitcap),
        ),
        Entry::new("REVERSE(text)", "the characters in reverse order", &[TEXT], |call| {
            Ok(declared_nullable("REVERSE", writer(Symbol::TextReverse), call, TypeKind::STRING))
        }),
        Entry::new(
            "REPEAT(text, count)",
            "`text`, `count` times",
            &[TEXT, INTEGER],
            calling(writer(Symbol::TextRepeat).fallible(), TypeKind::STRING),
        ),
        Entry::new(
            "LPAD(text, length, filler)",
            "`text` cut to `length`, or filled to it on the left",
            &[TEXT, INTEGER, TEXT],
            |call| Ok(padded(Symbol::TextSideLeft, call)),
        ),
        Entry::new(
            "RPAD(text, length, filler)",
            "`text` cut to `length`, or filled to it on the right",
            &[TEXT, INTEGER, TEXT],
            |call| Ok(padded(Symbol::TextSideRight, call)),
        ),
        Entry::new(
            "REPLACE(text, old, new)",
            "`text` with each `old` replaced",
            &[TEXT, TEXT, TEXT],
            calling(writer(Symbol::TextReplace).fallible(), TypeKind::STRING),
        ),
        Entry::new(
            "OVERLAY(text PLACING new FROM start [FOR length])",
            "`text` with `new` in place of as many characters as that has, or of `length`",
            &[TEXT, TEXT, INTEGER, INTEGER],
            |call| {
                let result = TypeKind::VarChar(joined_length(&call.arguments[..2]));
                let has_length = call.arguments.len() == 4;
                let symbol = if has_length { Symbol::TextOverlayFor } else { Symbol::TextOverlay };
                Ok(call.call(writer(symbol), result))
            },
        )
        .optional(1),
        Entry::new(
            "TRANSLATE(text, from, to)",
            "each character of `from` replaced with that at its place in `to`, or removed",
            &[TEXT, TEXT, TEXT],
            |mut call| {
                let text = Argument::Strict(call.arguments.remove(0).expr);
                let sets = call.arguments.into_iter().map(|set| Argument::Raw(set.expr.nullable()));
                Ok(writer(Symbol::TextTranslate)
                    .call([text].into_iter().chain(sets), TypeKind::STRING))
            },
        )
        .also_named(&["TRANSLATE3"]),
        Entry::new(
            "CHR(code)",
            "the character of `code` modulo 256; the empty string if it is negative",
            &[INTEGER],
            |call| Ok(declared_nullable("CHR", writer(Symbol::TextChr), call, TypeKind::STRING)),
        ),
    ]
}

fn recased(symbol: Symbol) -> impl Fn(Invocation<'_>) -> Result<Expr> {
    move |call| {
        let result = call.arguments[0].sql_type().clone();
        Ok(call.call(writer(symbol), result))
    }
}

/// Flink gives NULL for a negative length or an empty filler, even where the type is `NOT NULL`.
/// There we fail, unless a literal asks for that NULL.
fn padded(side: Symbol, call: Invocation<'_>) -> Expr {
    let is_nullable = call.has_nullable_argument()
        || call.arguments[1].expr.as_integer().is_some_and(i64::is_negative)
        || call.arguments[2].expr.as_text() == Some("");
    let kernel = if is_nullable {
        writer(Symbol::TextPad).optional()
    } else {
        writer(Symbol::TextPadNotNull)
    };
    call.call_after([Argument::constant(side)], kernel.fallible(), TypeKind::STRING)
}
