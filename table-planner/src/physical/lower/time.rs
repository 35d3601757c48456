//! What the operators that go by a time are given of it, and `CURRENT_WATERMARK`.

use table_core::TypeKind;

use super::retention::Growth;
use super::stream::Stream;
use super::{Lowering, NewNode};
use crate::diagnostic::{Diagnostic, Span};
use crate::expr::{Column, Expr, Form, Kernel, Symbol};
use crate::function::temporal::{epoch_millis, processing_time};
use crate::physical::operator::{Axis, Operator};
use crate::physical::{Calc, Step, Tree};

impl Axis {
    /// The value of a time attribute. The clock is read anew, since the row may have waited. An
    /// event time can be NULL only where an outer join has padded it.
    pub(super) fn read(self, time: &Column, span: Span) -> Expr {
        match self {
            Self::Event => {
                time.expr().required(&format!("the event time `{}` is NULL", time.id.name), span)
            }
            Self::Processing => processing_time(),
        }
    }

    pub(super) fn millis(self, time: &Column, span: Span) -> Expr {
        epoch_millis(self.read(time, span))
    }
}

pub(super) fn from_epoch_millis(millis: Expr, kind: TypeKind) -> Expr {
    let is_instant = matches!(kind, TypeKind::TimestampLtz(_));
    let symbol = if is_instant {
        Symbol::TimestampLtzFromEpochMillis
    } else {
        Symbol::TimestampFromEpochMillis
    };
    Kernel::function(symbol).call([millis], kind)
}

fn is_current_watermark(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.kernel.form == Form::Function(Symbol::CurrentWatermark))
}

fn replace_calls(expr: &mut Expr, replace: &mut impl FnMut(&Expr) -> Expr) {
    match is_current_watermark(expr) {
        true => *expr = replace(expr),
        false => expr.children_mut().into_iter().for_each(|child| replace_calls(child, replace)),
    }
}

fn site(call: &Expr) -> Span {
    call.as_call().map(|call| call.site.0).unwrap_or_default()
}

impl Lowering<'_> {
    /// If the stream's steps or `row` call `CURRENT_WATERMARK`, gives them a column to read.
    pub(super) fn read_current_watermark(
        &mut self,
        mut stream: Stream,
        row: &mut Tree<Expr>,
    ) -> Stream {
        let mut watermark: Option<Column> = None;
        for expr in stream.steps.iter_mut().map(Step::expr_mut).chain(row.leaves_mut()) {
            replace_calls(expr, &mut |call| {
                if call.children()[0]
                    .as_column()
                    .is_none_or(|id| !stream.traits.event_times.contains(id))
                {
                    let error =
                        Diagnostic::new(site(call), "`CURRENT_WATERMARK` needs an event time")
                            .label("this has no watermark");
                    self.objections.push(error);
                }
                let column = watermark.get_or_insert_with(|| {
                    self.ids.column("watermark", TypeKind::BigInt.nullable())
                });
                from_epoch_millis(column.expr(), call.sql_type().clone())
            });
        }
        let Some(watermark) = watermark else { return stream };
        let node = NewNode {
            operator: Operator::CurrentWatermark { row: stream.layout.clone(), watermark },
            description: "CurrentWatermark".to_owned(),
            traits: stream.traits.clone(),
            growth: Growth::Bounded,
        };
        self.before_steps(stream, node)
    }

    /// The steps that an operator runs itself see no watermark.
    pub(super) fn refuse_current_watermark(&mut self, calc: &Calc) {
        for expr in calc.exprs() {
            expr.walk(&mut |part| {
                let refusal = || {
                    Diagnostic::unsupported(
                        site(part),
                        "`CURRENT_WATERMARK` in the condition of a join",
                    )
                };
                self.objections.extend(is_current_watermark(part).then(refusal));
            });
        }
    }
}
