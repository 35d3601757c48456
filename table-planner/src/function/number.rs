//! Functions of numbers.

use table_core::TypeKind;

use super::arithmetic::Arithmetic;
use super::cast::{cast, not_overflowing};
use super::invocation::Invocation;
use super::signature::{Accepts, Entry};
use crate::diagnostic::Result;
use crate::expr::{Argument, Expr, Form, Kernel, Literal, Symbol};
use crate::rust::RustType;
use crate::types::decimal::Digits;
use crate::types::plain;

// Flink refuses a bare NULL for all of these.
const NUMBER: Accepts = Accepts {
    description: "a number",
    passed_as: |given| given.is_numeric().then(|| given.clone()),
};
const DOUBLE: Accepts = Accepts {
    description: "a number",
    passed_as: |given| given.is_numeric().then_some(TypeKind::Double),
};
const EXACT: Accepts = Accepts {
    description: "an integer or a DECIMAL",
    passed_as: |given| Digits::of(given).map(|_| given.clone()),
};
pub(super) const INT: Accepts = Accepts {
    description: "an INT",
    passed_as: |given| (given.is_integer() && *given != TypeKind::BigInt).then_some(TypeKind::Int),
};

/// Functions from one `DOUBLE` to another: the usage, the summary and the kernel.
const OF_ONE_DOUBLE: [(&str, &str, Form); 18] = [
    ("SQRT(x)", "the square root, or NaN below zero", Form::Function(Symbol::NumberSqrt)),
    ("EXP(x)", "e to the power of `x`", Form::Method(Symbol::Exp)),
    ("LN(x)", "the natural logarithm", Form::Method(Symbol::Ln)),
    ("LOG(x)", "the natural logarithm", Form::Method(Symbol::Ln)),
    ("LOG2(x)", "the logarithm to base 2", Form::Function(Symbol::NumberLog2)),
    ("LOG10(x)", "the logarithm to base 10", Form::Method(Symbol::Log10)),
    ("SIN(radians)", "the sine", Form::Method(Symbol::Sin)),
    ("COS(radians)", "the cosine", Form::Method(Symbol::Cos)),
    ("TAN(radians)", "the tangent", Form::Method(Symbol::Tan)),
    ("COT(radians)", "the cotangent", Form::Function(Symbol::NumberCot)),
    ("ASIN(x)", "the arc sine, in radians", Form::Method(Symbol::Asin)),
    ("ACOS(x)", "the arc cosine, in radians", Form::Method(Symbol::Acos)),
    ("ATAN(x)", "the arc tangent, in radians", Form::Method(Symbol::Atan)),
    ("SINH(x)", "the hyperbolic sine", Form::Method(Symbol::Sinh)),
    ("COSH(x)", "the hyperbolic cosine", Form::Method(Symbol::Cosh)),
    ("TANH(x)", "the hyperbolic tangent", Form::Method(Symbol::Tanh)),
    ("DEGREES(radians)", "the angle in degrees", Form::Method(Symbol::ToDegrees)),
    ("RADIANS(degrees)", "the angle in radians", Form::Method(Symbol::ToRadians)),
];

const OF_TWO_DOUBLES: [(&str, &str, Form); 3] = [
    ("POWER(x, y)", "`x` to the power of `y`, as a `DOUBLE`", Form::Function(Symbol::NumberPower)),
    ("LOG(base, x)", "the logarithm of `x` to `base`", Form::Function(Symbol::NumberLog)),
    ("ATAN2(y, x)", "the angle of the point (`x`, `y`), in radians", Form::Method(Symbol::Atan2)),
];

