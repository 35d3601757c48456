//! Moves the rows of one source into its port.

use std::task::{Context, Poll};
use std::time::Duration;

use table_core::{Change, ChangeKind, Ref, Row};

use super::Turn;
use crate::Result;
use crate::execution::graph::Port;
use crate::execution::{Cause, Output};
use crate::flow::late::Origin;
use crate::flow::{RowMessage, Signal, Watermark};
use crate::io::portion::{Portion, Reach};
use crate::io::source::{Feed, Pulled, Source, TimeSettings};
use crate::operator::EventTime;

/// How long an input has had nothing to give. Time in which it was not asked does not start the
/// count, so neither a slow consumer nor a busy neighbour makes it idle.
#[derive(Default, Clone, Copy, PartialEq)]
pub(crate) enum Activity {
    #[default]
    Active,
    QuietSince(i64),
    Idle,
}

impl Activity {
    pub fn is_idle(self) -> bool {
        self == Self::Idle
    }
}

/// The hot loop. As a function of its own, its `&mut` arguments are known not to alias, which
/// lets the compiler keep their fields in registers.
#[inline(never)]
pub(crate) fn pump<const N: usize, G: Port<N>>(
    source: &mut impl Source<G::Row>,
    activity: &mut Activity,
    graph: &mut G,
    turn: &mut Turn,
    cx: &mut Context<'_>,
    output: &mut impl Output<G::Output>,
) -> Poll<Result<Pulled>> {
    pump_inlined::<N, G>(source, activity, graph, turn, cx, output)
}

/// For a single row, where the call would cost as much as the work.
#[inline(always)]
pub(crate) fn pump_inlined<const N: usize, G: Port<N>>(
    source: &mut impl Source<G::Row>,
    activity: &mut Activity,
    graph: &mut G,
    turn: &mut Turn,
    cx: &mut Context<'_>,
    output: &mut impl Output<G::Output>,
) -> Poll<Result<Pulled>> {
    let mut feed = PortFeed::<N, G, _> { graph, output, activity, turn: *turn };
    let pulled = source.poll_rows(cx, &mut feed);
    *turn = feed.turn;
    feed.send_late_rows(|| None);
    match pulled {
        Poll::Ready(Ok(Pulled::End)) => {
            feed.signal(Signal::Watermark(Watermark::END), Cause::End { input: N })?
        }
        Poll::Pending if source.is_live() => feed.note_quiet()?,
        _ => {}
    }
    pulled
}

/// For an input that has ended in an earlier run.
pub(crate) fn end<const N: usize, G: Port<N>>(
    activity: &mut Activity,
    graph: &mut G,
    turn: &Turn,
    output: &mut impl Output<G::Output>,
) -> Poll<Result<Pulled>> {
    let mut feed = PortFeed::<N, G, _> { graph, output, activity, turn: *turn };
    Poll::Ready(
        feed.signal(Signal::Watermark(Watermark::END), Cause::End { input: N })
            .map(|()| Pulled::End),
    )
}

struct PortFeed<'a, const N: usize, G, O> {
    graph: &'a mut G,
    output: &'a mut O,
    activity: &'a mut Activity,
    turn: Turn,
}

impl<const N: usize, G: Port<N>, O: Output<G::Output>> PortFeed<'_, N, G, O> {
    #[inline(never)]
    fn signal(&mut self, signal: Signal, cause: Cause) -> Result<()> {
        self.graph.keep_time(self.output)?;
        self.graph.accept(signal, self.output)?;
        self.send_late_rows(|| None);
        self.output.settle(cause);
        Ok(())
    }

    #[inline(always)]
    fn note_active(&mut self) -> Result<()> {
        if G::IDLE_TIMEOUT.is_some() && std::mem::take(self.activity).is_idle() {
            self.signal(Signal::Active, Cause::Time)?;
        }
        Ok(())
    }

    fn note_quiet(&mut self) -> Result<()> {
        let Some(timeout) = G::IDLE_TIMEOUT.filter(|_| !self.activity.is_idle()) else {
            return Ok(());
        };
        self.graph.keep_time(self.output)?;
        self.output.settle(Cause::Time);
        let Some(now) = self.graph.now() else { return Ok(()) };
        let since =
            if let Activity::QuietSince(since) = *self.activity { since } else { now.millis() };
        if now.millis() < since.saturating_add(timeout) {
            *self.activity = Activity::QuietSince(since);
            now.wake_at(since.saturating_add(timeout));
            return Ok(());
        }
        *self.activity = Activity::Idle;
        self.signal(Signal::Idle, Cause::Time)
    }

    #[inline(always)]
    fn send_late_rows(&mut self, origin: impl FnOnce() -> Option<Origin>) {
        if let Some(lateness) = self.graph.lateness().filter(|lateness| lateness.has_verdicts()) {
            lateness.send(origin(), |values| Row::of_values(&G::late_schemas()[1], values));
        }
    }
}

impl<const N: usize, G: Port<N>, O: Output<G::Output>> Feed<G::Row> for PortFeed<'_, N, G, O> {
    #[inline(always)]
    fn push(&mut self, kind: ChangeKind, row: Ref<'_, G::Row>) -> Result<()> {
        self.turn.count_row(kind);
        self.note_active()?;
        self.graph.keep_time(self.output)?;
        self.graph.accept(RowMessage(kind, row), self.output)?;
        if let Some(lateness) = self.graph.lateness().filter(|lateness| lateness.has_verdicts()) {
            lateness
                .keep(G::TABLE, &Change::new(kind, Row::new::<G::Row>(&G::late_schemas()[0], row)));
        }
        self.output.settle(Cause::Row { input: N, kind });
        Ok(())
    }

    #[inline(always)]
    fn wants_more(&self) -> bool {
        self.turn.goes_on(self.graph.watermark())
            && !self.output.is_full()
            && !self.graph.has_outgoing()
            && !self.output.has_outgoing()
    }

    #[inline(always)]
    fn takes_portions(&self) -> Option<Reach> {
        self.output.takes_portions(N)
    }

    fn push_portion(&mut self, portion: Portion) -> Result<()> {
        self.turn.rows_left = 0;
        self.graph.event_times().for_each(EventTime::stop_numbering);
        self.note_active()?;
        self.graph.keep_time(self.output)?;
        self.output.push_portion(N, portion);
        Ok(())
    }

    fn advance(&mut self, watermark: Watermark) -> Result<()> {
        self.turn.count_row(ChangeKind::Insert);
        self.note_active()?;
        self.signal(Signal::Watermark(watermark.before_end()), Cause::Time)
    }

    #[inline(always)]
    fn set_late_rows_aside(&mut self, origin: impl FnOnce() -> Origin) {
        self.send_late_rows(|| Some(origin()));
    }

    fn take_over_watermarks(&mut self) -> Option<TimeSettings> {
        self.graph.watermark().and(self.graph.lateness())?;
        self.graph.event_times().for_each(EventTime::only_propose);
        let idle_timeout =
            G::IDLE_TIMEOUT.map(|millis| Duration::from_millis(millis.unsigned_abs()));
        Some(TimeSettings { idle_timeout })
    }

    fn take_proposal(&mut self) -> Watermark {
        self.graph.event_times().map(EventTime::take_proposal).max().unwrap_or(Watermark::START)
    }

    fn set_idle(&mut self, is_idle: bool) -> Result<()> {
        if self.activity.is_idle() == is_idle {
            return Ok(());
        }
        *self.activity = if is_idle { Activity::Idle } else { Activity::Active };
        self.signal(if is_idle { Signal::Idle } else { Signal::Active }, Cause::Time)
    }
}
