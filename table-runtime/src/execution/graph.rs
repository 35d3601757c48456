//! The traits that generated code implements: one job's operators, wired together.
//!
//! A graph is synchronous. When [`Port::accept`] returns, all consequences of the message have
//! reached the outputs, so the result depends on the order of the messages alone, whichever driver
//! sends them and however it batches them.

use std::any::Any;
use std::sync::LazyLock;

use table_core::{Ref, Schema, Value};

use super::workers::Distributed;
use super::{GraphSpec, JobContext, Output};
use crate::checkpoint::gate::Gate;
use crate::flow::time::Now;
use crate::flow::{Gauge, Message, Receiver, Watermark};
use crate::io::sink::{Outbox, SinkVisitor};
use crate::io::source::Scan;
use crate::operator::EventTime;
use crate::operator::join::Requests;
use crate::state::OperatorState;
use crate::{Result, Summary};

/// A [`Graph`], for the code that is not generic.
pub trait AnyGraph: Any + Send {
    fn context(&self) -> &JobContext;

    /// One for each part of the outline.
    fn gauges(&self) -> &[Gauge];

    /// The operator that is this part, if it holds anything.
    fn operator(&mut self, part: usize) -> Option<&mut dyn OperatorState>;

    /// The gate before the output of this number.
    fn gate(&mut self, sink: usize) -> Option<&mut Gate>;

    /// Sends the gates the whole table of each output for which the last operators hold that.
    fn restate(&mut self) -> Result<()> {
        Ok(())
    }
}

/// One job's operators and connector sinks.
pub trait Graph: AnyGraph + Distributed<<Self as Graph>::Output> + Sized {
    /// The rows that go to Rust: `()` if all go to connectors.
    type Output: Value;

    /// What identifies a row of the output: all of it, if it has no key.
    type Key: Value;

    const SPEC: &'static GraphSpec;

    fn key(row: Ref<'_, Self::Output>) -> Ref<'_, Self::Key>;

    /// Adds the figures of each operator that has any.
    fn report(&self, _summary: &mut Summary) {}

    /// Shows each sink of a connector.
    fn sinks(&mut self, _visit: &mut SinkVisitor<'_>) {}

    /// Whether rows wait in an [`Outbox`], or a sink is full. No input is read until they have gone.
    #[inline(always)]
    fn has_outgoing(&self) -> bool {
        false
    }

    /// Has each gate give the next changes of its difference.
    fn release(&mut self, _output: &mut impl Receiver<Self::Output>) -> Result<()> {
        Ok(())
    }

    /// Sends a [`Tick`](crate::flow::Signal::Tick) from every input.
    fn tick(&mut self, _output: &mut impl Output<Self::Output>) -> Result<()> {
        Ok(())
    }
}

/// The parts of the [`JobContext`] that each row uses. A graph without them has no code for them.
pub(crate) trait KeepsTime: Graph {
    #[inline(always)]
    fn now(&self) -> Option<&Now> {
        if const { Self::SPEC.reads_clock } { Some(&self.context().processing_time) } else { None }
    }

    /// Brings the processing time up to date, and lets the operators act on it. It is called before
    /// each message, so it also tells the operators that count late rows one row from the next.
    #[inline(always)]
    fn keep_time(&mut self, output: &mut impl Output<Self::Output>) -> Result<()> {
        if const { Self::SPEC.counts_late_rows } {
            self.context().lateness.begin_row();
        }
        if const { Self::SPEC.reads_clock } && self.context().processing_time.advance() {
            return self.tick(output);
        }
        Ok(())
    }
}

impl<G: Graph> KeepsTime for G {}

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
    /// Which of the table's columns make up the row. See [`crate::api::source::Pick`].
    type Columns;

    fn scan() -> Scan;
}

/// An input that is asked for the rows of keys.
pub trait LookupPort<const N: usize>: Port<N> {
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
