//! One query as the input of another.

use std::marker::PhantomData;
use std::task::{Context, Poll, ready};

use table_core::table::Columns;
use table_core::{Change, InputEvent};

use super::{Ends, IntoSource, Pick, Reading};
use crate::api::Query;
use crate::api::output::{Drain, Relay};
use crate::api::plan::{AppendOnly, Plan, PlanOf};
use crate::flow::Watermark;
use crate::io::control::Controls;
use crate::io::source::{Feed, JobStart, Pulled, Scan, Source};
use crate::io::{Rewind, Saved};
use crate::{Error, Result, Summary};

/// Reads the columns `C` of the table `T`, whose rows the plan `P` gives.
pub struct QuerySource<P: Plan, T, C> {
    events: Drain<P, Relay<P>>,
    /// Whether the table's event time is the query's.
    passes_watermarks: bool,
    is_live: bool,
    controls: Controls,
    reading: Reading,
    columns: PhantomData<fn(&T) -> C>,
}

impl<P: Plan, T, C> QuerySource<P, T, C> {
    fn new(query: Query<P>, scan: &Scan, passes_watermarks: bool) -> Self {
        let (controls, plan) = (query.controls(), query.into_plan());
        plan.iter().for_each(|plan| plan.bound().link.notes().is_inner = true);
        Self {
            is_live: plan
                .as_ref()
                .is_ok_and(|plan| plan.bound().statuses().any(|input| input.is_live)),
            events: Drain::new(plan),
            passes_watermarks,
            controls,
            reading: Reading::new(scan),
            columns: PhantomData,
        }
    }
}

impl<P: Plan, T: Columns<Row = P::Row>, C: Pick<T>> Source<C::Row> for QuerySource<P, T, C> {
    fn poll_rows(
        &mut self,
        cx: &mut Context<'_>,
        feed: &mut impl Feed<C::Row>,
    ) -> Poll<Result<Pulled>> {
        while let Some(event) = ready!(self.events.poll_next(cx)) {
            match event? {
                InputEvent::Row(change) => self.reading.give::<Change<T>, C>(change, feed)?,
                InputEvent::Watermark(bits) if self.passes_watermarks => {
                    feed.advance(Watermark::from_bits(bits))?
                }
                InputEvent::Watermark(_) => {}
            }
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
        Poll::Ready(Ok(Pulled::End))
    }

    fn is_live(&self) -> bool {
        self.is_live
    }

    fn report(&self, summary: &mut Summary) {
        summary.merge(self.events.summary());
    }

    fn controls(&self, controls: &mut Controls) {
        controls.add(&self.controls);
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }

    fn is_settled(&self) -> bool {
        self.events.running.is_settled()
    }

    fn failure(&self) -> Option<Error> {
        self.events.running.objection()
    }
}

/// Its position is a whole checkpoint of the query.
impl<P: Plan, T, C> Rewind for QuerySource<P, T, C> {
    fn prepare(&mut self, start: &JobStart) -> Result<()> {
        self.events.running.prepare(start)
    }

    fn save(&mut self, out: &mut Vec<u8>) {
        out.append(&mut self.events.running.snapshot());
    }

    fn restore(&mut self, saved: Saved<'_>) -> Result<Option<()>> {
        self.events
            .running
            .restore(saved.bytes, &saved.recovery.within(saved.has_job_finished))
            .map(Some)
    }

    fn poll_no_news(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.events.running.parts().map_or(Poll::Ready(Ok(())), |parts| parts.poll_no_news(cx))
    }

    fn commit(&mut self) {
        self.events.running.parts().into_iter().for_each(|parts| parts.commit());
    }

    fn depends_on_start(&mut self) -> bool {
        self.events.running.parts().is_some_and(|parts| parts.want_early_checkpoint())
    }

    fn unrewindable(&mut self) -> Vec<&'static str> {
        self.events.running.parts().map_or(Vec::new(), |parts| parts.unrewindable())
    }

    fn needing_checkpoints(&mut self) -> Option<&'static str> {
        self.events.running.parts()?.needing_checkpoints()
    }

    fn abandon(&mut self) {
        self.events.running.parts().into_iter().for_each(|parts| parts.abandon());
    }
}

/// Marks the [`IntoSource`] of a query.
pub struct ViaQuery;

#[diagnostic::do_not_recommend]
impl Ends for ViaQuery {}

/// The same, for a table of changes.
pub struct ViaChanges;

#[diagnostic::do_not_recommend]
impl<T: Columns, C: Pick<T>, P: Plan<Row = T::Row> + AppendOnly> IntoSource<T, C, ViaQuery>
    for Query<P>
{
    type Source = QuerySource<P, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        QuerySource::new(self, &scan, false)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Columns, C: Pick<T>, P: Plan<Row = T::Row>> IntoSource<Change<T>, C, ViaChanges>
    for Query<P>
{
    type Source = QuerySource<P, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        QuerySource::new(self, &scan, false)
    }
}

/// The named query `T` itself, which alone has all of its changes and watermarks.
///
/// `Via` is inferred. While it is unknown, the compiler gives a value that does not fit only one error.
#[diagnostic::on_unimplemented(
    message = "a table of `{T}` takes its changes and watermarks from that query, and this is something else",
    label = "expected `{T}::query(…)`, with no output taken from it",
    note = "for changes from elsewhere, bind the table as `Change<{T}>`",
    note = "for plain rows from elsewhere, say how late they can be: `#[table(delay = \"5s\")]`"
)]
#[doc(hidden)]
pub trait QueryOf<T: Columns, C: Pick<T>, Via> {
    type Source: Source<C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source;
}

#[diagnostic::do_not_recommend]
impl<T: Columns<Row = T>, C: Pick<T>, P: PlanOf<T>> QueryOf<T, C, ViaQuery> for Query<P> {
    type Source = QuerySource<P, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        QuerySource::new(self, &scan, true)
    }
}

/// As [`bind`](super::bind), for a named query that updates or has an event time.
pub fn bind_query<T: Columns, C: Pick<T>, Via, I: QueryOf<T, C, Via>>(
    query: I,
    scan: Scan,
) -> I::Source {
    query.into_source(scan)
}
