//! The traits that generated code implements: one job's operators, wired together.
//!
//! A graph is synchronous. When [`Port::accept`] returns, all consequences of the message have
//! reached the outputs, so the result depends on the order of the messages alone, whichever driver
//! sends them and however it batches them.

use std::sync::LazyLock;

use table_core::{Ref, Schema, Value};

use crate::checkpoint::{Outline, Stateful};
use crate::execution::Output;
#[cfg(feature = "parallel")]
use crate::execution::workers::{Exchanges, GraphFactory, Layout, Run};
use crate::flow::Gauge;
use crate::flow::failed::FailureLog;
use crate::flow::late::Lateness;
use crate::flow::time::{Now, WatermarkLog};
use crate::flow::{Message, Watermark};
use crate::io::control::{Controls, Link};
use crate::io::sink::Outbox;
use crate::io::sink::SinkVisitor;
use crate::io::source::Scan;
use crate::operator::EventTime;
use crate::operator::join::Requests;
use crate::{Result, Summary};

/// One job's operators and connector sinks.
pub trait Graph: Sized + Send + 'static {
    /// The rows that go to Rust: `()` if all go to connectors.
    type Output: Value;

    /// What identifies a row of the output: all of it, if it has no key.
    type Key: Value;

    const HAS_KEY: bool = false;

    fn key(row: Ref<'_, Self::Output>) -> Ref<'_, Self::Key>;

    /// The plan, as text.
    const EXPLAIN: &'static str;

    const OUTLINE: &'static Outline;

    /// One for each part of the outline.
    fn gauges(&self) -> &[Gauge];

    /// A hash of each parameter's value.
    fn parameters(&self) -> &[u64];

    /// The operator that is this part, if it holds anything.
    fn operator(&mut self, part: usize) -> Option<&mut dyn Stateful>;

    /// Shows each sink of a connector.
    fn sinks(&mut self, _visit: &mut SinkVisitor<'_>) {}

    /// The columns of [`Graph::Output`].
    fn schema() -> &'static Schema {
        static NO_COLUMNS: LazyLock<Schema> = LazyLock::new(Schema::default);
        &NO_COLUMNS
    }

    /// After this many milliseconds without a row, a live input is idle.
    const IDLE_TIMEOUT: Option<i64> = None;

    /// `None` if no operator waits for the watermark.
    #[inline(always)]
    fn lateness(&self) -> Option<&Lateness> {
        None
    }

    /// `None` if no table has an event time, and no row can be late.
    fn watermark_log(&self) -> Option<&WatermarkLog> {
        None
    }

    /// `None` unless the job sets aside the rows on which an expression fails.
    fn failures(&self) -> Option<&FailureLog> {
        None
    }

    /// The processing time, if any operator or expression reads it.
    #[inline(always)]
    fn now(&self) -> Option<&Now> {
        None
    }

    /// Sends a [`Tick`](crate::flow::Signal::Tick) from every input.
    fn tick(&mut self, _output: &mut impl Output<Self::Output>) -> Result<()> {
        Ok(())
    }

    /// Brings the processing time up to date, and lets the operators act on it. A driver calls this
    /// before each message, so it also tells the operators that count late rows one row from the next.
    #[inline(always)]
    fn keep_time(&mut self, output: &mut impl Output<Self::Output>) -> Result<()> {
        self.lateness().inspect(|lateness| lateness.begin_row());
        if self.now().is_some_and(Now::advance) { self.tick(output) } else { Ok(()) }
    }

    /// Adds the figures of each operator that has any.
    fn report(&self, _summary: &mut Summary) {}

    /// Whether rows wait in an [`Outbox`], or a sink is full. No input is read until they have gone.
    #[inline(always)]
    fn has_outgoing(&self) -> bool {
        false
    }

    #[cfg(feature = "parallel")]
    const LAYOUT: &'static Layout;

    #[cfg(feature = "parallel")]
    fn factory(&self) -> &GraphFactory<Self>;

    #[cfg(feature = "parallel")]
    fn exchanges(&self) -> &Exchanges;

    /// On a worker, takes messages from an exchange as far as the next.
    #[cfg(feature = "parallel")]
    fn receive(&mut self, run: Run<'_>) -> Result<()>;

    /// The same with the caller, for the exchanges before the sinks and the result.
    #[cfg(feature = "parallel")]
    fn receive_results(
        &mut self,
        run: Run<'_>,
        output: &mut impl crate::flow::Receiver<Self::Output>,
    ) -> Result<()>;
}

/// The graph's input number `N`.
pub trait Port<const N: usize>: Graph {
    type Row: Value;

    /// The name of the input's table.
    const TABLE: &'static str;

    /// The columns of [`Port::Row`] and those of the whole table, if the graph can find rows late.
    fn late_schemas() -> &'static [Schema; 2] {
        static NO_COLUMNS: LazyLock<[Schema; 2]> = LazyLock::new(Default::default);
        &NO_COLUMNS
    }

    /// The input's watermark, if it has an event time.
    #[inline]
    fn watermark(&self) -> Option<Watermark> {
        None
    }

    /// One for each scan of the table, if it has an event time.
    fn event_times(&mut self) -> impl Iterator<Item = &mut EventTime> {
        std::iter::empty()
    }

    fn accept<O: Output<Self::Output>>(
        &mut self,
        message: impl Message<Self::Row>,
        output: &mut O,
    ) -> Result<()>;
}

/// An input whose rows come from Rust.
pub trait RustPort<const N: usize>: Port<N> {
    /// Which of the table's columns make up the row. See [`crate::api::input::Pick`].
    type Columns;

    fn scan() -> Scan;
}

/// An input that is asked for the rows of keys.
pub trait LookupPort<const N: usize>: RustPort<N> {
    /// The table's key.
    type Request: Value;

    /// Those of each join with the table. A join comes before those that feed it.
    fn requests(&mut self) -> impl Iterator<Item = &mut Requests<Self::Request>>;

    /// How much waits in all of them.
    fn backlog(&self) -> usize;
}

/// The graph's `INSERT` number `N` among those into Rust.
pub trait OutletPort<const N: usize>: Graph {
    type Row: Value;

    const TABLE: &'static str;

    fn scan() -> Scan;

    fn outbox(&mut self) -> &mut Outbox<Self::Row>;
}

impl Controls {
    pub(crate) fn add_graph(&mut self, graph: &impl Graph) {
        let stall_clock = graph.lateness().map(Lateness::stall_clock);
        let clocks = [graph.now(), stall_clock, graph.watermark_log().map(WatermarkLog::clock)];
        self.times.extend(clocks.into_iter().flatten().cloned());
        self.lateness.extend(graph.lateness().cloned());
        self.failures.extend(graph.failures().cloned());
    }
}

impl Link {
    /// The plan as text, with its exchanges if it runs on several workers.
    pub fn explain<G: Graph>(&self) -> &'static str {
        #[cfg(feature = "parallel")]
        if self.notes().worker_settings.are_for_workers(G::LAYOUT.parallelism) {
            return G::LAYOUT.explain;
        }
        G::EXPLAIN
    }
}
