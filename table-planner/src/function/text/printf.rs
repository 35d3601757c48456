//! `PRINTF`. Its arguments reach the kernel in one slice for each Rust type.

use table_core::TypeKind;
use table_core::pattern::format::{self, FormatError};

use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Argument, Expr, Kernel, Setting, Symbol};
use crate::function::cast::cast;
use crate::function::invocation::Invocation;
use crate::function::signature::{ANY, Entry, TEXT};
use crate::function::{Context, Operand};
use crate::rust::RustType;

pub(super) fn entries() -> Vec<Entry> {
    let entry = Entry::new(
        "PRINTF(format, value, …)",
        "the values in Java's `format`, such as `'%05d %s %.2f'`; NULL if they do not suit it",
        &[TEXT, ANY],
        printf,
    );
    vec![entry.variadic().optional(1)]
}

fn printf(Invocation { mut arguments, context }: Invocation<'_>) -> Result<Expr> {
    let format = arguments.remove(0);
    check_format(&format)?;
    let (mut slots, mut texts, mut integers, mut floats) = (vec![], vec![], vec![], vec![]);
    for Operand { expr, span } in arguments {
        let (variant, bits, list, passed_as) = match expr.sql_type() {
            TypeKind::Boolean => {
                (Symbol::TextPrintfSlotBoolean, None, &mut integers, TypeKind::BigInt)
            }
            TypeKind::Float => (Symbol::TextPrintfSlotFloat, None, &mut floats, TypeKind::Double),
            TypeKind::Double => (Symbol::TextPrintfSlotDouble, None, &mut floats, TypeKind::Double),
            kind => match integer_bits(kind) {
                None => (Symbol::TextPrintfSlotText, None, &mut texts, TypeKind::STRING),
                bits => (Symbol::TextPrintfSlotInteger, bits, &mut integers, TypeKind::BigInt),
            },
        };
        let place =
            [list.len()].into_iter().chain(bits).map(|number| Setting::Integer(number as i64));
        slots.push(Setting::Call(variant, place.collect()));
        let value = cast(as_printed(expr), &passed_as, Context { span, ..context })?;
        list.push(Argument::Raw(value.nullable()));
    }
    let buffers = Argument::state(RustType::plain("text::printf::Buffers"));
    let leading = [buffers, format.expr.into(), Argument::Setting(Setting::Slice(slots))];
    let arguments = leading.into_iter().chain([texts, integers, floats].map(Argument::List));
    let kernel = Kernel::function(Symbol::TextPrintfPrintf).optional().fallible();
    Ok(kernel.call_at(context.span, arguments, TypeKind::STRING))
}

fn check_format(format: &Operand) -> Result<()> {
    match format.expr.as_text().and_then(|text| format::pieces(text).find_map(Result::err)) {
        Some(FormatError::Unsupported(letter)) => {
            Err(Diagnostic::unsupported(format.span, format!("`%{letter}` in a format")))
        }
        _ => Ok(()),
    }
}

fn integer_bits(kind: &TypeKind) -> Option<usize> {
    match kind {
        TypeKind::TinyInt => Some(8),
        TypeKind::SmallInt => Some(16),
        TypeKind::Int => Some(32),
        TypeKind::BigInt => Some(64),
        _ => None,
    }
}

/// `%s` shows a timestamp, say, as the print connector does, and not as `CAST` does.
fn as_printed(value: Expr) -> Expr {
    let kind = value.sql_type();
    if kind.is_text() || kind.is_numeric() || matches!(kind, TypeKind::Boolean | TypeKind::Null) {
        return value;
    }
    let shown = match kind {
        TypeKind::TimestampLtz(digits) => {
            let result = TypeKind::Timestamp(*digits);
            Kernel::method(Symbol::ToUtc).call([value], result)
        }
        _ => value,
    };
    let rust_type = RustType::Value(shown.sql_type().clone().not_null());
    Kernel::function(Symbol::TextPrintfPrinted)
        .generic(rust_type)
        .buffered()
        .call([shown], TypeKind::STRING)
}
