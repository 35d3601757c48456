//! A query whose rows go to a hub, beside its own output.

use std::sync::Arc;
use std::task::{Context, Poll};

use table_core::table::{ColumnResult, Columns};
use table_core::{ChangeKind, InputEvent, Ref};

use super::SharedQuery;
use crate::Result;
use crate::api::Query;
use crate::api::named::NamedQuery;
use crate::api::plan::{AppendOnly, HasKey, Plan, PlanOf};
use crate::api::result::{Queued, Relay};
use crate::execution::graph::Graph;
use crate::execution::set::{Event, Hub};
use crate::execution::{BoundGraph, Cause, Execute, Output, OutputOf, Turn};
use crate::flow::{Receiver, Signal, Watermark};
use crate::io::control::sharing::Sharing;
use crate::io::source::ReadStatus;

/// The plan of [`Query::share`]: `P`, whose rows other queries read too.
pub struct Tapped<P: Plan> {
    plan: P,
    relay: Relay<P>,
    hub: Arc<Hub<P::Row>>,
}

impl<P: Plan<Row: NamedQuery>> Query<P> {
    /// Lets other queries of a [`QuerySet`](crate::api::QuerySet) read this named query. It runs once for all of
    /// them, and can have an output of its own too. Add it to the same set.
    pub fn share(self) -> (Query<Tapped<P>>, SharedQuery<P::Row>) {
        let hub = Hub::new(P::Graph::SPEC.outline.sinks.iter().any(|&(_, _, updates)| updates));
        (
            self.map_plan(|plan| Tapped { plan, relay: Relay::default(), hub: hub.clone() }),
            SharedQuery(hub),
        )
    }
}

struct Tee<'a, P: Plan, O>(&'a mut Relay<P>, &'a mut O);

impl<P: Plan, O: Output<OutputOf<P>>> Receiver<OutputOf<P>> for Tee<'_, P, O> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        self.0.row(kind, row).and_then(|()| self.1.row(kind, row))
    }

    #[inline]
    fn signal(&mut self, signal: Signal) -> Result<()> {
        self.0.signal(signal).and_then(|()| self.1.signal(signal))
    }
}

/// The relay is emptied after each turn, and so is never full.
impl<P: Plan, O: Output<OutputOf<P>>> Output<OutputOf<P>> for Tee<'_, P, O> {
    #[inline]
    fn is_full(&self) -> bool {
        self.1.is_full()
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        self.1.has_outgoing()
    }

    #[inline]
    fn settle(&mut self, cause: Cause) {
        self.0.settle(cause);
        self.1.settle(cause);
    }
}

impl<P: Plan> Tapped<P> {
    fn pass_on(&mut self) -> Result<()> {
        let event = |event| match event {
            InputEvent::Row(change) => Event::Row(change),
            InputEvent::Watermark(bits) => Event::Watermark(Watermark::from_bits(bits)),
        };
        self.hub.fill(|| Ok(self.relay.pop().transpose()?.map(event)))
    }
}

impl<P: Plan> Execute for Tapped<P> {
    type Graph = P::Graph;
    type Endpoints = P::Endpoints;

    fn bound(&self) -> &BoundGraph<P::Graph, P::Endpoints> {
        self.plan.bound()
    }

    fn bound_mut(&mut self) -> &mut BoundGraph<P::Graph, P::Endpoints> {
        self.plan.bound_mut()
    }

    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<OutputOf<P>>,
    ) -> Poll<Result<ReadStatus>> {
        let read = self.plan.pump(turn, cx, &mut Tee(&mut self.relay, output))?;
        self.pass_on()?;
        read.map(Ok)
    }

    fn tick(&mut self, output: &mut impl Output<OutputOf<P>>) -> Result<()> {
        self.plan.tick(&mut Tee(&mut self.relay, output)).and_then(|()| self.pass_on())
    }

    fn release(&mut self, output: &mut impl Output<OutputOf<P>>) -> Result<()> {
        self.plan.release(&mut Tee(&mut self.relay, output)).and_then(|()| self.pass_on())
    }

    fn shared(&self) -> Option<(&Arc<Sharing>, bool)> {
        Some((&self.hub.sharing, Output::is_settled(&self.relay)))
    }
}

impl<P: Plan> Plan for Tapped<P> {
    type Row = P::Row;
    type Lent<'a> = P::Lent<'a>;
    type Key = P::Key;

    #[inline]
    fn key(row: Ref<'_, OutputOf<P>>) -> Ref<'_, P::Key> {
        P::key(row)
    }

    #[inline]
    fn own_row(row: Ref<'_, OutputOf<P>>) -> ColumnResult<P::Row> {
        P::own_row(row)
    }

    #[inline]
    fn lend_row(row: Ref<'_, OutputOf<P>>) -> ColumnResult<P::Lent<'_>> {
        P::lend_row(row)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Columns, P: PlanOf<T>> PlanOf<T> for Tapped<P> {}

impl<Proof, P: Plan + HasKey<Proof>> HasKey<Proof> for Tapped<P> {}

impl<Proof, P: Plan + AppendOnly<Proof>> AppendOnly<Proof> for Tapped<P> {}

impl<P: Plan> std::fmt::Debug for Tapped<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tapped").finish_non_exhaustive()
    }
}
