//! The sinks of connectors that encode rows. They take dynamic values, so each is compiled only once.

use std::task::{Context, Poll};

use table_core::connector::Options;
use table_core::{ChangeKind, Datum, SinkType, TypeKind, Value};

use super::{Port, Target};
use crate::Result;
use crate::flow::Receiver;
use crate::io::Staging;
use crate::io::sink::{Flush, Sink};
use crate::io::source::{JobStart, Scan};

/// After [`Flush::End`] it can take the rows of another job.
pub trait RowSink: Sink + Sized {
    /// All that is said of it before it is opened.
    type Setup: From<Options>;

    /// See [`Sink::declare`].
    fn declare_setup(_setup: &Self::Setup, _start: &mut JobStart) {}

    /// The directory or the topic that keeps its rows, as the user has named it.
    fn destination(_setup: &Self::Setup) -> Option<String> {
        None
    }

    /// Called when the job runs, with its staging if it takes checkpoints. It must not wait.
    fn open(setup: &Self::Setup, scan: &Scan, staging: Option<&Staging>) -> Result<Self>;

    fn write(&mut self, kind: ChangeKind, row: &[Datum]) -> Result<()>;
}

/// A [`RowSink`], which is opened by its first row or flush.
pub struct Connected<S: RowSink> {
    setup: S::Setup,
    /// `None` for a builder, until the first `INSERT` into it runs.
    scan: Option<Scan>,
    sink: Option<S>,
    staging: Option<Staging>,
    row: Vec<Datum>,
}

impl<S: RowSink> Connected<S> {
    pub fn new(options: Options, scan: Scan) -> Self {
        Self { scan: Some(scan), ..Self::built(options.into()) }
    }

    pub fn built(setup: S::Setup) -> Self {
        Self { setup, scan: None, sink: None, staging: None, row: Vec::new() }
    }

    fn declare_as(&self, table: &str, start: &mut JobStart) {
        S::declare_setup(&self.setup, start);
        start.destinations.extend(S::destination(&self.setup).map(|own| (table.to_owned(), own)));
    }

    fn write_row(&mut self, kind: ChangeKind) -> Result<()> {
        self.open()?;
        let columns = self.scan.iter().flat_map(|scan| &scan.columns);
        self.row
            .iter_mut()
            .zip(columns)
            .for_each(|(value, (_, column))| as_stored(value, &column.data_type().kind));
        self.sink.iter_mut().try_for_each(|sink| sink.write(kind, &self.row))
    }

    fn open(&mut self) -> Result<()> {
        if let (None, Some(scan)) = (&self.sink, &self.scan) {
            self.sink = Some(S::open(&self.setup, scan, self.staging.as_ref())?);
        }
        Ok(())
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
    fn declare(&self, start: &mut JobStart) {
        self.scan.iter().for_each(|scan| self.declare_as(scan.table, start));
    }

    /// The sink of an earlier job belongs to that job's checkpoints.
    fn join(&mut self, staging: &Staging) {
        (self.sink, self.staging) = (None, Some(staging.clone()));
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if occasion != Flush::Failure {
            self.open()?;
        }
        self.sink.as_mut().map_or(Poll::Ready(Ok(())), |sink| sink.poll_flush(cx, occasion))
    }
}

impl<T: SinkType, R: Value, S: RowSink> Target<T, R> for Connected<S> {
    fn declare(&self, table: &str, start: &mut JobStart) {
        self.declare_as(table, start);
    }

    fn join(&mut self, staging: &Staging) {
        Sink::join(self, staging);
    }

    fn send(&mut self, port: Port, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        self.scan.get_or_insert_with(port.scan);
        Receiver::<R>::row(self, kind, row)
    }

    fn poll_flush(
        &mut self,
        port: Port,
        cx: &mut Context<'_>,
        occasion: Flush,
    ) -> Poll<Result<()>> {
        self.scan.get_or_insert_with(port.scan);
        Sink::poll_flush(self, cx, occasion)
    }
}