pub(super) fn entries() -> Vec<Entry> {
    let of_doubles = |parameters| {
        move |(usage, summary, form): (_, _, Form)| {
            Entry::new(usage, summary, parameters, move |call| {
                Ok(call.call(Kernel::new(form.clone()), TypeKind::Double))
            })
        }
    };
    let mut entries = of_any_number();
    entries.extend(OF_TWO_DOUBLES.map(of_doubles(&[DOUBLE, DOUBLE][..])));
    entries.extend(OF_ONE_DOUBLE.map(of_doubles(&[DOUBLE])));
    entries.extend([
        Entry::new("PI()", "3.141592653589793", &[], |_| Ok(pi())),
        Entry::new("E()", "2.718281828459045", &[], |_| Ok(double(std::f64::consts::E))),
        Entry::new(
            "RAND([seed])",
            "a random `DOUBLE` from 0 to below 1; with a seed, the same numbers as in Flink",
            &[INT],
            |call| Ok(random(call, &FRACTIONS)),
        )
        .optional(1),
        Entry::new(
            "RAND_INTEGER([seed, ]bound)",
            "a random `INT` from 0 to below `bound`; with a seed, the same numbers as in Flink",
            &[INT, INT],
            |call| Ok(random(call, &INTEGERS)),
        )
        .optional(1),
    ]);
    entries
}

/// The functions whose result is of the argument's kind.
fn of_any_number() -> Vec<Entry> {
    vec![
        Entry::new("ABS(x)", "`x` without its sign", &[NUMBER], |call| {
            let kind = call.arguments[0].sql_type().clone();
            let kernel = match kind {
                _ if kind.is_decimal() => Kernel::function(Symbol::DecimalAbs),
                TypeKind::Float | TypeKind::Double => Kernel::method(Symbol::Abs),
                _ => Kernel::method(Symbol::WrappingAbs).checked(Symbol::CheckedIntegerAbs),
            };
            Ok(call.call(kernel, kind))
        }),
        Entry::new("SIGN(x)", "-1, 0 or 1", &[NUMBER], sign),
        Entry::new(
            "MOD(x, y)",
            "the remainder of `x / y`, which has the sign of `x`",
            &[EXACT, EXACT],
            |Invocation { mut arguments, context }| {
                let (divisor, dividend) = (arguments.remove(1), arguments.remove(0));
                Arithmetic::Remainder.on_numbers(dividend.expr, divisor.expr, context)
            },
        ),
        Entry::new(
            "FLOOR(x)",
            "the greatest whole number that is not above `x`",
            &[NUMBER],
            |call| Ok(to_whole(call, "FLOOR", Symbol::Floor, Symbol::NumberRoundingFloor)),
        ),
        Entry::new("CEIL(x)", "the least whole number that is not below `x`", &[NUMBER], |call| {
            Ok(to_whole(call, "CEIL", Symbol::Ceil, Symbol::NumberRoundingCeiling))
        })
        .also_named(&["CEILING"]),
        Entry::new(
            "ROUND(x[, places])",
            "`x` to `places` digits after the point, halves away from zero; -1 rounds to tens",
            &[NUMBER, INT],
            |call| round(call, "ROUND", Symbol::NumberRoundingHalfUp),
        )
        .optional(1),
        Entry::new(
            "TRUNCATE(x[, places])",
            "as `ROUND`, but towards zero",
            &[NUMBER, INT],
            |call| round(call, "TRUNCATE", Symbol::NumberRoundingTowardsZero),
        )
        .optional(1),
    ]
}

pub fn pi() -> Expr {
    double(std::f64::consts::PI)
}

fn double(value: f64) -> Expr {
    Expr::literal(Literal::Float(value), TypeKind::Double)
}

fn sign(mut call: Invocation<'_>) -> Result<Expr> {
    let kind = call.arguments[0].sql_type().clone();
    match Digits::of(&kind) {
        Some(_) if kind.is_integer() => Ok(call.call(Kernel::method(Symbol::Signum), kind)),
        Some(digits) => {
            // Flink keeps even a `DECIMAL(3, 3)`, which has no room for a 1.
            let result =
                plain::like(&kind, Digits { whole: digits.whole.max(1), ..digits }.decimal(0));
            Ok(call.call(Kernel::function(Symbol::DecimalSign).sized_as(&result), result))
        }
        None => {
            let value = cast(call.arguments.remove(0).expr, &TypeKind::Double, call.context)?;
            let kernel = Kernel::function(Symbol::NumberSign).named("SIGN");
            cast(kernel.call([value], TypeKind::Double), &kind, call.context)
        }
    }
}

