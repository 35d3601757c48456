//! The functions that write and read dates by Java's patterns.

use table_core::TypeKind;
use table_core::temporal::Zone;
use table_core::temporal::pattern::{Dialect, Pattern, PatternError};

use super::{STRING, WHOLE};
use crate::diagnostic::{Diagnostic, Result, both};
use crate::expr::{Argument, Expr, Kernel, Symbol};
use crate::function::cast::{cast, wall_clock};
use crate::function::signature::{Accepts, Entry};
use crate::function::{Invocation, Operand};
use crate::rust::RustType;
use crate::settings::unknown_zone;
use crate::text::{Text, text};

const TIMESTAMP_OR_STRING: Accepts = Accepts {
    description: "a timestamp or a string",
    // A `DATE` passes only to be refused with better advice.
    passed_as: |given| {
        (given.is_timestamp() || given.is_text() || *given == TypeKind::Date).then(|| given.clone())
    },
};

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new(
            "DATE_FORMAT(timestamp, pattern)",
            "a timestamp, or the text of one, written by a Java pattern such as `'dd MMM yyyy HH:mm'`",
            &[TIMESTAMP_OR_STRING, STRING],
            format,
        ),
        Entry::new(
            "TO_DATE(text[, pattern])",
            "the `DATE` in `text`, or NULL",
            &[STRING, STRING],
            |call| match call.arguments.len() {
                1 => Ok(call.call(Kernel::function(Symbol::CalendarToDate).optional(), TypeKind::Date)),
                _ => {
                    let kernel = Kernel::function(Symbol::CalendarReadDate).optional();
                    by_lenient_pattern(&call, kernel, None, TypeKind::Date)
                }
            },
        )
        .optional(1),
        Entry::new(
            "TO_TIMESTAMP(text[, pattern])",
            "the `TIMESTAMP(3)` in `text`, or NULL",
            &[STRING, STRING],
            |call| cast(read_timestamp(&call)?, &TypeKind::Timestamp(3), call.context),
        )
        .optional(1),
        Entry::new(
            "UNIX_TIMESTAMP(text[, pattern])",
            "the seconds from 1970 to a time in the session's zone, or the least `BIGINT` if `text` \
             holds none",
            &[STRING, STRING],
            |call| {
                let (kernel, zone) = (Kernel::function(Symbol::CalendarUnixTime), call.context.zone);
                by_lenient_pattern(&call, kernel, Some(zone), TypeKind::BigInt)
            },
        )
        .optional(1),
        Entry::new(
            "FROM_UNIXTIME(seconds[, pattern])",
            "the time that is `seconds` after 1970, as text in the session's zone",
            &[WHOLE, STRING],
            |call| {
                let kernel = Kernel::function(Symbol::CalendarFromUnixTime).buffered().optional();
                by_lenient_pattern(&call, kernel, Some(call.context.zone), TypeKind::STRING)
            },
        )
        .optional(1),
        Entry::new(
            "CONVERT_TZ(text, from_zone, to_zone)",
            "a time such as `'2024-02-29 13:45:10'`, as the clocks of another zone show it",
            &[STRING, STRING, STRING],
            |call| {
                let check = |index: usize| check_zone(&call.arguments[index], Zone::named_as_legacy);
                both(check(1), check(2))?;
                let written = [0, 1, 2].map(|index| call.value_at(index).into());
                let kernel = Kernel::function(Symbol::CalendarConvertZone).buffered().optional();
                Ok(kernel.call([zones()].into_iter().chain(written), TypeKind::STRING))
            },
        ),
    ]
}

pub(super) fn patterns() -> Argument {
    Argument::state(RustType::plain("calendar::Patterns"))
}

pub(super) fn zones() -> Argument {
    Argument::state(RustType::plain("calendar::Zones"))
}

