//! `TIMESTAMPADD`, `TIMESTAMPDIFF` and `OVERLAPS`.

use std::mem::discriminant;

use table_core::TypeKind;
use table_core::temporal::{Length, Unit};

use super::unit::NamedUnit;
use super::{POINT, STRING, WHOLE};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Argument, Expr, Kernel, Label, Literal, Symbol};
use crate::function::arithmetic::Arithmetic;
use crate::function::cast::{cast, field, wall_clock};
use crate::function::signature::Entry;
use crate::function::{Context, Invocation, Operand, mismatch};
use crate::text::{term, text};
use crate::types::second_digits;

/// A period's start is repeated in its end, so that nesting doubles an expression at each level.
const MAX_PERIOD_SIZE: usize = 10_000;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new(
            "TIMESTAMPADD(unit, count, time)",
            "`time` moved by `count` units; a day that the new month lacks becomes its last",
            &[STRING, WHOLE, POINT],
            add,
        ),
        Entry::new(
            "TIMESTAMPDIFF(unit, start, end)",
            "the whole units from `start` to `end`, as an `INT`",
            &[STRING, POINT, POINT],
            difference,
        ),
    ]
}

fn add(call: Invocation<'_>) -> Result<Expr> {
    let (context, span) = (call.context, call.context.span);
    let unit =
        NamedUnit::written(&call.arguments[0], "`TIMESTAMPADD`", |unit| unit.length().is_some())?
            .unit;
    let one = match unit.length() {
        Some(Length::Months(months)) => {
            Expr::literal(Literal::Months(months), TypeKind::IntervalMonths)
        }
        Some(Length::Millis(millis)) => Expr::millis(millis),
        None => unreachable!("the unit was checked to have a length"),
    };
    let point = call.value_at(2);
    let digits = second_digits(point.sql_type()).max(if unit == Unit::Millisecond { 3 } else { 0 });
    let result = match point.sql_type() {
        TypeKind::Date if unit.is_of_clock() => TypeKind::Timestamp(6),
        TypeKind::Date => TypeKind::Date,
        TypeKind::Time(_) => TypeKind::Time(digits),
        TypeKind::Timestamp(_) => TypeKind::Timestamp(digits),
        _ => TypeKind::TimestampLtz(digits),
    };
    let operands = |pair: [Expr; 2]| pair.map(|expr| Operand { expr, span });
    let interval = Arithmetic::Multiply.apply(operands([one, call.value_at(1)]), span, context)?;
    Arithmetic::Add.apply(operands([cast(point, &result, context)?, interval]), span, context)
}

fn difference(call: Invocation<'_>) -> Result<Expr> {
    let (start, end) = (&call.arguments[1], &call.arguments[2]);
    let is_local = |kind: &TypeKind| matches!(kind, TypeKind::Date | TypeKind::Timestamp(_));
    let (a, b) = (start.sql_type(), end.sql_type());
    if discriminant(a) != discriminant(b) && !(is_local(a) && is_local(b)) {
        let message = format!("`TIMESTAMPDIFF` cannot count from {a} to {b}");
        return Err(mismatch(message, call.context.span, [start, end])
            .help(text!("give both one type with {}", term::CAST)));
    }
    let suits = |unit: Unit| match unit.length() {
        Some(Length::Months(_)) => !matches!(a, TypeKind::Time(_)),
        Some(Length::Millis(_)) => true,
        None => matches!(unit, Unit::Microsecond | Unit::Nanosecond),
    };
    let unit = NamedUnit::written(&call.arguments[0], &format!("`TIMESTAMPDIFF` of {a}"), suits)?;
    // The months between two instants are those of UTC.
    let in_utc = Context { zone: "UTC", ..call.context };
    let [start, end] = [1, 2].map(|index| wall_clock(call.value_at(index), in_utc).into());
    let count = Kernel::function(Symbol::CalendarDifference)
        .checked(Symbol::CheckedTemporalDifference)
        .named(format!("TIMESTAMPDIFF_IN_{}", unit.name))
        .call_at(call.context.span, [start, end, unit.argument()], TypeKind::BigInt);
    if unit.unit == Unit::Nanosecond {
        Ok(count)
    } else {
        cast(count, &TypeKind::Int, call.context)
    }
}

/// Each side is a `ROW` of two.
pub fn overlaps([left, right]: [Operand; 2], context: Context<'_>) -> Result<Expr> {
    let ([a, b], [c, d]) = (ends(&left, context)?, ends(&right, context)?);
    if discriminant(a.sql_type()) != discriminant(c.sql_type()) {
        let message =
            format!("a period of {} cannot overlap one of {}", a.sql_type(), c.sql_type());
        return Err(Diagnostic::new(context.span, message)
            .help(text!("give both one type with {}", term::CAST)));
    }
    let (ends, label) = ([a, b, c, d], Label::Function("OVERLAPS".to_owned()));
    Ok(if ends.iter().any(Expr::is_nullable) {
        let kernel = Kernel::function(Symbol::CalendarOverlapsNullable).optional().labelled(label);
        kernel.call(ends.map(|end| Argument::Raw(end.nullable())), TypeKind::Boolean)
    } else {
        Kernel::function(Symbol::CalendarOverlaps).labelled(label).call(ends, TypeKind::Boolean)
    })
}

/// Both ends have one Rust type.
fn ends(period: &Operand, context: Context<'_>) -> Result<[Expr; 2]> {
    let span = period.span;
    let malformed = || {
        Diagnostic::new(span, "this is no period").help(
            "write `(start, end)` with two dates or times of one type, or `(start, interval)`",
        )
    };
    if !matches!(period.sql_type(), TypeKind::Row(fields) if fields.len() == 2) {
        return Err(malformed());
    }
    if period.expr.size() > MAX_PERIOD_SIZE {
        return Err(Diagnostic::new(span, "the expressions of this period are too large"));
    }
    let [start, end] = [0, 1].map(|index| field(period.expr.clone(), index));
    match (start.sql_type(), end.sql_type()) {
        (first, _) if !first.is_temporal() => Err(malformed()),
        (first, second) if discriminant(first) == discriminant(second) => Ok([start, end]),
        (_, length) if length.is_interval() => {
            let operands = [start.clone(), end].map(|expr| Operand { expr, span });
            Ok([start, Arithmetic::Add.apply(operands, span, context)?])
        }
        _ => Err(malformed()),
    }
}
