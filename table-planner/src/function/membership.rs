//! `x IN (:list)`, where the parameter is a slice or a set.

use table_core::{DataType, TypeKind};

use super::cast::cast;
use super::{Context, Operand, common_type_of};
use crate::diagnostic::Result;
use crate::expr::{Argument, Expr, ExprKind, Kernel, Label, Symbol};
use crate::rust::RustType;

/// The type of the list's values, if `item` stands for a list of values like `operand`.
pub fn listed_type<'a>(operand: &Operand, item: &'a Operand) -> Option<&'a DataType> {
    match (&item.expr.kind, item.sql_type()) {
        (ExprKind::Parameter(..), TypeKind::Array(element))
            if depth(&element.kind) >= depth(operand.sql_type()) =>
        {
            Some(element)
        }
        _ => None,
    }
}

fn depth(kind: &TypeKind) -> usize {
    if let TypeKind::Array(element) = kind { 1 + depth(&element.kind) } else { 0 }
}

/// One lookup in a hash set, however long the list is.
pub fn is_listed(
    operand: Operand,
    list: &Operand,
    element: &DataType,
    context: Context<'_>,
) -> Result<Expr> {
    let typed = [(operand.sql_type(), operand.span), (&element.kind, list.span)];
    let kind = common_type_of(typed, "the value and those of the list", context.span)?;
    let nullable = operand.expr.is_nullable() || element.nullable;
    let member = kind.clone().nullable_if(nullable);
    let arguments = [
        Argument::state(RustType::named("membership::Members", [RustType::Value(member.clone())])),
        Argument::Raw(cast(operand.expr, &kind, context)?.nullable_if(nullable)),
        Argument::Strict(cast(list.expr.clone(), &TypeKind::Array(member.into()), context)?),
    ];
    let kernel = Kernel::function(if nullable {
        Symbol::MembershipMayContain
    } else {
        Symbol::MembershipContains
    });
    Ok(kernel.optional_if(nullable).labelled(Label::Infix("IN")).call(arguments, TypeKind::Boolean))
}