/// `FLOOR` or `CEIL`, which is `method` for a float and `rounding` for a decimal.
fn to_whole(mut call: Invocation<'_>, name: &str, method: Symbol, rounding: Symbol) -> Expr {
    match call.arguments[0].sql_type().clone() {
        kind @ (TypeKind::Decimal { precision, .. } | TypeKind::PlainDecimal { precision, .. }) => {
            let result = plain::like(&kind, TypeKind::Decimal { precision, scale: 0 });
            let operands = [call.arguments.remove(0).expr, Expr::int(0)];
            round_decimal(&call, name, operands, rounding, result)
        }
        kind if kind.is_float() => call.call(Kernel::method(method), kind),
        _ => call.arguments.remove(0).expr,
    }
}

fn round(mut call: Invocation<'_>, name: &str, rounding: Symbol) -> Result<Expr> {
    let value = call.arguments.remove(0).expr;
    let places = call.arguments.pop().map_or(Expr::int(0), |places| places.expr);
    let kind = value.sql_type().clone();
    if let TypeKind::Decimal { precision, scale } = plain::as_written(&kind) {
        let result = match places.as_integer() {
            Some(places) if places < scale.into() => {
                let digits = Digits { whole: precision - scale + 1, scale: places.max(0) as u8 };
                plain::like(&kind, digits.decimal(0))
            }
            _ => kind,
        };
        return Ok(round_decimal(&call, name, [value, places], rounding, result));
    }
    let (kernel, worked_as) = if kind.is_float() {
        (
            Kernel::function(Symbol::NumberRoundFloat)
                .fallible()
                .checked(Symbol::CheckedFloatRound),
            TypeKind::Double,
        )
    } else {
        (
            Kernel::function(Symbol::NumberRoundInteger).checked(Symbol::CheckedIntegerRound),
            kind.clone(),
        )
    };
    let value = cast(value, &worked_as, call.context)?;
    let arguments = [value.into(), places.into(), Argument::constant(rounding)];
    let kernel = kernel.named(name);
    cast(kernel.call_at(call.context.span, arguments, worked_as), &kind, call.context)
}

fn round_decimal(
    call: &Invocation<'_>,
    name: &str,
    [value, places]: [Expr; 2],
    rounding: Symbol,
    result: TypeKind,
) -> Expr {
    let nullable = value.is_nullable() || places.is_nullable();
    let rounded = Kernel::function(Symbol::DecimalRound)
        .sized_as(&result)
        .optional()
        .checked(Symbol::CheckedDecimalRound)
        .named(name)
        .call_at(
            call.context.span,
            [value.into(), places.into(), Argument::constant(rounding)],
            result,
        );
    if nullable { rounded } else { not_overflowing(rounded, call.context) }
}

/// The kernels of a random function, by the kind of its seed.
struct Draws {
    unseeded: Symbol,
    of_constant_seed: Symbol,
    of_row_seed: Symbol,
    is_bounded: bool,
}

const FRACTIONS: Draws = Draws {
    unseeded: Symbol::RandomFraction,
    of_constant_seed: Symbol::RandomNextFraction,
    of_row_seed: Symbol::RandomFirstFraction,
    is_bounded: false,
};
const INTEGERS: Draws = Draws {
    unseeded: Symbol::RandomInteger,
    of_constant_seed: Symbol::RandomNextInteger,
    of_row_seed: Symbol::RandomFirstInteger,
    is_bounded: true,
};

fn random(call: Invocation<'_>, draws: &Draws) -> Expr {
    let has_seed = call.arguments.len() > usize::from(draws.is_bounded);
    let (symbol, sequence) = match call.arguments.first().filter(|_| has_seed) {
        None => (draws.unseeded, None),
        Some(seed) if seed.expr.is_constant() => {
            let state = Argument::state(RustType::plain("random::Sequence"));
            (draws.of_constant_seed, Some(state))
        }
        Some(_) => (draws.of_row_seed, None),
    };
    let kernel = Kernel::function(symbol).volatile();
    let (kernel, result) = if draws.is_bounded {
        (kernel.fallible(), TypeKind::Int)
    } else {
        (kernel, TypeKind::Double)
    };
    let written = call.arguments.into_iter().map(|operand| operand.expr.into());
    kernel.call_at(call.context.span, sequence.into_iter().chain(written), result)
}
