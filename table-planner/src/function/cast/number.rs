//! Casts between numbers and booleans, and from integers to intervals.

use table_core::TypeKind;
use table_core::decimal::digits::{self, POWERS_OF_TEN};

use super::{Context, kernel};
use crate::expr::{Expr, Form, Kernel, Label, Literal, Symbol};
use crate::rust::RustType;
use crate::types::decimal::Digits;
use crate::types::plain;

pub(super) fn between(value: Expr, to: &TypeKind, context: Context<'_>) -> Option<Expr> {
    step(value, to, to, context)
}

/// A cast to `to`, on the way to `goal`. Each step checks against the goal, which its error names.
fn step(value: Expr, to: &TypeKind, goal: &TypeKind, context: Context<'_>) -> Option<Expr> {
    use TypeKind::*;
    let from = value.sql_type().clone();
    if let Some(literal) = value.as_literal().and_then(|literal| unchanged(literal, &from, to)) {
        return Some(Expr::literal(literal, to.clone()));
    }
    let through =
        |middle: TypeKind, value| between(step(value, &middle, goal, context)?, to, context);
    let fits = Digits::of(to).zip(Digits::of(&from)).is_some_and(|(to, from)| to.holds(from));
    let rust_type = |kind: &TypeKind| RustType::Value(kind.clone().not_null());
    let to_goal = |symbol| Kernel::function(symbol).generic(rust_type(goal));
    let as_cast = Kernel::new(Form::As).labelled(Label::Cast);
    let kernel = match (&plain::as_written(&from), &plain::as_written(to)) {
        _ if from == *to => return Some(value),
        (TinyInt | SmallInt | Int | BigInt, IntervalMillis | IntervalMonths) => {
            let kernel = kernel(Symbol::TemporalFromCount).generic(rust_type(to));
            let count = between(value, &BigInt, context)?;
            let kernel = kernel.checked(Symbol::CheckedTemporalFromCount);
            return Some(kernel.call_at(context.span, [count], to.clone()));
        }
        (Boolean, Float | Double | Decimal { .. }) => return through(TinyInt, value),
        (_, Boolean) if from.is_numeric() => kernel(Symbol::CastIsNotZero),
        _ if !(from.is_numeric() || from == Boolean) || !to.is_numeric() => return None,
        // As in Java, a float saturates at the ends of INT, and then wraps.
        (Float | Double, TinyInt | SmallInt) => return through(Int, value),
        (Float | Double, Int | BigInt) => {
            as_cast.checked_by(to_goal(Symbol::CheckedCastFloatToInteger).generic(rust_type(to)))
        }
        (Double, Float) => as_cast.checked(Symbol::CheckedCastDoubleToFloat),
        (Decimal { .. }, Double) => Kernel::method(Symbol::ToF64).labelled(Label::Cast),
        (Decimal { .. }, Float) => return through(Double, value),
        (Decimal { .. }, BigInt) => kernel(Symbol::DecimalToInteger)
            .checked_by(to_goal(Symbol::CheckedCastDecimalToInteger).sized_as(&from)),
        (Decimal { .. }, TinyInt | SmallInt | Int) => return through(BigInt, value),
        (Decimal { .. }, _) if fits => kernel(Symbol::DecimalWiden).sized_as(to).sized_as(&from),
        (Decimal { .. }, _) => Kernel::method(Symbol::Rescale)
            .labelled(Label::Cast)
            .sized_as(to)
            .optional()
            .checked_by(Kernel::function(Symbol::CheckedCastRescale).sized_as(to).sized_as(&from)),
        (Float | Double, Decimal { .. }) => kernel(Symbol::DecimalFromFloat)
            .sized_as(to)
            .fallible()
            .optional()
            .checked(Symbol::CheckedCastFloatToDecimal),
        (_, Decimal { .. }) if fits => kernel(Symbol::DecimalFromSmallInteger).sized_as(to),
        (_, Decimal { .. }) => kernel(Symbol::DecimalFromInteger)
            .sized_as(to)
            .optional()
            .checked(Symbol::CheckedCastIntegerToDecimal),
        _ if from.is_integer() && to.is_integer() && !fits => {
            as_cast.checked_by(to_goal(Symbol::CheckedCastInteger))
        }
        _ => as_cast,
    };
    Some(kernel.call_at(context.span, [value], to.clone()))
}

/// The same number as a literal of another type, if that type holds it. This keeps `x % 10` and
/// `price * 2` in sight of the optimizer.
fn unchanged(literal: &Literal, from: &TypeKind, to: &TypeKind) -> Option<Literal> {
    let (value, scale) = match literal {
        Literal::Integer(value) => (i128::from(*value), 0),
        Literal::Decimal(digits) => (*digits, Digits::of(from)?.scale),
        _ => return None,
    };
    let within = |bits: u32| scale == 0 && (-(1 << (bits - 1))..1 << (bits - 1)).contains(&value);
    match plain::as_written(to) {
        TypeKind::TinyInt => within(8).then_some(Literal::Integer(value as i64)),
        TypeKind::SmallInt => within(16).then_some(Literal::Integer(value as i64)),
        TypeKind::Int => within(32).then_some(Literal::Integer(value as i64)),
        TypeKind::BigInt => within(64).then_some(Literal::Integer(value as i64)),
        TypeKind::Float => within(24).then_some(Literal::Float(value as f64)),
        TypeKind::Double => Some(Literal::Float(digits::to_f64(value, scale))),
        TypeKind::Decimal { precision, scale: new_scale } => {
            let shifted =
                value.checked_mul(POWERS_OF_TEN[usize::from(new_scale.checked_sub(scale)?)])?;
            (shifted.abs() < POWERS_OF_TEN[usize::from(precision)])
                .then_some(Literal::Decimal(shifted))
        }
        _ => None,
    }
}
