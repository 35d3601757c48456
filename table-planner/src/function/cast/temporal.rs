//! Casts between dates, times and timestamps. They all pass through the wall clock's `TIMESTAMP`.

use table_core::TypeKind;

use super::{Context, kernel};
use crate::expr::{Argument, Expr, Kernel, Label, Symbol};
use crate::types::second_digits;

pub(super) fn between(value: Expr, to: &TypeKind, context: Context<'_>) -> Option<Expr> {
    use TypeKind::*;
    let method = |name| Kernel::method(name).labelled(Label::Cast);
    let digits = second_digits(value.sql_type());
    let converted = match (value.sql_type(), to) {
        (Time(_), Time(_)) | (TimestampLtz(_), TimestampLtz(_)) => value,
        (Date, Time(_)) | (Time(_), Date) => return None,
        (_, Date) => method(Symbol::Date).checked(Symbol::CheckedCastDate).call_at(
            context.span,
            [wall_clock(value, context)],
            Date,
        ),
        (_, Time(_)) => method(Symbol::Time).call([wall_clock(value, context)], Time(digits)),
        (_, Timestamp(_)) => wall_clock(value, context),
        (_, TimestampLtz(_)) => {
            let local = wall_clock(value, context);
            match context.zone {
                "UTC" => method(Symbol::AndUtc).call([local], TimestampLtz(digits)),
                zone => kernel(Symbol::ZoneToInstant)
                    .call([Argument::zone(zone), local.into()], TimestampLtz(digits)),
            }
        }
        _ => return None,
    };
    Some(if second_digits(converted.sql_type()) > second_digits(to) {
        method(Symbol::Truncate)
            .call([converted.into(), Argument::number(second_digits(to))], to.clone())
    } else {
        converted.retyped(to.clone())
    })
}

/// A date or time of any type as a `TIMESTAMP` of the same precision.
pub fn wall_clock(value: Expr, context: Context<'_>) -> Expr {
    let result = TypeKind::Timestamp(second_digits(value.sql_type()));
    match (value.sql_type(), context.zone) {
        (TypeKind::Date, _) => kernel(Symbol::CastMidnight).call([value], result),
        (TypeKind::Time(_), _) => kernel(Symbol::CastOnFirstDay).call([value], result),
        (TypeKind::TimestampLtz(_), "UTC") => {
            Kernel::method(Symbol::ToUtc).labelled(Label::Cast).call([value], result)
        }
        (TypeKind::TimestampLtz(_), zone) => {
            kernel(Symbol::ZoneToLocal).call([Argument::zone(zone), value.into()], result)
        }
        _ => value,
    }
}
