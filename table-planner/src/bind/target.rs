//! Fits a query's result to the user's struct or tuple.

use table_core::TypeKind;

use super::enums::check_written_column;
use super::{Binder, Field, Relation};
use crate::bindings::{RustColumn, RustTable};
use crate::diagnostic::{Diagnostic, Result, Span, all, both, counted, nearest, quoted_list};
use crate::expr::Expr;
use crate::function::cast::{cast, conform};
use crate::logical::{Plan, Sink, Target};
use crate::text::{Text, term, text};
use crate::types::{is_widening, parts};

/// How the columns of a result find their fields.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matching {
    ByName,
    InOrder,
}

impl Binder<'_> {
    /// `=> MyStruct`: columns go to the fields of their names, and may only be widened.
    pub fn sink_struct(
        &mut self,
        relation: Relation,
        target: &RustTable,
        span: Span,
    ) -> Result<Sink> {
        if target.is_positional {
            return self.sink_in_order(relation, target, span);
        }
        let names = relation.distinct_names();
        let given = || names.iter().zip(&relation.fields);
        let is_taken = |name: &str| target.columns.iter().any(|column| column.name == name);
        let missing: Vec<&str> = target
            .columns
            .iter()
            .map(|c| c.name.as_str())
            .filter(|name| !names.iter().any(|n| n == name))
            .collect();
        let unused = all(given().filter(|(name, _)| !is_taken(name)).map(|(name, field)| {
            let error = Diagnostic::new(
                field.span,
                format!("`{}` has no field for the column `{name}`", target.name),
            );
            Err::<(), _>(
                match nearest(name, missing.iter().copied()).or(missing.first().copied()) {
                    Some(field) => error.help(text!(
                        "name it after its field, as in {}",
                        Text::new(format!("`AS {field}`"), format!("`.alias({field})`"))
                    )),
                    None => error.help("add the field, or do not select the column"),
                },
            )
        }));
        let mut definitions = Vec::new();
        let present = target.columns.iter().filter_map(|wanted| {
            Some((wanted, given().find(|(name, _)| **name == wanted.name)?.1))
        });
        let columns = all(present.map(|(wanted, field)| {
            let value = self.widened(&relation.plan, field, wanted, target, Matching::ByName)?;
            Ok((wanted.name.clone(), self.column_for(&wanted.name, value, &mut definitions)))
        }));
        let (_, columns) = both(unused, columns)?;
        if let Some(field) = missing.first() {
            return Err(Diagnostic::new(
                span,
                format!("the query has no column for the field `{field}` of `{}`", target.name),
            )
            .help("select one, or give the field `#[table(skip)]`"));
        }
        Ok(Sink { plan: relation.plan.extend(definitions), columns, target: Target::Rust(span) })
    }

    fn sink_in_order(
        &mut self,
        relation: Relation,
        target: &RustTable,
        span: Span,
    ) -> Result<Sink> {
        let (given, wanted) = (relation.fields.len(), target.columns.len());
        if given != wanted {
            let (given, wanted) = (counted(given, "column"), counted(wanted, "field"));
            return Err(Diagnostic::new(
                span,
                format!("this query has {given}, and `{}` has {wanted}", target.name),
            ));
        }
        let (names, mut definitions) = (relation.distinct_names(), Vec::new());
        let columns = all(names.into_iter().zip(&relation.fields).zip(&target.columns).map(
            |((name, field), wanted)| {
                let value =
                    self.widened(&relation.plan, field, wanted, target, Matching::InOrder)?;
                let column = self.column_for(&name, value, &mut definitions);
                Ok((name, column))
            },
        ))?;
        Ok(Sink { plan: relation.plan.extend(definitions), columns, target: Target::Rust(span) })
    }

    pub(super) fn widened(
        &self,
        plan: &Plan,
        field: &Field,
        RustColumn { name, value }: &RustColumn,
        target: &RustTable,
        matching: Matching,
    ) -> Result<Expr> {
        check_written_column(&value.variants, plan, field)?;
        let (from, context) = (&field.column.data_type, self.context(field.span));
        let (to, rust_type) =
            (value.kind_for(&from.kind).nullable_if(value.data_type.nullable), &value.rust_type);
        let named = |sql: &str, chain: &str| match matching {
            Matching::InOrder => Text::new(format!("`{sql}`"), format!("`{chain}`")),
            _ => Text::new(format!("`{sql} AS {name}`"), format!("`{chain}.alias({name})`")),
        };
        let error = |problem: &str| {
            let message =
                format!("{problem}, and the field `{name}` of `{}` is `{rust_type}`", target.name);
            Diagnostic::new(field.span, message)
        };
        if !is_widening(&from.kind, &to.kind) || has_fields_in_another_order(&from.kind, &to.kind) {
            let error = error(&format!("this is {}", from.kind));
            return Err(match cast(field.column.expr(), &to.kind, context) {
                _ if has_fields_in_another_order(&from.kind, &to.kind) => {
                    error.note(format!("a ROW fills a struct in order, and that is {}", to.kind))
                }
                Ok(_) => {
                    let cast =
                        named(&format!("CAST(… AS {})", to.kind), &format!(".cast({})", to.kind));
                    error.help(text!("write {}, or change the field's type", cast))
                }
                Err(_) => error.help("change the field's type"),
            });
        }
        if from.nullable && !to.nullable {
            let coalesce = named("COALESCE(…, default)", ".if_null(default)");
            let help = text!("write {}, or make the field `Option<{rust_type}>`", coalesce);
            return Err(error("this can be NULL").help(help));
        }
        conform(field.column.expr(), &to, context)
    }
}

/// An `INSERT` fills its table in order. This refuses a column that is named after one field of a
/// Rust row, and would go into another.
pub(super) fn refuse_misplaced(given: &[Field], target: &RustTable) -> Result<()> {
    let names: Vec<&str> = target.columns.iter().map(|column| column.name.as_str()).collect();
    // The names that a tuple has by default say nothing of what it holds.
    if target.is_positional && names.iter().enumerate().all(|(at, name)| *name == format!("f{at}"))
    {
        return Ok(());
    }
    let is_unfilled = |name: &str| {
        names.iter().zip(given).any(|(wanted, field)| *wanted == name && field.name != name)
    };
    let misplaced =
        |(field, wanted): &(&Field, &&str)| field.name != **wanted && is_unfilled(&field.name);
    let Some((field, wanted)) = given.iter().zip(&names).find(misplaced) else { return Ok(()) };
    let (name, table) = (&field.name, &target.name);
    let message = format!("the column `{name}` would go into the field `{wanted}` of `{table}`");
    let error = Diagnostic::new(field.span, message)
        .note(text!("{} goes by position, and not by name", term::INSERT))
        .help(format!("select the columns in the order {}", quoted_list(names.iter().copied())));
    Err(error.help(text!(
        "if this is meant, name the column after its field: {}",
        Text::new(format!("`{name} AS {wanted}`"), format!("`{name}.alias({wanted})`"))
    )))
}

/// Whether a field of a `ROW` would go into another than the one of its name.
pub(super) fn has_fields_in_another_order(from: &TypeKind, to: &TypeKind) -> bool {
    if let (TypeKind::Row(from), TypeKind::Row(to)) = (from, to)
        && from.iter().zip(to).any(|(given, wanted)| {
            given.name != wanted.name && to.iter().any(|other| other.name == given.name)
        })
    {
        return true;
    }
    parts(from)
        .into_iter()
        .zip(parts(to))
        .any(|(from, to)| has_fields_in_another_order(&from.kind, &to.kind))
}
