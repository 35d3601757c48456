//! `ARRAY[…]`, `MAP[…]` and `ROW(…)`.

use table_core::{DataType, Field, TypeKind};

use crate::diagnostic::{Diagnostic, Result, both};
use crate::expr::{Argument, Expr, ExprKind, Kernel, Symbol};
use crate::function::{Context, Operand, unify, untyped_null};
use crate::rust::RustType;
use crate::text::{term, text};

/// `ARRAY[…]`.
pub fn array(elements: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    let (elements, element) = listed(elements, "the elements of this array", context)?;
    let result = TypeKind::Array(element.into());
    Ok(Kernel::function(Symbol::CollectionArray)
        .named("ARRAY")
        .call([Argument::buffer(&result), elements], result))
}

/// `MAP[…]`, from keys and values in turn.
pub fn map(mut items: Vec<Operand>, context: Context<'_>) -> Result<Expr> {
    if let [.., last] = &items[..]
        && items.len() % 2 == 1
    {
        return Err(Diagnostic::new(last.span, "this key has no value")
            .help(text!("write keys and values in turn: {}", term::MAP_OF_TWO)));
    }
    // Values that are all a bare NULL take the type of the keys, as in Flink.
    if items.iter().skip(1).step_by(2).all(|value| *value.sql_type() == TypeKind::Null) {
        items[1].expr = Expr::null(items[0].sql_type().clone());
    }
    let every_other = |first| items.iter().skip(first).step_by(2).cloned().collect();
    let ((keys, key), (values, value)) = both(
        listed(every_other(0), "the keys of this map", context),
        listed(every_other(1), "the values of this map", context),
    )?;
    Ok(Kernel::function(Symbol::CollectionMap)
        .generic(RustType::Value(key.clone()))
        .generic(RustType::Value(value.clone()))
        .owned()
        .named("MAP")
        .call([keys, values], TypeKind::Map(key.into(), value.into())))
}

/// `ROW(…)`.
pub fn row(values: Vec<Operand>) -> Result<Expr> {
    if let Some(null) = values.iter().find(|value| *value.sql_type() == TypeKind::Null) {
        return Err(untyped_null(null.span));
    }
    let fields = values
        .iter()
        .enumerate()
        .map(|(index, value)| Field::new(format!("EXPR${index}"), value.expr.data_type.clone()));
    let data_type = TypeKind::Row(fields.collect()).not_null();
    Ok(Expr::new(ExprKind::Record(values.into_iter().map(|value| value.expr).collect()), data_type))
}

/// The items as a slice of one type, and that type.
fn listed(items: Vec<Operand>, what: &str, context: Context<'_>) -> Result<(Argument, DataType)> {
    let items = unify(items, what, context)?;
    let common = items[0].sql_type().clone().nullable_if(items.iter().any(Expr::is_nullable));
    let items = items.into_iter().map(|item| Argument::Raw(item.nullable_if(common.nullable)));
    Ok((Argument::List(items.collect()), common))
}
