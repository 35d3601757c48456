//! `+`, `-`, `*`, `/` and `%`, on numbers and on dates, times and intervals.

use std::mem::discriminant;

use table_core::TypeKind;

use super::cast::{cast, not_overflowing, wall_clock};
use super::{Context, Operand, mismatch};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::{Expr, Form, Kernel, Label, Symbol};
use crate::text::{Text, term, text};
use crate::types::common_kind;
use crate::types::decimal::Digits;
use crate::types::plain::Plain;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    pub fn apply(
        self,
        [left, right]: [Operand; 2],
        op_span: Span,
        context: Context<'_>,
    ) -> Result<Expr> {
        let typed = |operand: &Operand, other: &Operand| match operand.sql_type() {
            TypeKind::Null => Expr::null(other.sql_type().clone()),
            _ => operand.expr.clone(),
        };
        let (a, b) = (typed(&left, &right), typed(&right, &left));
        if a.sql_type().is_numeric() && b.sql_type().is_numeric() {
            return self.on_numbers(a, b, context);
        }
        self.on_times(a, b, context).unwrap_or_else(|| Err(self.unsuited(&left, &right, op_span)))
    }

    pub fn on_numbers(self, left: Expr, right: Expr, context: Context<'_>) -> Result<Expr> {
        let has_decimal = left.sql_type().is_decimal() || right.sql_type().is_decimal();
        if let (true, Some(a), Some(b)) =
            (has_decimal, Digits::of(left.sql_type()), Digits::of(right.sql_type()))
        {
            return self.on_decimals((left, a), (right, b), context);
        }
        let divisor_type = right.sql_type().clone();
        let common = common_kind(left.sql_type(), &divisor_type).unwrap_or(TypeKind::Double);
        let kernel = if common.is_float() { self.of_floats() } else { self.of_integers() };
        let operands = [cast(left, &common, context)?, cast(right, &common, context)?];
        let result = self.call(kernel, operands, common, context);
        if self == Self::Remainder && result.sql_type().is_integer() {
            return cast(result, &divisor_type, context);
        }
        Ok(result)
    }

    fn of_integers(self) -> Kernel {
        match self {
            Self::Add => Kernel::method(Symbol::WrappingAdd).checked(Symbol::CheckedIntegerAdd),
            Self::Subtract => {
                Kernel::method(Symbol::WrappingSub).checked(Symbol::CheckedIntegerSubtract)
            }
            Self::Multiply => {
                Kernel::method(Symbol::WrappingMul).checked(Symbol::CheckedIntegerMultiply)
            }
            Self::Divide => Kernel::function(Symbol::IntegerDivide)
                .fallible()
                .checked(Symbol::CheckedIntegerDivide),
            Self::Remainder => Kernel::function(Symbol::IntegerRemainder).fallible(),
        }
    }

    fn of_floats(self) -> Kernel {
        let kernel = Kernel::new(Form::Infix(self.symbol()));
        match self {
            Self::Add => kernel.checked(Symbol::CheckedFloatAdd),
            Self::Subtract => kernel.checked(Symbol::CheckedFloatSubtract),
            Self::Multiply => kernel.checked(Symbol::CheckedFloatMultiply),
            Self::Divide => kernel.checked(Symbol::CheckedFloatDivide),
            Self::Remainder => kernel,
        }
    }

    fn on_decimals(
        self,
        (left, a): (Expr, Digits),
        (right, b): (Expr, Digits),
        context: Context<'_>,
    ) -> Result<Expr> {
        let plain = Plain::among(&[left.sql_type(), right.sql_type()]);
        let (symbol, checked, digits) = match self {
            Self::Add => (Symbol::DecimalAdd, Symbol::CheckedDecimalAdd, a.sum(b)),
            Self::Subtract => (Symbol::DecimalSubtract, Symbol::CheckedDecimalSubtract, a.sum(b)),
            Self::Multiply if plain.is_some_and(|plain| plain.is_exact) => {
                (Symbol::DecimalMultiply, Symbol::CheckedDecimalMultiplyExactly, a.product(b))
            }
            Self::Multiply => {
                (Symbol::DecimalMultiply, Symbol::CheckedDecimalMultiply, a.product(b))
            }
            Self::Divide => (Symbol::DecimalDivide, Symbol::CheckedDecimalDivide, a.quotient(b)),
            Self::Remainder => {
                (Symbol::DecimalRemainder, Symbol::CheckedDecimalRemainder, a.remainder(b))
            }
        };
        let result = match plain {
            Some(plain) if self == Self::Divide => plain.rounded().decimal(digits),
            Some(plain) => plain.decimal(digits),
            None => digits.decimal(if self == Self::Remainder { 0 } else { 6 }),
        };
        let kernel = Kernel::function(symbol).sized_as(&result).optional().checked(checked);
        let kernel =
            if matches!(self, Self::Divide | Self::Remainder) { kernel.fallible() } else { kernel };
        let (nullable, divisor_type) =
            (left.is_nullable() || right.is_nullable(), right.sql_type().clone());
        let operands = [cast(left, &a.decimal(0), context)?, cast(right, &b.decimal(0), context)?];
        let result = self.call(kernel, operands, result, context);
        let result = if nullable { result } else { not_overflowing(result, context) };
        if self == Self::Remainder && a.scale == 0 && b.scale == 0 {
            return cast(result, &divisor_type, context);
        }
        Ok(result)
    }

    /// `None` if the operator has no meaning for these types.
    pub fn on_times(self, left: Expr, right: Expr, context: Context<'_>) -> Option<Result<Expr>> {
        let (a, b) = (left.sql_type().clone(), right.sql_type().clone());
        let (kernel, factor_type) = match self {
            Self::Add if a.is_interval() && b.is_temporal() => {
                return self.on_times(right, left, context);
            }
            Self::Multiply if a.is_numeric() && b.is_interval() => {
                return self.on_times(right, left, context);
            }
            Self::Add | Self::Subtract
                if matches!(a, TypeKind::Time(_)) && b == TypeKind::IntervalMonths =>
            {
                return Some(Ok(left));
            }
            Self::Add | Self::Subtract if !b.is_interval() || !(a.is_temporal() || a == b) => {
                return None;
            }
            Self::Add => {
                (Kernel::function(Symbol::TemporalAdd).checked(Symbol::CheckedTemporalAdd), b)
            }
            Self::Subtract => (
                Kernel::function(Symbol::TemporalSubtract).checked(Symbol::CheckedTemporalSubtract),
                b,
            ),
            _ if !a.is_interval() || !b.is_numeric() => return None,
            Self::Multiply if b.is_integer() => (
                Kernel::function(Symbol::TemporalMultiply).checked(Symbol::CheckedTemporalMultiply),
                TypeKind::BigInt,
            ),
            Self::Multiply => (
                Kernel::function(Symbol::TemporalScale).checked(Symbol::CheckedTemporalScale),
                TypeKind::Double,
            ),
            Self::Divide => (
                Kernel::function(Symbol::TemporalDivide)
                    .checked(Symbol::CheckedTemporalDivide)
                    .fallible(),
                TypeKind::Double,
            ),
            Self::Remainder => return None,
        };
        Some(
            cast(right, &factor_type, context)
                .map(|right| self.call(kernel, [left, right], a, context)),
        )
    }

    fn call(
        self,
        kernel: Kernel,
        operands: [Expr; 2],
        result: TypeKind,
        context: Context<'_>,
    ) -> Expr {
        kernel.labelled(Label::Infix(self.symbol())).call_at(context.span, operands, result)
    }

    fn unsuited(self, left: &Operand, right: &Operand, op_span: Span) -> Diagnostic {
        let (a, b) = (left.sql_type(), right.sql_type());
        let message = format!("cannot apply `{}` to {a} and {b}", self.symbol());
        let error = mismatch(message, op_span, [left, right]);
        match self {
            Self::Add if a.is_text() && b.is_text() => {
                error.help(text!("join strings with {}", term::CONCATENATION))
            }
            Self::Subtract if a.is_temporal() && b.is_temporal() => {
                error.help("write `TIMESTAMPDIFF(SECOND, earlier, later)`, or another unit")
            }
            Self::Add | Self::Subtract if a.is_temporal() && b.is_numeric() => {
                error.help(text!("give the number a unit, as in {}", term::ONE_DAY))
            }
            Self::Add | Self::Subtract if a.is_temporal() && b.is_text() => {
                error.help(text!("write a length of time like {}", term::ONE_DAY))
            }
            _ if (a.is_text() || b.is_text())
                && [a, b].iter().all(|kind| kind.is_text() || kind.is_numeric()) =>
            {
                error.help(text!(
                    "turn the string into a number: {}, or another type",
                    Text::cast_to("DOUBLE")
                ))
            }
            _ => error,
        }
    }
}

