//! A shared input or query as the table of a query.

use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Context, Poll};

use table_core::persist::Persist;
use table_core::table::Columns;
use table_core::{Change, InputType};

use super::{Shared, SharedQuery};
use crate::api::named::NamedQuery;
use crate::api::plan::AppendOnly;
use crate::api::source::{IntoSource, Pick, QueryOf, Reading};
use crate::checkpoint::refusal;
use crate::execution::set::{Event, Hub, Subscriber};
use crate::io::control::Controls;
use crate::io::control::sharing::Flow;
use crate::io::source::{
    Backlog, Checkpointed, JobStart, Positions, Properties, ReadStatus, ReaderOutput, Repeats,
    Saved, Scan, Single, SplitReader, SplitSource,
};
use crate::{Error, ErrorKind, Result};

type SharedSource<T, C> = SplitSource<Single<()>, SharedReader<T, C>>;

/// Reads the columns `C` of the table `T` from a hub.
pub struct SharedReader<T: Columns, C> {
    subscriber: Subscriber<T::Row>,
    /// Whether the table's event time is that of the hub.
    passes_watermarks: bool,
    reading: Reading,
    columns: PhantomData<fn() -> C>,
}

/// What fills the hub that a table reads.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Input,
    Query,
    /// The table's event time is the query's.
    QueryWithTime,
}

impl<T: Columns, C> SharedReader<T, C> {
    fn source(hub: &Arc<Hub<T::Row>>, scan: &Scan, origin: Origin) -> SharedSource<T, C> {
        let reader = Self {
            subscriber: hub.subscribe(),
            passes_watermarks: origin != Origin::Query,
            reading: Reading::new(scan),
            columns: PhantomData,
        };
        let follows_clock_itself = origin == Origin::QueryWithTime;
        SplitSource::single(
            (),
            reader,
            Properties { follows_clock_itself, repeats: Repeats::Never, ..Properties::LIVE },
        )
    }

    fn feeder(&self) -> Option<&'static str> {
        self.subscriber.cursor.0.sharing.state().feeder
    }
}

impl<T: Columns, C: Pick<T>> SplitReader for SharedReader<T, C> {
    type Split = ();
    type Row = C::Row;

    /// It needs no waker, since its set polls it after each row that it gives the hub.
    fn poll_rows(
        &mut self,
        _: &mut [()],
        _: &mut Context<'_>,
        output: &mut impl ReaderOutput<C::Row>,
    ) -> Poll<Result<ReadStatus>> {
        let flow = self.subscriber.read(|event| {
            match event {
                Event::Row(change) => self.reading.give::<Change<T>, C>(change, output)?,
                Event::Watermark(watermark) if self.passes_watermarks => {
                    output.push_watermark(*watermark)?
                }
                Event::Watermark(_) => {}
            }
            Ok(output.wants_more())
        });
        match flow? {
            None => Poll::Ready(Ok(ReadStatus::MoreAvailable)),
            Some(Flow::Ended) => Poll::Ready(Ok(ReadStatus::Finished)),
            Some(Flow::Paused | Flow::Quiet) => Poll::Pending,
        }
    }

    fn backlog(&mut self) -> Backlog {
        self.subscriber.cursor.0.sharing.state().backlog
    }

    fn is_behind(&self) -> bool {
        self.subscriber.cursor.0.sharing.state().flow == Flow::Paused
    }

    fn controls(&self, controls: &mut Controls) {
        controls.shared.push(self.subscriber.cursor.0.clone());
    }
}

/// A checkpoint is taken when it has all rows so far, so it saves only whose rows those are.
impl<T: Columns, C> Checkpointed for SharedReader<T, C> {
    fn open(&mut self, job: &JobStart) -> Result<()> {
        if !job.is_set || self.feeder().is_none() {
            let cause = format!(
                "`{}` is shared, and is read only by the queries of its set; `add` this query's job to that `QuerySet`",
                self.reading.table()
            );
            return Err(Error::new(ErrorKind::InvalidOption, cause));
        }
        let ignores_silence = self.subscriber.cursor.0.sharing.state().ignores_silence;
        if job.follow_clock_after.is_some() && ignores_silence {
            let cause = format!(
                "event time cannot follow the clock on `{}`, since the query `{}` does not say when it is silent; \
                 give that query the same `SET`",
                self.reading.table(),
                self.feeder().unwrap_or_default()
            );
            return Err(Error::new(ErrorKind::InvalidOption, cause));
        }
        self.subscriber.cursor.with(|own| own.is_open = true);
        Ok(())
    }

    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        let (old, new) = (saved.load::<String>()?, self.feeder().unwrap_or_default());
        if old != new {
            return Err(refusal(format!("it has read `{old}`, and now reads `{new}`")));
        }
        self.subscriber.cursor.with(|own| own.has_ended = saved.had_ended);
        Ok(())
    }

    fn is_settled(&self) -> bool {
        !self.subscriber.cursor.0.has_backlog()
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.feeder().unwrap_or_default().to_owned().store(out);
        Ok(())
    }
}

/// Marks the [`IntoSource`] of what a set shares.
pub struct ViaShared;

/// Marks that of a shared query that is bound as a table of changes.
pub struct ViaSharedChanges;

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>> IntoSource<T, C, ViaShared> for &Shared<T> {
    type Source = SharedSource<T::Table, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        SharedReader::source(&self.0, &scan, Origin::Input)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: NamedQuery<Graph: AppendOnly> + Columns<Row = Q>, C: Pick<Q>> IntoSource<Q, C, ViaShared>
    for &SharedQuery<Q>
{
    type Source = SharedSource<Q, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        SharedReader::source(&self.0, &scan, Origin::Query)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: Columns<Row = Q>, C: Pick<Q>> IntoSource<Change<Q>, C, ViaSharedChanges>
    for &SharedQuery<Q>
{
    type Source = SharedSource<Q, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        SharedReader::source(&self.0, &scan, Origin::Query)
    }
}

#[diagnostic::do_not_recommend]
impl<Q: Columns<Row = Q>, C: Pick<Q>> QueryOf<Q, C, ViaShared> for &SharedQuery<Q> {
    type Source = SharedSource<Q, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        SharedReader::source(&self.0, &scan, Origin::QueryWithTime)
    }
}
