//! What the operators that go by a time are given of it, and `CURRENT_WATERMARK`.

use table_core::TypeKind;

use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::{Producer, Stream};
use super::traits::Axis;
use super::{Calc, Component, Edge, Job, NodeKind, Side, Step, Tree};
use crate::catalog::Watermark;
use crate::diagnostic::{Diagnostic, Span};
use crate::expr::{Column, Expr, Form, Kernel};
use crate::function::temporal::{CURRENT_WATERMARK, epoch_millis, processing_time};
use crate::rust::{RustType, Setup};

impl Axis {
    /// The runtime's `Progress`, on the wall clock of this zone.
    pub fn progress(self, zone: &str) -> Setup {
        match self {
            Self::Event => Setup::Call("time::Progress::of_event_time", vec![Setup::zone(zone)]),
            Self::Processing => Setup::Call(
                "time::Progress::of_processing_time",
                vec![Setup::zone(zone), Setup::Now],
            ),
        }
    }

    /// The value of a time attribute. The clock is read anew, since the row may have waited. An
    /// event time can be NULL only where an outer join has padded it.
    pub fn read(self, time: &Column, span: Span) -> Expr {
        match self {
            Self::Event => {
                time.expr().required(&format!("the event time `{}` is NULL", time.id.name), span)
            }
            Self::Processing => processing_time(),
        }
    }

    pub fn millis(self, time: &Column, span: Span) -> Expr {
        epoch_millis(self.read(time, span))
    }
}

pub(super) fn from_epoch_millis(millis: Expr, kind: TypeKind) -> Expr {
    let is_instant = matches!(kind, TypeKind::TimestampLtz(_));
    let path =
        if is_instant { "TimestampLtz::from_epoch_millis" } else { "Timestamp::from_epoch_millis" };
    Kernel::function(path).call([millis], kind)
}

fn is_current_watermark(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.kernel.form == Form::Function(CURRENT_WATERMARK))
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

impl Job {
    /// Whether any of its tables has an event time.
    pub fn makes_watermarks(&self) -> bool {
        self.nodes.iter().any(|node| {
            matches!(&node.kind, NodeKind::Operator(Component { arguments, .. })
                if matches!(arguments[..], [Setup::Logbook(_)]))
        })
    }
}

impl Lowering<'_> {
    /// The runtime's `Logbook` for the table of this input.
    pub(super) fn logbook(&self, input: usize, time: &Column) -> Setup {
        let table = &self.tables.iter().find(|table| table.input == Some(input));
        // A named query has judged its own rows, and the end of an open window may well be ahead.
        let is_judged = table.is_some_and(|table| {
            let table = &table.read.table;
            table.producer.is_some() && matches!(table.watermark, Some(Watermark::Sent(_)))
        });
        let tolerance = self.settings.future_tolerance.filter(|_| !is_judged);
        Setup::Logbook(vec![
            Setup::text(&self.job.inputs[input].table),
            Setup::text(&*time.id.name),
            Setup::Integer(tolerance.unwrap_or(i64::MAX)),
        ])
    }

    /// The producer has one input, as do all before it.
    pub(super) fn input_behind(&self, producer: Producer) -> usize {
        let node = match producer {
            Producer::Input(input) => return input,
            Producer::Node(node) => node,
        };
        let edge = Edge::Node(node, Side::Only);
        match self.job.nodes.iter().position(|earlier| earlier.next == Some(edge)) {
            Some(earlier) => self.input_behind(Producer::Node(earlier)),
            None => (self.job.inputs.iter())
                .position(|input| input.readers.contains(&edge))
                .expect("every node is fed"),
        }
    }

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
        let operator = RustType::named("operator::CurrentWatermark", [stream.layout.rust_type()]);
        let stage = Stage {
            name: "current_watermark",
            component: Component::default(operator),
            description: "CurrentWatermark".to_owned(),
            output: Tree::Tuple(vec![stream.layout.clone(), Tree::Leaf(watermark)]),
            traits: stream.traits.clone(),
            growth: Growth::Bounded,
        };
        self.before_steps(stream, stage)
    }

    /// The steps that an operator runs itself see no watermark.
    pub(super) fn refuse_current_watermark(&mut self, calcs: &[Calc]) {
        for expr in calcs.iter().flat_map(Calc::exprs) {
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
