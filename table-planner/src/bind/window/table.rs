//! The window table functions in `FROM`.

use super::WindowFunction;
use crate::bind::scope::find;
use crate::bind::{Binder, Field, Relation};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::logical::{Node, Plan, Spelling};
use crate::syntax::ast::{self, Ident, TableArgument, TableArgumentValue};
use crate::text::{term, text};

impl Binder<'_> {
    pub(in crate::bind) fn window_table(
        &mut self,
        function: WindowFunction,
        arguments: &[TableArgument],
        span: Span,
    ) -> Result<Relation> {
        let usage = |span| function.usage(span, "TABLE name, DESCRIPTOR(time_column)");
        let names = [&["DATA", "TIMECOL"], function.lengths()].concat();
        let mut slots: Vec<Option<&TableArgumentValue>> = vec![None; names.len()];
        for (index, argument) in arguments.iter().enumerate() {
            let named = |Ident { name, span }: &Ident| {
                names.iter().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                    Diagnostic::new(
                        *span,
                        format!("`{}` has no argument `{name}`", function.name()),
                    )
                    .suggest(name, "arguments", names.iter().copied())
                })
            };
            let slot = slots.get_mut(argument.name.as_ref().map_or(Ok(index), named)?);
            *slot.filter(|slot| slot.is_none()).ok_or_else(|| usage(argument.span))? =
                Some(&argument.value);
        }
        let [
            Some(TableArgumentValue::Table { table, partition_by }),
            Some(TableArgumentValue::Descriptor(time)),
            lengths @ ..,
        ] = &slots[..]
        else {
            return Err(usage(span));
        };
        let lengths: Vec<&ast::Expr> = lengths
            .iter()
            .map_while(|length| match length {
                Some(TableArgumentValue::Scalar(length)) => Some(length),
                _ => None,
            })
            .collect();
        let ([time], true) =
            (&time[..], lengths.len() + 2 == arguments.len().max(function.required().len() + 2))
        else {
            return Err(usage(span));
        };
        if let Some(key) = partition_by.first().filter(|_| function != WindowFunction::Session) {
            return Err(Diagnostic::new(
                key.span,
                text!("only `SESSION` takes {}", term::PARTITION_BY),
            ));
        }
        let Relation { plan, mut fields } = self.table_ref(table)?;
        let column = |name: &Ident| {
            find(fields.iter(), name)?.map(|field| field.column.clone()).ok_or_else(|| {
                Diagnostic::new(name.span, format!("unknown column `{}`", name.name)).suggest(
                    &name.name,
                    "columns",
                    fields.iter().map(|field| field.name.as_str()),
                )
            })
        };
        let mut window = self.window(
            function,
            (column(time)?, time.span),
            &lengths,
            Spelling::TableFunction,
            span,
        )?;
        for key in partition_by {
            let ast::ExprKind::Name(parts) = &key.kind else {
                return Err(Diagnostic::new(key.span, "a session is partitioned only by columns")
                    .help(
                        "select the expression in a view or in `WITH`, and name its column here",
                    ));
            };
            let key = column(&parts[parts.len() - 1])?;
            window.partition.extend((!window.partition.contains(&key)).then_some(key));
        }
        for column in window.columns() {
            let name = column.id.name.to_string();
            if fields.iter().any(|field| field.name == name) {
                return Err(Diagnostic::new(
                    table.span,
                    format!("this table already has a column `{name}`"),
                )
                .help(text!("rename it with {}, or leave it out", term::AS)));
            }
            fields.push(Field::new(name, column.clone(), span));
        }
        let columns = plan.columns.iter().chain(window.columns()).cloned().collect();
        Ok(Relation { plan: Plan::new(Node::Window { input: plan, window }, columns), fields })
    }
}