fn format(call: Invocation<'_>) -> Result<Expr> {
    let (value, pattern) = (call.value_at(0), &call.arguments[1]);
    if *value.sql_type() == TypeKind::Date {
        return Err(Diagnostic::new(call.arguments[0].span, "`DATE_FORMAT` does not take a DATE")
            .help(text!("make it a timestamp: {}", Text::cast_to("TIMESTAMP"))));
    }
    if value.sql_type().is_text() {
        let kernel = Kernel::function(Symbol::CalendarReformat).buffered().optional();
        return by_lenient_pattern(&call, kernel, None, TypeKind::STRING);
    }
    if check_pattern(pattern, Dialect::Strict)?.is_some_and(|pattern| pattern.needs_zone()) {
        return Err(Diagnostic::new(pattern.span, "`DATE_FORMAT` cannot write a time zone")
            .help(text!("for a letter as it is, put it in {}", quoted('Z')))
            .help("for the session's zone, use `FROM_UNIXTIME`"));
    }
    let local = wall_clock(value, call.context);
    let arguments = [patterns(), local.into(), pattern.expr.clone().into()];
    let kernel = Kernel::function(Symbol::CalendarFormat).buffered().fallible();
    let kernel = kernel.named("DATE_FORMAT");
    Ok(kernel.call_at(call.context.span, arguments, TypeKind::STRING).nullable())
}

/// Calls a kernel with its patterns, perhaps a zone, the first argument and the pattern.
fn by_lenient_pattern(
    call: &Invocation<'_>,
    kernel: Kernel,
    zone: Option<&str>,
    result: TypeKind,
) -> Result<Expr> {
    let pattern = match call.arguments.get(1) {
        Some(pattern) => check_pattern(pattern, Dialect::Lenient).map(|_| pattern.expr.clone())?,
        None => Expr::text("yyyy-MM-dd HH:mm:ss"),
    };
    let kept = [patterns()].into_iter().chain(zone.map(Argument::zone));
    let arguments = kept.chain([call.value_at(0).into(), pattern.into()]);
    Ok(kernel.fallible().call_at(call.context.span, arguments, result))
}

/// The `TIMESTAMP(9)` that the first argument holds, by the pattern in the second, if there is one.
pub(super) fn read_timestamp(call: &Invocation<'_>) -> Result<Expr> {
    let text = call.value_at(0).into();
    let (symbol, arguments) = match call.arguments.get(1) {
        Some(pattern) => {
            check_pattern(pattern, Dialect::Strict)?;
            (Symbol::CalendarReadTimestamp, vec![patterns(), text, pattern.expr.clone().into()])
        }
        None => (Symbol::CalendarToTimestamp, vec![text]),
    };
    let kernel = Kernel::function(symbol).optional().named("TO_TIMESTAMP");
    Ok(kernel.call(arguments, TypeKind::Timestamp(9)))
}

/// `None` unless the pattern is a literal.
pub(super) fn check_pattern(pattern: &Operand, dialect: Dialect) -> Result<Option<Pattern>> {
    let compiled = pattern.expr.as_text().map(|text| Pattern::new(text, dialect)).transpose();
    compiled.map_err(|cause| {
        let error = Diagnostic::new(pattern.span, format!("in this date pattern, {cause}"));
        match cause {
            _ if pattern.expr.as_text().is_some_and(|text| text.contains('%')) => {
                error.help(text!(
                    "patterns are Java's: write {}, with no `%`",
                    Text::string("yyyy-MM-dd HH:mm:ss")
                ))
            }
            PatternError::UnknownLetter(sign) | PatternError::Reserved(sign) => {
                error.help(text!("to keep it as it is, put it in {}", quoted(sign))).note(text!(
                    "the usual letters are those of {}",
                    Text::string("yyyy-MM-dd HH:mm:ss.SSS")
                ))
            }
            _ => error,
        }
    })
}

/// Refuses a literal that `read` does not know.
pub(super) fn check_zone(zone: &Operand, read: fn(&str) -> Option<Zone>) -> Result<()> {
    match zone.expr.as_text() {
        Some(name) if read(name).is_none() => Err(unknown_zone(name, zone.span)),
        _ => Ok(()),
    }
}

/// How a pattern holds a sign that stands for itself.
fn quoted(sign: char) -> Text {
    Text::new(format!("doubled quotes: `''{sign}''`"), format!("quotes: `'{sign}'`"))
}
