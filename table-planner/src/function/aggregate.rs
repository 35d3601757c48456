//! The aggregate functions: their types, and the accumulators that run them.

use table_core::{DataType, TypeKind};

use super::cast::cast;
use super::{Context, Operand};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::Expr;
use crate::rust::RustType;
use crate::types::decimal::Digits;

/// One accumulator, with the expression that feeds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Aggregate {
    function: Function,
    pub input: Expr,
    /// The type of the accumulator's result.
    pub output: DataType,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Function {
    Count,
    Sum,
    Average,
    Min,
    Max,
}

pub const AGGREGATE_NAMES: &[&str] = &["AVG", "COUNT", "MAX", "MIN", "SUM"];

/// A call of an aggregate function, whose name is in upper case.
pub struct AggregateCall<'a> {
    pub name: &'a str,
    /// Empty for `COUNT(*)`.
    pub arguments: Vec<Operand>,
    /// Whether the function is never asked for the result of no rows.
    pub has_rows: bool,
    pub context: Context<'a>,
}

impl AggregateCall<'_> {
    /// `register` adds an accumulator to the query, and returns the column of its result.
    pub fn plan(self, register: &mut dyn FnMut(Aggregate) -> Expr) -> Result<Expr> {
        let (name, context) = (self.name, self.context);
        let Operand { expr: input, span } = match <[Operand; 1]>::try_from(self.arguments) {
            Ok([only]) => only,
            Err(none) if none.is_empty() && name == "COUNT" => {
                Operand { expr: Expr::int(1), span: context.span }
            }
            Err(_) => {
                return Err(Diagnostic::new(context.span, format!("`{name}` takes one argument")));
            }
        };
        let (kind, is_never_null) =
            (input.sql_type().clone(), self.has_rows && !input.is_nullable());
        let mut accumulate = |function, input, output: TypeKind| {
            register(Aggregate {
                function,
                input,
                output: output.nullable_if(function != Function::Count),
            })
        };
        let result = match name {
            "COUNT" => accumulate(Function::Count, input.equals_null(false), TypeKind::BigInt),
            "MIN" | "MAX" if kind.is_nested() || kind.is_binary() || kind == TypeKind::Null => {
                return Err(unsuited(name, "a value that has an order", &kind, span));
            }
            "MIN" => accumulate(Function::Min, input, kind),
            "MAX" => accumulate(Function::Max, input, kind),
            _ if !kind.is_numeric() => return Err(unsuited(name, "a number", &kind, span)),
            "SUM" => {
                let total = if kind.is_decimal() { widest(&kind, 0) } else { kind };
                accumulate(Function::Sum, cast(input, &total, context)?, total)
            }
            _ => {
                let input = cast(input, &widest(&kind, 0), context)?;
                let average = accumulate(Function::Average, input, widest(&kind, 6));
                if kind.is_decimal() { average } else { cast(average, &kind, context)? }
            }
        };
        Ok(if is_never_null { super::cast::not_overflowing(result, context) } else { result })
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

fn unsuited(name: &str, wanted: &str, given: &TypeKind, span: Span) -> Diagnostic {
    let error = Diagnostic::new(span, format!("`{name}` needs {wanted}, and this is {given}"));
    match given {
        TypeKind::Boolean => error.help("count the true ones with `SUM(CAST(… AS INT))`"),
        _ if given.is_text() => {
            error.help("turn it into one: `CAST(… AS DOUBLE)`, or another type")
        }
        _ => error,
    }
}

impl Aggregate {
    /// The runtime's accumulator, for an input that takes rows back or one that does not.
    pub fn accumulator(&self, retracts: bool) -> RustType {
        let value = RustType::Value(self.input.sql_type().clone().not_null());
        let extreme = if retracts { "aggregate::Tallied" } else { "aggregate::Running" };
        let scale =
            |kind| RustType::Number(Digits::of(kind).map_or(0, |digits| digits.scale.into()));
        let accumulator = match self.function {
            Function::Count => RustType::plain("aggregate::Count"),
            Function::Sum => RustType::named("aggregate::Sum", [value]),
            Function::Average if self.output.kind.is_decimal() => RustType::named(
                "aggregate::DecimalAverage",
                [self.input.sql_type(), &self.output.kind].map(scale),
            ),
            Function::Average => RustType::named("aggregate::Average", [value]),
            Function::Min => RustType::named(extreme, [RustType::plain("aggregate::Least"), value]),
            Function::Max => {
                RustType::named(extreme, [RustType::plain("aggregate::Greatest"), value])
            }
        };
        if self.input.is_nullable() {
            RustType::named("aggregate::SkipNulls", [accumulator])
        } else {
            accumulator
        }
    }

    pub fn name(&self) -> &'static str {
        match self.function {
            Function::Count => "COUNT",
            Function::Sum => "SUM",
            Function::Average => "AVG",
            Function::Min => "MIN",
            Function::Max => "MAX",
        }
    }
}

impl std::fmt::Display for Aggregate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.input.children()[..] {
            _ if self.function != Function::Count => write!(f, "{}({})", self.name(), self.input),
            [counted] => write!(f, "COUNT({counted})"),
            _ => f.write_str("COUNT(*)"),
        }
    }
}