/// `(end - start) DAY`, as an interval of the type `result`.
pub fn elapsed([end, start]: [Operand; 2], result: TypeKind, context: Context<'_>) -> Result<Expr> {
    let (a, b) = (end.sql_type(), start.sql_type());
    if !a.is_temporal() || discriminant(a) != discriminant(b) {
        let message = format!("there is no interval between {a} and {b}");
        return Err(mismatch(message, context.span, [&end, &start])
            .help("both sides must be dates, times or timestamps of one type"));
    }
    let kernel = if result == TypeKind::IntervalMonths {
        Kernel::function(Symbol::TemporalMonthsAfter)
    } else {
        Kernel::function(Symbol::TemporalMillisAfter).checked(Symbol::CheckedTemporalMillisAfter)
    };
    let points =
        [end, start].map(|point| wall_clock(point.expr, Context { zone: "UTC", ..context }));
    Ok(kernel.labelled(Label::Infix("-")).call_at(context.span, points, result))
}

/// The sign `-`, or `+` if `is_minus` is false.
pub fn sign(is_minus: bool, Operand { expr, span }: Operand, context: Context<'_>) -> Result<Expr> {
    let kind = expr.sql_type().clone();
    let kernel = if kind.is_integer() {
        Kernel::method(Symbol::WrappingNeg).checked(Symbol::CheckedIntegerNegate)
    } else if kind.is_float() {
        Kernel::new(Form::Prefix("-"))
    } else if kind.is_decimal() {
        Kernel::function(Symbol::DecimalNegate)
    } else if kind.is_interval() {
        Kernel::function(Symbol::TemporalNegate).checked(Symbol::CheckedTemporalNegate)
    } else {
        let message = format!("only a number or an interval has a sign, and this is {kind}");
        return Err(Diagnostic::new(span, message));
    };
    let kernel = kernel.labelled(Label::Prefix("-"));
    Ok(if is_minus { kernel.call_at(context.span, [expr], kind) } else { expr })
}
