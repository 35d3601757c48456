//! `TO_TIMESTAMP_LTZ`, and the way back.

use table_core::TypeKind;
use table_core::temporal::Zone;
use table_core::temporal::pattern::Dialect;

use super::STRING;
use super::text::{check_pattern, check_zone, patterns, read_timestamp, zones};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Expr, Kernel, Symbol};
use crate::function::cast::cast;
use crate::function::number::INT;
use crate::function::signature::{Accepts, Entry};
use crate::function::{Context, Invocation};

/// Flink keeps the fraction of a float, and drops that of a decimal.
const COUNT: Accepts = Accepts {
    description: "a number or a string",
    passed_as: |given| match given {
        TypeKind::Float | TypeKind::Double => Some(TypeKind::Double),
        _ => given.is_numeric().then_some(TypeKind::BigInt),
    },
};

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new(
            "TO_TIMESTAMP_LTZ(count[, precision])",
            "the instant `count` milliseconds after 1970; seconds if `precision` is 0, and so on to 9",
            &[COUNT, INT],
            from_count,
        )
        .optional(1),
        Entry::new(
            "TO_TIMESTAMP_LTZ(text[, pattern[, zone]])",
            "the instant in `text`, by its own offset or zone, or else on the clocks of `zone` or of UTC",
            &[STRING, STRING, STRING],
            from_text,
        )
        .optional(2),
    ]
}

fn kernel(symbol: Symbol) -> Kernel {
    Kernel::function(symbol).optional().named("TO_TIMESTAMP_LTZ")
}

fn from_count(call: Invocation<'_>) -> Result<Expr> {
    let count = call.value_at(0);
    let precision = call.arguments.get(1).map_or(Expr::int(3), |operand| operand.expr.clone());
    let (exact_digits, digits) = match precision.as_integer() {
        Some(digits @ 0..=9) => (digits.max(3) as u8, digits.max(3) as u8),
        Some(_) => {
            return Err(Diagnostic::new(call.arguments[1].span, "a precision is between 0 and 9")
                .help("write 0 for seconds, 3 for milliseconds, 6 for microseconds"));
        }
        None => (9, 3),
    };
    let (symbol, exact_digits) = match count.sql_type() {
        TypeKind::Double => (Symbol::CalendarFromFractionalEpoch, 9),
        _ => (Symbol::CalendarFromEpoch, exact_digits),
    };
    let exact = TypeKind::TimestampLtz(exact_digits);
    let instant = kernel(symbol).fallible().call_at(call.context.span, [count, precision], exact);
    cast(instant, &TypeKind::TimestampLtz(digits), call.context)
}

fn from_text(call: Invocation<'_>) -> Result<Expr> {
    let in_utc = Context { zone: "UTC", ..call.context };
    let Some(pattern) = call.arguments.get(1) else {
        return Ok(cast(call.value_at(0), &TypeKind::TimestampLtz(3), in_utc)?.nullable());
    };
    // The result has a digit for each `S` at the pattern's end.
    let letters = pattern.expr.as_text().unwrap_or_default();
    let digits = (letters.len() - letters.trim_end_matches('S').len()).clamp(3, 9);
    let mut read = read_timestamp(&call)?;
    if let Some(zone) = call.arguments.get(2) {
        check_zone(zone, Zone::named)?;
        let arguments = [zones(), read.into(), zone.expr.clone().into()];
        read = kernel(Symbol::CalendarInZone).call(arguments, TypeKind::TimestampLtz(9));
    }
    if check_pattern(pattern, Dialect::Strict)?.is_none_or(|pattern| pattern.reads_zone()) {
        let zone = call.arguments.get(2).map_or(Expr::text("UTC"), |zone| zone.expr.clone());
        let written = [call.value_at(0), pattern.expr.clone(), zone].map(Into::into);
        let arguments = [patterns(), zones()].into_iter().chain(written);
        let instant =
            kernel(Symbol::CalendarReadInstant).call(arguments, TypeKind::TimestampLtz(9));
        read = instant.in_place_of(cast(read, &TypeKind::TimestampLtz(9), in_utc)?);
    }
    cast(read, &TypeKind::TimestampLtz(digits as u8), in_utc)
}

/// A timestamp as its milliseconds since 1970.
pub fn epoch_millis(time: Expr) -> Expr {
    Kernel::method(Symbol::EpochMillis).call([time], TypeKind::BigInt)
}
