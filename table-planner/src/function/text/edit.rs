//! Functions that give a changed text.

use table_core::TypeKind;

use super::{joined_length, writer};
use crate::diagnostic::Result;
use crate::expr::{Argument, Expr};
use crate::function::invocation::{Invocation, calling, declared_nullable};
use crate::function::signature::{Entry, INTEGER, TEXT};
use crate::rust::Setup;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new("UPPER(text)", "`text` in upper case", &[TEXT], recased("text::upper")),
        Entry::new("LOWER(text)", "`text` in lower case", &[TEXT], recased("text::lower")),
        Entry::new(
            "INITCAP(text)",
            "each word of ASCII letters and digits in lower case, but for its first letter",
            &[TEXT],
            recased("text::initcap"),
        ),
        Entry::new("REVERSE(text)", "the characters in reverse order", &[TEXT], |call| {
            Ok(declared_nullable("REVERSE", writer("text::reverse"), call, TypeKind::STRING))
        }),
        Entry::new(
            "REPEAT(text, count)",
            "`text`, `count` times",
            &[TEXT, INTEGER],
            calling(writer("text::repeat").fallible(), TypeKind::STRING),
        ),
        Entry::new(
            "LPAD(text, length, filler)",
            "`text` cut to `length`, or filled to it on the left",
            &[TEXT, INTEGER, TEXT],
            |call| Ok(padded("text::Side::Left", call)),
        ),
        Entry::new(
            "RPAD(text, length, filler)",
            "`text` cut to `length`, or filled to it on the right",
            &[TEXT, INTEGER, TEXT],
            |call| Ok(padded("text::Side::Right", call)),
        ),
        Entry::new(
            "REPLACE(text, old, new)",
            "`text` with each `old` replaced",
            &[TEXT, TEXT, TEXT],
            calling(writer("text::replace").fallible(), TypeKind::STRING),
        ),
        Entry::new(
            "OVERLAY(text PLACING new FROM start [FOR length])",
            "`text` with `new` in place of as many characters as that has, or of `length`",
            &[TEXT, TEXT, INTEGER, INTEGER],
            |call| {
                let result = TypeKind::VarChar(joined_length(&call.arguments[..2]));
                let has_length = call.arguments.len() == 4;
                let path = if has_length { "text::overlay_for" } else { "text::overlay" };
                Ok(call.call(writer(path), result))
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
                Ok(writer("text::translate").call([text].into_iter().chain(sets), TypeKind::STRING))
            },
        )
        .also_named(&["TRANSLATE3"]),
        Entry::new(
            "CHR(code)",
            "the character of `code` modulo 256; the empty string if it is negative",
            &[INTEGER],
            |call| Ok(declared_nullable("CHR", writer("text::chr"), call, TypeKind::STRING)),
        ),
    ]
}

fn recased(path: &'static str) -> impl Fn(Invocation<'_>) -> Result<Expr> {
    move |call| {
        let result = call.arguments[0].sql_type().clone();
        Ok(call.call(writer(path), result))
    }
}

/// Flink gives NULL for a negative length or an empty filler, even where the type is `NOT NULL`.
/// There we fail, unless a literal asks for that NULL.
fn padded(side: &'static str, call: Invocation<'_>) -> Expr {
    let is_nullable = call.has_nullable_argument()
        || call.arguments[1].expr.as_integer().is_some_and(i64::is_negative)
        || call.arguments[2].expr.as_text() == Some("");
    let kernel =
        if is_nullable { writer("text::pad").optional() } else { writer("text::pad_not_null") };
    call.call_after([Argument::Setup(Setup::Path(side))], kernel.fallible(), TypeKind::STRING)
}
