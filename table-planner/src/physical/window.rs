//! Window table functions, and the aggregates over them.

use table_core::TypeKind;

use super::accumulation::Accumulation;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::traits::Traits;
use super::{Component, Layout, Tree};
use crate::diagnostic::{Result, Span};
use crate::expr::{Argument, Column, Expr, Kernel, Label};
use crate::function::Context;
use crate::function::cast::wall_clock;
use crate::logical::{Aggregation, Window, WindowKind, ids};
use crate::rust::{RustType, Setup};

impl Lowering<'_> {
    /// A time attribute is never NULL: its watermark has seen to that.
    pub(super) fn wall_clock_millis(&self, time: &Column) -> Expr {
        let local =
            wall_clock(time.expr(), Context { zone: &self.settings.zone, span: Span::default() });
        Expr::coalesce(epoch_millis(local), [Expr::bigint(0)])
    }

    fn zone_of(&self, window: &Window) -> &str {
        if window.is_zoned() { &self.settings.zone } else { "UTC" }
    }

    pub(super) fn window_table(&mut self, mut stream: Stream, window: &Window) -> Result<Stream> {
        stream.traits.require_event_time(&window.time, window.time_span, "a window")?;
        let WindowKind::Tumble { size, offset } = window.kind;
        let arguments = [
            self.wall_clock_millis(&window.time).into(),
            Argument::number(size),
            Argument::number(offset),
        ];
        let start =
            Kernel::function("window::start").labelled(Label::Function("TUMBLE_START".into()));
        let start = start.call(arguments, TypeKind::BigInt);
        stream.define(
            &window.start,
            Kernel::function("Timestamp::from_epoch_millis").call([start], TypeKind::Timestamp(3)),
        );
        stream.define(&window.end, shifted(&window.start, size));
        self.define_window_time(&mut stream, window);
        Ok(stream)
    }

    /// From here on, the rows carry the window, and its last millisecond is their time attribute.
    fn define_window_time(&self, stream: &mut Stream, window: &Window) {
        let last = if window.is_zoned() {
            let arguments =
                [Argument::zone(self.zone_of(window)), epoch_millis(window.end.expr()).into()];
            let millis = Kernel::function("window::last_instant").call(arguments, TypeKind::BigInt);
            Kernel::function("TimestampLtz::from_epoch_millis")
                .call([millis], TypeKind::TimestampLtz(3))
        } else {
            shifted(&window.end, -1)
        };
        stream.define(&window.last, last);
        stream.traits.event_times.insert(window.last.id.clone());
        stream.traits.windows = vec![window.clone()];
    }

    /// `time` lies within the row's window.
    pub(super) fn window_aggregate(
        &mut self,
        stream: Stream,
        aggregation: &Aggregation,
        window: &Window,
        time: Expr,
    ) -> Stream {
        let is_own = |key: &&Column| window.columns().iter().all(|column| column.id != key.id);
        let keys: Vec<Column> = aggregation.keys.iter().filter(is_own).cloned().collect();
        let Accumulation { keys, inputs, results, generics, description } =
            Accumulation::new(&keys, &aggregation.calls, stream.traits.is_updating());
        let WindowKind::Tumble { size, offset } = window.kind;
        let arguments = [
            self.late_counter("the window", window.span),
            Setup::Integer(size),
            Setup::Integer(offset),
            Setup::zone(self.zone_of(window)),
        ];
        let stage = Stage {
            name: "window",
            component: Component::new(
                RustType::named("operator::TumbleAggregate", generics),
                arguments,
            ),
            description: format!("WindowAggregate({window}; {description})"),
            output: Tree::Tuple(vec![
                keys.clone(),
                results,
                Layout::row([window.start.clone(), window.end.clone()]),
            ]),
            traits: Traits {
                keys: vec![ids(keys.leaves().into_iter().chain([&window.start, &window.end]))],
                ..Traits::default()
            },
            growth: Growth::Bounded,
        };
        let mut stream =
            self.then(stream, Tree::Tuple(vec![keys.exprs(), inputs, Tree::Leaf(time)]), stage);
        self.define_window_time(&mut stream, window);
        stream
    }
}

fn epoch_millis(time: Expr) -> Expr {
    Kernel::method("epoch_millis").call([time], TypeKind::BigInt)
}

fn shifted(time: &Column, millis: i64) -> Expr {
    let add = Kernel::function("temporal::add").labelled(Label::Infix("+"));
    add.call([time.expr(), Expr::millis(millis)], time.data_type.kind.clone())
}
