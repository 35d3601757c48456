//! The identity of an expression: all that decides its value, and nothing else.

use std::collections::BTreeMap;

use super::digest::{Digest, Identity, family, is_widening, storage};
use crate::expr::{
    Argument, Call, ColumnId, Expr, ExprKind, Failure, Form, Label, Literal, Setting,
};
use crate::function::cast::ATTEMPTED;
use crate::rust::RustType;

pub type Known = BTreeMap<ColumnId, Identity>;

/// `functions` has the name of each use of a user's function.
pub fn expression(value: &Expr, known: &Known, functions: &[&str]) -> Identity {
    let of = |value| expression(value, known, functions);
    if let Some(former) = value.former() {
        return of(former);
    }
    if let Some(required) = value.as_required() {
        return of(required);
    }
    let digest = match &value.kind {
        ExprKind::Column(id) => return known.get(id).cloned().unwrap_or_default(),
        ExprKind::Constant(inner) | ExprKind::Nullable(inner) => return of(inner),
        // It only says what becomes of an overflow, which is a setting that may change.
        ExprKind::Call(call) if call.kernel.form == Form::Function(ATTEMPTED) => {
            return of(value.children()[0]);
        }
        ExprKind::Call(own) => match (&own.kernel.label, &value.children()[..]) {
            (Label::Cast, [from]) if is_widening(&from.data_type, &value.data_type) => {
                return of(from);
            }
            // With wider operands, these give what they gave before.
            (Label::Infix(operator @ ("+" | "-" | "*")), operands) if are_exact(operands) => {
                Digest::of("arithmetic").text(operator)
            }
            (Label::Comparison(comparison), operands) if are_exact(operands) => {
                Digest::of("comparison").text(comparison.symbol())
            }
            _ => call(own, functions).text(&storage(&value.sql_type().clone().not_null())),
        },
        ExprKind::Literal(own) => literal(own),
        ExprKind::Parameter(number, _) => Digest::of("parameter").parameter(*number),
        ExprKind::And(_) => Digest::of("and"),
        ExprKind::Or(_) => Digest::of("or"),
        ExprKind::Case(..) => Digest::of("case"),
        ExprKind::Coalesce(_) => Digest::of("coalesce"),
        ExprKind::Record(_) => Digest::of("row"),
        ExprKind::With(..) => Digest::of("with"),
        ExprKind::Operand => Digest::of("operand"),
    };
    let digest = digest.text(&family(&value.data_type));
    value.children().into_iter().fold(digest, |digest, child| digest.part(&of(child))).finish()
}

fn are_exact(operands: &[&Expr]) -> bool {
    operands.iter().all(|own| own.sql_type().is_integer() || own.sql_type().is_decimal())
}

fn call(Call { kernel, arguments, .. }: &Call, functions: &[&str]) -> Digest {
    let digest = match &kernel.form {
        Form::Function(symbol) | Form::Method(symbol) => Digest::of("call").text(symbol.tag()),
        Form::Infix(operator) | Form::Prefix(operator) => Digest::of("operator").text(operator),
        Form::As => Digest::of("convert"),
        Form::Field(path) => Digest::of("field").values(path),
        Form::Bound(number) => Digest::of("user").text(functions[*number]),
    };
    let digest =
        kernel.generics.iter().fold(digest.value(kernel.failure == Failure::Caught), generic);
    arguments.iter().fold(digest, argument)
}

fn generic(digest: Digest, ty: &RustType) -> Digest {
    match ty {
        RustType::Value(data_type) => digest.text(&storage(data_type)),
        RustType::Number(number) => digest.value(number),
        RustType::Tuple(items) => items.iter().fold(digest.value(items.len()), generic),
        RustType::Named(..) | RustType::Bound(_) => {
            unreachable!("a kernel is generic only over values and numbers")
        }
    }
}

/// The expressions among the arguments are the call's children.
fn argument(digest: Digest, own: &Argument) -> Digest {
    match own {
        Argument::Strict(_) | Argument::Raw(_) | Argument::Lambda(_) => digest.value('_'),
        Argument::List(items) => items.iter().fold(digest.value(items.len()), argument),
        Argument::Setting(own) | Argument::State(_, own) => setting(digest, own),
    }
}

fn setting(digest: Digest, own: &Setting) -> Digest {
    match own {
        Setting::Integer(number) => digest.value(number),
        Setting::Boolean(flag) => digest.value(flag),
        Setting::Text(text) => digest.text(text),
        Setting::Constant(symbol) => digest.text(symbol.tag()),
        Setting::Call(symbol, items) => items.iter().fold(digest.text(symbol.tag()), setting),
        Setting::Tuple(items) | Setting::Slice(items) => {
            items.iter().fold(digest.value(items.len()), setting)
        }
        Setting::Zone(name) => digest.text(name),
        Setting::Message(_) | Setting::Default | Setting::Now => digest,
    }
}

fn literal(literal: &Literal) -> Digest {
    let digest = Digest::of("literal");
    match literal {
        Literal::Null => digest,
        Literal::Boolean(flag) => digest.value(flag),
        Literal::Integer(number) | Literal::Millis(number) => digest.value(number),
        Literal::Float(number) => digest.value(number.to_bits()),
        Literal::Decimal(digits) => digest.value(digits),
        Literal::Text(text) => digest.text(text),
        Literal::Bytes(bytes) => digest.values(bytes.iter()),
        Literal::Date(date) => digest.value(date.epoch_days()),
        Literal::Time(time) => digest.value(time.nanos()),
        Literal::Timestamp(at) => digest.value(at.epoch_nanos()),
        Literal::Months(months) => digest.value(months),
    }
}
