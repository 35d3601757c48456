//! Casts to and from text and bytes.

use table_core::TypeKind;

use super::{Context, kernel, nested, temporal};
use crate::expr::{Argument, Expr, Kernel, Label};
use crate::rust::RustType;
use crate::types::{length, second_digits};

pub(super) fn to_text(value: Expr, to: &TypeKind, context: Context<'_>) -> Option<Expr> {
    use TypeKind::*;
    let from = value.sql_type().clone();
    let digits = Argument::number(second_digits(&from));
    let written =
        |path, arguments: Vec<Argument>| kernel(path).buffered().call(arguments, TypeKind::STRING);
    let text = match from {
        Char(_) | VarChar(_) => value,
        Boolean => kernel("cast::boolean_text").call([value], TypeKind::STRING),
        Binary(_) | VarBinary(_) => {
            kernel("cast::bytes_text").owned().call([value], TypeKind::STRING)
        }
        Float | Double => written("cast::printed", vec![value.into()]),
        Time(_) => written("cast::time_text", vec![value.into(), digits]),
        Timestamp(_) | TimestampLtz(_) => written(
            "cast::timestamp_text",
            vec![temporal::wall_clock(value, context).into(), digits],
        ),
        IntervalMonths => written("cast::months_text", vec![value.into()]),
        IntervalMillis => written("cast::millis_text", vec![value.into()]),
        Array(_) | Map(..) | Row(_) => nested::to_text(value, context)?,
        _ => written("cast::plain_text", vec![value.into()]),
    };
    Some(match to {
        Char(_) => fit(text, to, kernel("cast::char").buffered()),
        _ if length(text.sql_type()) <= length(to) => text.retyped(to.clone()),
        _ => fit(text, to, kernel("cast::varchar")),
    })
}

pub(super) fn to_binary(value: Expr, to: &TypeKind) -> Option<Expr> {
    let bytes = if value.sql_type().is_text() {
        Kernel::method("as_bytes").labelled(Label::Cast).call([value], TypeKind::BYTES)
    } else {
        value.sql_type().is_binary().then_some(value)?
    };
    Some(match to {
        TypeKind::Binary(_) => fit(bytes, to, kernel("cast::binary").owned()),
        _ if length(bytes.sql_type()) <= length(to) => bytes.retyped(to.clone()),
        _ => fit(bytes, to, kernel("cast::varbinary")),
    })
}

fn fit(value: Expr, to: &TypeKind, kernel: Kernel) -> Expr {
    kernel.call([value.into(), Argument::number(length(to))], to.clone())
}

pub(super) fn from_text(text: Expr, to: &TypeKind, context: Context<'_>) -> Option<Expr> {
    let of_type = |path| kernel(path).generic(RustType::Value(to.clone().not_null()));
    let (parser, parsed) = match to {
        TypeKind::Boolean => (kernel("cast::parse_boolean"), to.clone()),
        _ if to.is_decimal() => (kernel("cast::parse_decimal").sized_as(to), to.clone()),
        TypeKind::Date => (kernel("cast::parse_date"), to.clone()),
        TypeKind::Time(_) => (kernel("cast::parse_time"), TypeKind::Time(3)),
        _ if to.is_timestamp() => (kernel("cast::parse_timestamp"), TypeKind::Timestamp(9)),
        _ if to.is_integer() => (of_type("cast::parse_integer"), to.clone()),
        _ if to.is_float() => {
            (of_type("cast::parse_float").checked("checked::cast::text_to_float"), to.clone())
        }
        _ => return None,
    };
    super::convert(parser.fallible().call_at(context.span, [text], parsed), to, context)
}
