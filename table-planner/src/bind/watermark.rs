//! A table's event time and its watermark.

use table_core::TypeKind;

use super::{Binder, Relation};
use crate::catalog::{Delay, Watermark};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::expr::{Column, Expr, ExprKind};
use crate::function::arithmetic::Arithmetic;
use crate::function::temporal::epoch_millis;
use crate::logical::{Length, Node, Plan, Rule, Unit};
use crate::syntax::ast;

impl Binder<'_> {
    pub(super) fn with_watermark(
        &mut self,
        relation: Relation,
        watermark: &Watermark,
        span: Span,
    ) -> Result<Relation> {
        let Relation { plan: input, fields } = relation;
        let (time, mut value, span) = match watermark {
            Watermark::Delayed(column, delay) => {
                let time = fields[*column].column.clone();
                let delay = self.delay(delay, span)?;
                let delayed = Arithmetic::Subtract.on_times(
                    time.expr(),
                    delay.interval(),
                    self.context(span),
                );
                let mut value =
                    delayed.filter(|_| delay != Length::ZERO).unwrap_or(Ok(time.expr()))?;
                // Only a time beyond the calendar overflows here, and the operator has a better error for that.
                if let ExprKind::Call(call) = &mut value.kind {
                    call.kernel.checked = None;
                }
                (time, value, span)
            }
            Watermark::Sent(column) => {
                let time = fields[*column].column.clone();
                (time.clone(), Expr::null(time.data_type.kind), span)
            }
            Watermark::Declared(definition) => {
                let (time, value) = self
                    .within(fields.clone(), "a watermark", |binder| binder.declared(definition))?;
                (time, value, definition.span)
            }
        };
        if self.settings.is_batch() {
            return Ok(Relation { plan: input, fields });
        }
        let mut definitions = Vec::new();
        let present =
            time.expr().required(&format!("the event time `{}` is NULL", time.id.name), span);
        let present = self.column_for(&time.id.name, present, &mut definitions);
        value.substitute(&|id| (*id == time.id).then(|| present.expr()));
        let mut watermark = epoch_millis(value.clone());
        if !value.columns().contains(&present.id) {
            watermark = present.expr().copied().shared(|_| Ok::<_, Diagnostic>(watermark))?;
        }
        let watermark = Expr::coalesce(watermark, [Expr::bigint(i64::MIN)]);
        let input = input.extend(definitions);
        let columns = input.columns.clone();
        Ok(Relation {
            plan: Plan::new(Node::Watermark { input, time, watermark }, columns),
            fields,
        })
    }

    fn delay(&mut self, delay: &Delay, span: Span) -> Result<Length> {
        let name = match delay {
            Delay::Millis(millis) => return Ok(Length::Fixed(*millis)),
            Delay::Parameter(name) => ast::Ident { name: name.clone(), span },
        };
        let value = self.parameter(&name)?;
        let length = Length::of_parameters(&value, Unit::Millis).ok_or_else(|| {
            let message = format!(
                "this table's delay must be an interval, and `{}` is {}",
                name.name, value.data_type
            );
            Diagnostic::new(span, message)
                .help("bind it as a `std::time::Duration`, with no `Option`")
        })?;
        self.require(
            "the delay of the table",
            span,
            Rule::AtLeast(length.clone(), Unit::Millis, 0),
        );
        Ok(length)
    }

    fn declared(&mut self, definition: &ast::WatermarkDefinition) -> Result<(Column, Expr)> {
        let time = self.name(std::slice::from_ref(&definition.column))?;
        let value = self.expr(&definition.expr)?;
        for (kind, span) in
            [(time.sql_type(), definition.column.span), (value.sql_type(), definition.expr.span)]
        {
            if !matches!(kind, TypeKind::Timestamp(0..=3) | TypeKind::TimestampLtz(0..=3)) {
                let message = format!(
                    "a watermark needs TIMESTAMP(3) or TIMESTAMP_LTZ(3), and this is {kind}"
                );
                return Err(Diagnostic::new(span, message).help(match kind {
                    _ if kind.is_timestamp() => "declare the column with a precision of 3 or less",
                    _ if kind.is_integer() => {
                        "add a computed column, as in `at AS TO_TIMESTAMP_LTZ(millis, 3)`"
                    }
                    _ => "add a computed column, as in `at AS CAST(text AS TIMESTAMP(3))`",
                }));
            }
        }
        if std::mem::discriminant(time.sql_type()) != std::mem::discriminant(value.sql_type()) {
            let message = format!(
                "the watermark is {}, and its column is {}",
                value.sql_type(),
                time.sql_type()
            );
            return Err(Diagnostic::new(definition.expr.span, message));
        }
        Ok((self.column_for(&definition.column.name, time, &mut Vec::new()), value))
    }
}
