//! Aggregates that give one final result for each window.

use table_core::IntervalMillis;

use super::accumulation::Accumulation;
use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::traits::{Axis, Traits};
use super::window::{Windowed, last_millisecond, overlap};
use super::{Component, Layout, Tree};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Column;
use crate::logical::{Aggregation, Spelling, Window, WindowKind, ids};
use crate::rust::{RustType, Setup};

const MOST_MERGED_SLICES: i64 = 16;

/// The operator that keeps the windows, with the rest of its arguments.
struct Keeper {
    path: &'static str,
    arguments: Vec<Setup>,
    keys: Vec<Column>,
    /// The start and the end that it gives.
    bounds: [Column; 2],
}

impl Lowering<'_> {
    /// For a window that is part of the aggregate, so that a row is added only once.
    pub(super) fn window_aggregate(
        &mut self,
        stream: Stream,
        aggregation: &Aggregation,
        window: &Window,
    ) -> Result<Stream> {
        let Aggregation { input, keys, calls, .. } = aggregation;
        if let WindowKind::Rows { slide, size } = window.kind {
            return self.count_aggregate(stream, aggregation, window, [size, slide]);
        }
        let rows = self.windowed(stream, window, &input.columns)?;
        let is_table_function = window.spelling == Spelling::TableFunction;
        if let WindowKind::Hop { slide, size, .. } = window.kind
            && size % slide != 0
            && is_table_function
            && !self.settings.is_batch()
        {
            let (slide, size) = (IntervalMillis(slide), IntervalMillis(size));
            return Err(Diagnostic::new(
                window.span,
                "under an aggregate, the size of `HOP` must be a multiple of its slide",
            )
            .label(format!("it slides by {slide}, and its size is {size}"))
            .help("the slide comes first, and then the size"));
        }
        let merges =
            calls.iter().filter_map(|(_, call)| call.as_user()).all(|user| user.abilities.merges);
        let (path, arguments) = match window.kind {
            WindowKind::Tumble { size, offset } => (
                "operator::window::TumbleAggregate",
                vec![Setup::Integer(size), Setup::Integer(offset)],
            ),
            kind if !merges => {
                let is_session = matches!(kind, WindowKind::Session { .. });
                let partition = if is_session { keys.clone() } else { Vec::new() };
                let (window, axis) = (Window { partition, ..window.clone() }, rows.axis);
                let stream = self.assign_windows(rows, &window, &input.columns);
                return Ok(self.aggregate_of_windows(stream, aggregation, &window, axis));
            }
            WindowKind::Session { gap } => {
                ("operator::window::SessionAggregate", vec![Setup::Integer(gap)])
            }
            kind => {
                let retracts = rows.stream.traits.is_updating();
                let holds_values =
                    calls.iter().any(|(_, call)| call.grows(retracts) || call.as_user().is_some());
                let latest_first = is_table_function
                    && !self.settings.is_batch()
                    && !calls.iter().any(|(_, call)| call.heeds_arrival());
                let merging = Setup::Call(
                    "operator::window::Merging::new",
                    [holds_values, latest_first].map(Setup::Boolean).into(),
                );
                (
                    if has_few_slices(kind) {
                        "operator::window::HopAggregate"
                    } else {
                        "operator::window::SlicedAggregate"
                    },
                    overlap(kind).into_iter().chain([merging]).collect(),
                )
            }
        };
        let keeper =
            Keeper { path, arguments, keys: keys.clone(), bounds: self.given_bounds(window) };
        Ok(self.keep_windows(rows, aggregation, window, keeper))
    }

    /// For rows that carry their window. Its start is one more key, since several can end at once.
    pub(super) fn aggregate_of_windows(
        &mut self,
        stream: Stream,
        aggregation: &Aggregation,
        window: &Window,
        axis: Axis,
    ) -> Stream {
        let others = aggregation.keys.iter().filter(|key| !window.has(key));
        let keeper = Keeper {
            path: "operator::window::TumbleAggregate",
            arguments: vec![Setup::Integer(1), Setup::Integer(0)],
            keys: others.chain([&window.start]).cloned().collect(),
            bounds: [self.ids.column("last", window.end.data_type.clone()), window.end.clone()],
        };
        let rows = Windowed { stream, axis, time: last_millisecond(window) };
        self.keep_windows(rows, aggregation, window, keeper)
    }

    fn count_aggregate(
        &mut self,
        stream: Stream,
        aggregation: &Aggregation,
        window: &Window,
        lengths: [u32; 2],
    ) -> Result<Stream> {
        if stream.traits.axis_of(&window.time.id) != Some(Axis::Processing)
            || self.settings.is_batch()
        {
            let message = "a window of a number of rows needs a processing time, on a stream";
            return Err(Diagnostic::new(window.time_span, message)
                .note("it counts rows in the order of their arrival")
                .help("add a column with `#[table(proctime)]`, and put the window on that"));
        }
        let message = || "a window of a number of rows cannot take rows back".to_owned();
        stream
            .traits
            .refuse_updates(message)
            .map_err(|error| error.related(window.span, "the window"))?;
        let Accumulation { keys, inputs, results, generics, description } =
            Accumulation::new(&aggregation.keys, &aggregation.calls, false);
        let retention =
            self.retention(&stream.traits, None, window.span, "the open windows of every key");
        let arguments = [self.place("the window", window.span), retention.setup];
        let stage = Stage {
            name: "window",
            component: Component::new(
                RustType::named(
                    "operator::window::CountAggregate",
                    generics.into_iter().chain([retention.rust_type]),
                ),
                arguments.into_iter().chain(lengths.map(|length| Setup::Integer(length.into()))),
            ),
            description: format!("WindowAggregate({window}; {description})"),
            output: Tree::Tuple(vec![keys.clone(), results]),
            traits: Traits::default(),
            growth: match retention.growth {
                Growth::Unbounded { .. } if aggregation.keys.is_empty() => Growth::Bounded,
                growth => growth,
            },
        };
        Ok(self.then(stream, Tree::Tuple(vec![keys.exprs(), inputs]), stage))
    }

    fn keep_windows(
        &mut self,
        rows: Windowed,
        aggregation: &Aggregation,
        window: &Window,
        keeper: Keeper,
    ) -> Stream {
        let Windowed { mut stream, axis, time } = rows;
        // A retraction counts in the window in which it arrives.
        stream.traits.has_loose_retractions |= axis == Axis::Processing;
        let Accumulation { keys, inputs, results, generics, description } =
            Accumulation::new(&keeper.keys, &aggregation.calls, stream.traits.is_updating());
        let mut arguments = self.window_arguments("the window", window.span, (window, axis));
        arguments.extend(keeper.arguments);
        let stage = Stage {
            name: "window",
            component: Component::new(RustType::named(keeper.path, generics), arguments),
            description: format!("WindowAggregate({window}; {description})"),
            output: Tree::Tuple(vec![keys.clone(), results, Layout::row(keeper.bounds.clone())]),
            traits: Traits {
                keys: vec![ids(keeper.keys.iter().chain([&window.start, &window.end]))],
                ..Traits::default()
            },
            growth: Growth::Bounded,
        };
        let stream =
            self.then(stream, Tree::Tuple(vec![keys.exprs(), inputs, Tree::Leaf(time)]), stage);
        self.with_window(stream, window, axis, keeper.bounds)
    }
}

/// Whether it is cheap to merge each window anew.
fn has_few_slices(kind: WindowKind) -> bool {
    matches!(kind, WindowKind::Hop { slide, size, .. } if size % slide == 0 && size / slide <= MOST_MERGED_SLICES)
}
