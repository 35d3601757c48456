//! `EXTRACT` and its shorthands, and `FLOOR` and `CEIL` to a unit.

use table_core::TypeKind;
use table_core::temporal::{Length, Unit};

use super::unit::NamedUnit;
use super::{POINT, STRING};
use crate::diagnostic::{Result, Span};
use crate::expr::{Argument, Expr, Kernel, Symbol};
use crate::function::cast::{cast, wall_clock};
use crate::function::signature::{Accepts, Entry};
use crate::function::{Context, Invocation};

const POINT_OR_INTERVAL: Accepts = Accepts {
    description: "a date, a time, a timestamp or an interval",
    passed_as: |given| (given.is_temporal() || given.is_interval()).then(|| given.clone()),
};

/// The usage, the summary and the unit.
const SHORTHANDS: [(&str, &str, &str); 10] = [
    ("YEAR(date)", "the year", "YEAR"),
    ("QUARTER(date)", "the quarter, from 1 to 4", "QUARTER"),
    ("MONTH(date)", "the month, from 1 to 12", "MONTH"),
    ("WEEK(date)", "the ISO week, from 1 to 53", "WEEK"),
    ("DAYOFYEAR(date)", "the day of the year, from 1 to 366", "DOY"),
    ("DAYOFMONTH(date)", "the day of the month, from 1 to 31", "DAY"),
    ("DAYOFWEEK(date)", "1 for Sunday to 7 for Saturday", "DOW"),
    ("HOUR(time)", "the hour, from 0 to 23", "HOUR"),
    ("MINUTE(time)", "the minute, from 0 to 59", "MINUTE"),
    ("SECOND(time)", "the whole second, from 0 to 59", "SECOND"),
];

pub(super) fn entries() -> Vec<Entry> {
    let mut entries = vec![Entry::new(
        "EXTRACT(unit FROM time)",
        "a part of a date, time or interval, as a `BIGINT`: `MILLENNIUM`, `CENTURY`, `DECADE`, \
         `YEAR`, `ISOYEAR`, `QUARTER`, `MONTH`, `WEEK`, `DAY`, `DOW`, `ISODOW`, `DOY`, `HOUR`, \
         `MINUTE`, `SECOND`, `MILLISECOND`, `MICROSECOND`, `NANOSECOND` or `EPOCH`",
        &[STRING, POINT_OR_INTERVAL],
        |call| {
            let word = &call.arguments[0];
            let name = word.expr.as_text().unwrap_or_default();
            extract(name, word.span, call.value_at(1), call.context)
        },
    )];
    entries.extend(SHORTHANDS.map(|(usage, summary, unit)| {
        Entry::new(usage, summary, &[POINT_OR_INTERVAL], move |call| {
            extract(unit, call.context.span, call.value_at(0), call.context)
        })
    }));
    entries.extend([
        Entry::new(
            "FLOOR(time TO unit)",
            "the start of the unit, from `MILLENNIUM` to `MILLISECOND`; a week starts on Sunday",
            &[POINT, STRING],
            |call| align(&call, "FLOOR", Symbol::CalendarDirectionDown),
        ),
        Entry::new(
            "CEIL(time TO unit)",
            "`time` rounded up to the start of a unit",
            &[POINT, STRING],
            |call| align(&call, "CEIL", Symbol::CalendarDirectionUp),
        )
        .also_named(&["CEILING"]),
    ]);
    entries
}

pub(super) fn extract(
    unit_name: &str,
    unit_span: Span,
    value: Expr,
    context: Context<'_>,
) -> Result<Expr> {
    let kind = value.sql_type().clone();
    let suits = |unit: Unit| match kind {
        TypeKind::Date => !matches!(unit, Unit::Microsecond | Unit::Nanosecond),
        TypeKind::Time(_) => unit.is_of_clock(),
        TypeKind::IntervalMillis => unit.is_of_clock() || unit == Unit::Day,
        TypeKind::IntervalMonths => {
            matches!(unit.length(), Some(Length::Months(_)))
                && !matches!(unit, Unit::Decade | Unit::IsoYear)
        }
        _ => true,
    };
    let unit = NamedUnit::named(unit_name, unit_span, &kind.to_string(), suits)?;
    let (symbol, value) = match kind {
        TypeKind::IntervalMillis => (Symbol::CalendarExtractOfMillis, value),
        TypeKind::IntervalMonths => (Symbol::CalendarExtractOfMonths, value),
        // Flink counts even an instant's `EPOCH` on the session's clock.
        _ => (Symbol::CalendarExtract, wall_clock(value, context)),
    };
    let kernel = Kernel::function(symbol).named(unit.name);
    Ok(kernel.call([value.into(), unit.argument()], TypeKind::BigInt))
}

fn align(call: &Invocation<'_>, name: &str, direction: Symbol) -> Result<Expr> {
    let (value, context) = (call.value_at(0), call.context);
    let kind = value.sql_type().clone();
    let suits = |unit: Unit| match kind {
        TypeKind::Time(_) => unit.is_of_clock(),
        _ => unit.length().is_some() && unit != Unit::IsoYear,
    };
    let unit = NamedUnit::written(&call.arguments[1], &format!("`{name}` of {kind}"), suits)?;
    let (symbol, zone, value) = match kind {
        TypeKind::Date => (Symbol::CalendarAlignDate, None, value),
        TypeKind::TimestampLtz(_) => {
            (Symbol::CalendarAlignInstant, Some(Argument::zone(context.zone)), value)
        }
        _ => (Symbol::CalendarAlign, None, wall_clock(value, context)),
    };
    let worked_as = value.sql_type().clone();
    let arguments = [value.into(), unit.argument(), Argument::constant(direction)];
    let aligned = Kernel::function(symbol)
        .named(format!("{name}_TO_{}", unit.name))
        .call(zone.into_iter().chain(arguments), worked_as);
    cast(aligned, &kind, context)
}
