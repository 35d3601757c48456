//! The sinks of connectors that encode rows. They take dynamic values, so each is compiled only once.

use std::task::{Context, Poll};

use table_core::connector::Options;
use table_core::{ChangeKind, Datum, TypeKind, Value};

use super::{Backpressure, Flush, Guarantee, JobRun, Sink};
use crate::Result;
use crate::flow::Receiver;
use crate::io::Consistency;
use crate::io::source::{JobStart, Scan};

/// After [`Flush::End`] it can take the rows of another job.
pub trait RowSink: Sink + Sized {
    /// All that is said of it before it is opened.
    type Setup: From<Options>;

    const GUARANTEE: Guarantee;

    /// See [`Sink::skips_known_commits`].
    const SKIPS_KNOWN_COMMITS: bool = false;

    /// See [`Sink::declare`].
    fn declare_setup(_setup: &Self::Setup, _start: &mut JobStart) {}

    /// The directory or the topic that keeps its rows, as the user has named it.
    fn destination(_setup: &Self::Setup) -> Option<String> {
        None
    }

    /// Called when the job runs, with a `run` if it takes checkpoints. It must not wait.
    fn open(setup: &Self::Setup, scan: &Scan, run: Option<&JobRun>) -> Result<Self>;

    fn write(&mut self, kind: ChangeKind, row: &[Datum]) -> Result<()>;
}

/// A [`RowSink`], which is opened when it is first needed.
pub struct Connected<S: RowSink> {
    setup: S::Setup,
    scan: Scan,
    sink: Option<S>,
    run: Option<JobRun>,
    row: Vec<Datum>,
}

impl<S: RowSink> Connected<S> {
    pub fn new(setup: impl Into<S::Setup>, scan: Scan) -> Self {
        Self { setup: setup.into(), scan, sink: None, run: None, row: Vec::new() }
    }

    fn write_row(&mut self, kind: ChangeKind) -> Result<()> {
        self.opened()?;
        for (value, (_, column)) in self.row.iter_mut().zip(&self.scan.columns) {
            as_stored(value, &column.data_type().kind);
        }
        self.sink.iter_mut().try_for_each(|sink| sink.write(kind, &self.row))?;
        self.block_if_overfull()
    }

    fn opened(&mut self) -> Result<&mut S> {
        match &mut self.sink {
            Some(sink) => Ok(sink),
            closed => Ok(closed.insert(S::open(&self.setup, &self.scan, self.run.as_ref())?)),
        }
    }
}

/// A struct's integer that counts days, months or milliseconds is stored as that integer.
fn as_stored(value: &mut Datum, stored: &TypeKind) {
    *value = Datum::Integer(match *value {
        _ if !stored.is_integer() => return,
        Datum::Date(date) => date.epoch_days().into(),
        Datum::Timestamp(at) => at.epoch_millis(),
        Datum::TimestampLtz(at) => at.epoch_millis(),
        Datum::IntervalMonths(months) => months.0.into(),
        Datum::IntervalMillis(millis) => millis.0,
        _ => return,
    });
}

impl<R: Value, S: RowSink> Receiver<R> for Connected<S> {
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.row.clear();
        R::own(row).into_data(&mut self.row);
        self.write_row(kind)
    }
}

impl<S: RowSink> Sink for Connected<S> {
    fn guarantee(&self) -> Guarantee {
        S::GUARANTEE
    }

    fn declare(&self, start: &mut JobStart) {
        S::declare_setup(&self.setup, start);
        let destination = S::destination(&self.setup);
        start.destinations.extend(destination.map(|own| (self.scan.table.to_owned(), own)));
    }

    /// The sink of an earlier job belongs to that job's checkpoints.
    fn join(&mut self, run: Option<&JobRun>) {
        if run.is_some() || self.run.is_some() {
            (self.sink, self.run) = (None, run.cloned());
        }
    }

    fn note_consistency(&mut self, consistency: Consistency) {
        // If it cannot be opened, the next call that can fail says so.
        self.opened().into_iter().for_each(|sink| sink.note_consistency(consistency));
    }

    fn skips_known_commits(&self) -> bool {
        S::SKIPS_KNOWN_COMMITS
    }

    #[inline]
    fn backlog(&self) -> usize {
        self.sink.as_ref().map_or(0, S::backlog)
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if occasion == Flush::Failure && self.sink.is_none() {
            return Poll::Ready(Ok(()));
        }
        self.opened()?.poll_flush(cx, occasion)
    }

    fn poll_prepare(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        self.opened()?.poll_prepare(cx)
    }

    fn poll_commit(&mut self, cx: &mut Context<'_>, prepared: &[u8]) -> Poll<Result<()>> {
        self.opened()?.poll_commit(cx, prepared)
    }

    fn poll_abort(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.opened()?.poll_abort(cx)
    }
}
