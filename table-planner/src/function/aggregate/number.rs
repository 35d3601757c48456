//! The aggregates that count and compute.

use table_core::TypeKind;

use super::{Builder, Function, record};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Comparison, Expr, Form, Kernel, Label, Literal, Symbol};
use crate::function::arithmetic::Arithmetic;
use crate::function::cast::cast;
use crate::function::{Context, Operand, untyped_null};
use crate::text::{Text, term, text};
use crate::types::decimal::Digits;
use crate::types::{parts, plain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spread {
    Variance,
    Deviation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Of {
    Population,
    Sample,
}

pub(super) fn count(call: &mut Builder<'_, '_>, mut arguments: Vec<Operand>) -> Result<Expr> {
    if let Some(null) = arguments.iter().find(|argument| *argument.sql_type() == TypeKind::Null) {
        return Err(untyped_null(null.span));
    }
    // Flink takes several arguments only where all but one make no difference.
    if !call.clauses.is_distinct {
        arguments.retain(|argument| argument.expr.is_nullable());
    }
    if let Some(second) = arguments.get(1) {
        return Err(Diagnostic::new(second.span, "`COUNT` takes one argument")
            .help(text!("to count combinations, write {}", term::COUNT_OF_PAIRS)));
    }
    Ok(call.count(arguments.pop().map_or(Expr::int(1), |argument| argument.expr)))
}

/// The first argument, if it is a number.
fn number(call: &Builder<'_, '_>, arguments: &[Operand]) -> Result<Expr> {
    let error = || call.unsuited("a number", &arguments[0]);
    match arguments[0].sql_type() {
        kind if kind.is_numeric() => Ok(arguments[0].expr.clone()),
        TypeKind::Boolean => {
            Err(error().help(text!("count the true ones with {}", term::FILTERED_COUNT)))
        }
        kind if kind.is_text() => {
            Err(error()
                .help(text!("turn it into one: {}, or another type", Text::cast_to("DOUBLE"))))
        }
        _ => Err(error()),
    }
}

/// The widest type of a number's family.
fn widest(kind: &TypeKind, least_scale: u8) -> TypeKind {
    match Digits::of(kind) {
        Some(digits) if kind.is_decimal() => TypeKind::Decimal {
            precision: TypeKind::MAX_PRECISION,
            scale: digits.scale.max(least_scale),
        },
        Some(_) => TypeKind::BigInt,
        None => TypeKind::Double,
    }
}

/// Only a `DECIMAL` gets a wider type than it had.
fn result_type(kind: &TypeKind, least_scale: u8) -> TypeKind {
    if kind.is_decimal() { widest(kind, least_scale) } else { kind.clone() }
}

/// That of an average or a spread.
fn quotient_type(kind: &TypeKind) -> TypeKind {
    plain::rounded_like(kind, result_type(kind, 6))
}

pub(super) fn sum(call: &mut Builder<'_, '_>, arguments: Vec<Operand>) -> Result<Expr> {
    let input = number(call, &arguments)?;
    let kind = plain::like(input.sql_type(), result_type(input.sql_type(), 0));
    let input = cast(input, &kind, call.context)?;
    let total = call.accumulate(Function::Sum, input.clone(), kind.nullable());
    Ok(call.result(total, &input))
}

pub(super) fn sum_or_zero(call: &mut Builder<'_, '_>, arguments: Vec<Operand>) -> Result<Expr> {
    let total = sum(call, arguments)?;
    let zero = cast(Expr::int(0), total.sql_type(), call.context)?;
    Ok(Expr::coalesce(total, [zero]))
}

pub(super) fn average(call: &mut Builder<'_, '_>, arguments: Vec<Operand>) -> Result<Expr> {
    let input = number(call, &arguments)?;
    let (kind, context) = (input.sql_type(), call.context);
    let widened = cast(input.clone(), &widest(kind, 0), context)?;
    let average = call.accumulate(Function::Average, widened, widest(kind, 6).nullable());
    let average = cast(average, &quotient_type(kind), context)?;
    Ok(call.result(average, &input))
}

/// As in Flink, it is computed in `DOUBLE`, and then cast back.
pub(super) fn spread(
    call: &mut Builder<'_, '_>,
    arguments: Vec<Operand>,
    spread: Spread,
    of: Of,
) -> Result<Expr> {
    let (input, context) = (number(call, &arguments)?, call.context);
    let double = cast(input.clone(), &TypeKind::Double, context)?;
    let squares = call.accumulate(Function::SquaredDeviations, double, TypeKind::Double.nullable());
    let mut divisor = call.count(input.clone());
    if of == Of::Sample {
        let has_several = Comparison::Greater.of(divisor.clone(), Expr::bigint(1));
        let fewer = Arithmetic::Subtract.on_numbers(divisor, Expr::bigint(1), context)?;
        divisor = Expr::case([(has_several, fewer)], Expr::null(TypeKind::BigInt));
    }
    let divide = Kernel::new(Form::Infix("/"))
        .labelled(Label::Infix("/"))
        .checked(Symbol::CheckedFloatVariance);
    let operands = [squares, cast(divisor, &TypeKind::Double, context)?];
    let mut result = divide.call_at(context.span, operands, TypeKind::Double);
    if spread == Spread::Deviation {
        let root = Kernel::method(Symbol::Sqrt).named("SQRT");
        result = root.call([result], TypeKind::Double);
    }
    let result = cast(result, &quotient_type(input.sql_type()), context)?;
    Ok(if of == Of::Sample { result } else { call.result(result, &input) })
}

pub(super) fn percentile(call: &mut Builder<'_, '_>, arguments: Vec<Operand>) -> Result<Expr> {
    let value = cast(number(call, &arguments)?, &TypeKind::Double, call.context)?;
    let percentages = percentages(call, &arguments[1])?;
    let frequency = match arguments.get(2) {
        None => Expr::bigint(1),
        Some(given) if given.sql_type().is_integer() => {
            cast(given.expr.clone(), &TypeKind::BigInt, call.context)?
        }
        Some(given) => return Err(call.unsuited("an integer as its frequency", given)),
    };
    let output = match percentages.sql_type() {
        TypeKind::Double => TypeKind::Double,
        _ => TypeKind::Array(TypeKind::Double.nullable().into()),
    };
    let input = record(vec![value.nullable(), percentages, frequency.nullable()]);
    Ok(call.accumulate(Function::Percentile, input, output.nullable()))
}

/// A `DOUBLE` or an array of them, whose range is checked.
fn percentages(call: &Builder<'_, '_>, given: &Operand) -> Result<Expr> {
    let (symbol, kind) = match given.sql_type() {
        kind if kind.is_numeric() => (Symbol::AggregationPercentage, TypeKind::Double),
        TypeKind::Array(element) if element.kind.is_numeric() => {
            (Symbol::AggregationPercentages, TypeKind::Array(TypeKind::Double.not_null().into()))
        }
        _ => return Err(call.unsuited("a percentage or an array of them", given)),
    };
    if given.expr.is_nullable() || parts(given.sql_type()).iter().any(|element| element.nullable) {
        return Err(Diagnostic::new(given.span, "a percentage cannot be NULL, and this can")
            .help("write a literal or a parameter"));
    }
    let context = Context { span: given.span, ..call.context };
    let value = cast(given.expr.clone(), &kind, context)?;
    match value.as_literal() {
        Some(Literal::Float(number)) if (0.0..=1.0).contains(number) => Ok(value),
        Some(_) => Err(Diagnostic::new(given.span, "a percentage must be between 0 and 1")
            .help("the median is at `0.5`")),
        None => Ok(Kernel::function(symbol).fallible().call_at(given.span, [value], kind)),
    }
}
