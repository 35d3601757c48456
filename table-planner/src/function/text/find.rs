//! Functions that measure or search a text.

use table_core::TypeKind;

use super::BYTES;
use crate::expr::{Expr, Kernel, Symbol};
use crate::function::invocation::{Invocation, calling};
use crate::function::signature::{Entry, INTEGER, TEXT};

pub(super) fn entries() -> Vec<Entry> {
    let test = |method| calling(Kernel::method(method), TypeKind::Boolean);
    vec![
        Entry::new(
            "CHAR_LENGTH(text)",
            "the number of characters",
            &[TEXT],
            calling(Kernel::function(Symbol::TextLength), TypeKind::Int),
        )
        .also_named(&["CHARACTER_LENGTH"]),
        Entry::new(
            "POSITION(part IN text [FROM start])",
            "where `part` first is, counted from 1, or 0",
            &[TEXT, TEXT, INTEGER],
            |call| Ok(searched(Symbol::TextLocate, call)),
        )
        .optional(1),
        Entry::new(
            "LOCATE(part, text [, start])",
            "the same as `POSITION`",
            &[TEXT, TEXT, INTEGER],
            |call| Ok(searched(Symbol::TextLocate, call)),
        )
        .optional(1),
        Entry::new(
            "INSTR(text, part [, start [, nth]])",
            "where the first or `nth` `part` is, or 0; a negative `start` searches from the end",
            &[TEXT, TEXT, INTEGER, INTEGER],
            |call| {
                Ok(match call.arguments.len() {
                    4 => {
                        call.call(Kernel::function(Symbol::TextNthInstr).fallible(), TypeKind::Int)
                    }
                    _ => searched(Symbol::TextInstr, call),
                })
            },
        )
        .optional(2),
        Entry::new(
            "STARTSWITH(text, prefix)",
            "whether `text` starts with `prefix`",
            &[TEXT, TEXT],
            test(Symbol::StartsWith),
        ),
        Entry::new(
            "STARTSWITH(bytes, prefix)",
            "the same for binary strings",
            &[BYTES, BYTES],
            test(Symbol::StartsWith),
        ),
        Entry::new(
            "ENDSWITH(text, suffix)",
            "whether `text` ends with `suffix`",
            &[TEXT, TEXT],
            test(Symbol::EndsWith),
        ),
        Entry::new(
            "ENDSWITH(bytes, suffix)",
            "the same for binary strings",
            &[BYTES, BYTES],
            test(Symbol::EndsWith),
        ),
        Entry::new(
            "ASCII(text)",
            "the first byte, which is negative beyond ASCII; 0 for the empty string",
            &[TEXT],
            calling(Kernel::function(Symbol::TextAscii), TypeKind::Int),
        ),
    ]
}

fn searched(symbol: Symbol, call: Invocation<'_>) -> Expr {
    call.or_default(2, Expr::bigint(1)).call(Kernel::function(symbol), TypeKind::Int)
}
