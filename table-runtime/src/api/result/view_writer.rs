//! The output that keeps a [`View`] current.

use std::sync::{Arc, PoisonError};
use std::task::{Context, Poll, ready};

use table_core::persist::{Persist, Shape, State};
use table_core::{ChangeKind, Lend, Ref, Value};

use super::view::{Contents, Held, Shared};
use super::{Status, View};
use crate::api::Task;
use crate::api::plan::Plan;
use crate::execution::graph::Graph;
use crate::execution::{Cause, OpenUpdates, Output, OutputOf, Running};
use crate::flow::spill::{self, Spill};
use crate::flow::{Receiver, lock};
use crate::io::sink::{Flush, Sink};
use crate::state::{Keyed, Ordered};
use crate::{Error, ErrorKind, LossKind, Result, Summary};

pub(crate) fn materialize<P: Plan>(plan: Result<P>) -> (View<P::Row, P::Key>, impl Task) {
    let view = View::empty();
    let writer = ViewWriter::<P> {
        shared: view.shared.clone(),
        edits: Vec::new(),
        spilled: Spill::default(),
        whole: 0,
        open_updates: OpenUpdates::default(),
        unmatched_retractions: 0,
        replaced: 0,
        kept: None,
        has_started: false,
    };
    let shared = view.shared.clone();
    (view, Materializing { running: Running::new(plan, writer), shared })
}

struct ViewWriter<P: Plan> {
    shared: Arc<Shared<P::Row>>,
    /// What the readers have not yet been shown.
    edits: Vec<Edit<P>>,
    /// The changes after those, if one update has had too many.
    spilled: Spill,
    /// How many of the edits can be shown without the half of an update.
    whole: usize,
    open_updates: OpenUpdates,
    unmatched_retractions: u64,
    replaced: u64,
    /// For checkpoints, the table as SQL values, each with its number of copies. The view's own rows
    /// are the user's structs, which cannot be saved.
    kept: Option<Kept<P>>,
    /// Whether the readers have been told that the job has started.
    has_started: bool,
}

/// A retraction has no row.
type Edit<P> = (<P as Plan>::Key, Option<<P as Plan>::Row>);

type Kept<P> = Keyed<<P as Plan>::Key, (OutputOf<P>, usize)>;

impl<P: Plan> Receiver<OutputOf<P>> for ViewWriter<P> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        let edit = edit::<P>(kind, row)?;
        if !self.spilled.takes::<OutputOf<P>>(self.edits.len(), kind, row)? {
            self.edits.push(edit);
        }
        if let Some(kept) = &mut self.kept {
            keep::<P>(kept, kind, row);
        }
        Ok(())
    }
}

#[inline]
fn edit<P: Plan>(kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<Edit<P>> {
    let owned = (!kind.is_retraction()).then(|| P::own_row(row)).transpose()?;
    Ok((P::Key::own(P::key(row)), owned))
}

#[cold]
fn spilled_edit<P: Plan>(spilled: &mut Spill) -> Result<Edit<P>> {
    let (kind, row) = spilled.pop::<(ChangeKind, OutputOf<P>)>()?.ok_or_else(spill::damaged)?;
    edit::<P>(kind, row.lend())
}

#[inline(never)]
fn keep<P: Plan>(kept: &mut Kept<P>, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) {
    let (held, copies) = kept.get_or_default(P::key(row));
    if kind.is_retraction() {
        *copies = copies.saturating_sub(1);
    } else {
        held.assign(row);
        *copies = if P::Graph::SPEC.has_key { 1 } else { *copies + 1 };
    }
    if *copies == 0 {
        kept.remove(P::key(row));
    }
}

impl<P: Plan> State for ViewWriter<P> {
    fn shape(&self) -> Shape {
        Option::<Kept<P>>::SHAPE
    }

    fn save(&self, out: &mut Vec<u8>) {
        self.kept.store(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        let kept = Option::<Kept<P>>::load(saved)??;
        for (key, (row, copies)) in kept.sorted() {
            for _ in 0..*copies {
                self.edits.push((key.clone(), Some(P::own_row(row.lend()).ok()?)));
            }
        }
        (self.whole, self.kept) = (self.edits.len(), Some(kept));
        Some(())
    }
}

impl<P: Plan> Sink for ViewWriter<P> {
    fn poll_flush(&mut self, _: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        if self.whole > 0 {
            self.show_edits()?;
        }
        // A job that cannot resume from its checkpoint also flushes, on its way out.
        if occasion != Flush::Failure && !std::mem::replace(&mut self.has_started, true) {
            self.shared.write(|contents| {
                (contents.status, contents.has_started) = (Status::Running, true)
            });
        }
        Poll::Ready(Ok(()))
    }
}

impl<P: Plan> ViewWriter<P> {
    fn show_edits(&mut self) -> Result<()> {
        self.shared.write(|Contents { rows, len, version, .. }| {
            let mut readers = lock(&self.shared.readers.places);
            let mut backlogs: Vec<_> =
                readers.values_mut().flat_map(|own| &mut own.backlog).collect();
            let whole = std::mem::take(&mut self.whole);
            let mut in_memory = self.edits.drain(..whole.min(self.edits.len()));
            for _ in 0..whole {
                let (key, row) =
                    in_memory.next().map_or_else(|| spilled_edit::<P>(&mut self.spilled), Ok)?;
                let key = Ordered(key);
                if !backlogs.is_empty() {
                    let held = rows.get(&key);
                    for backlog in &mut backlogs {
                        backlog.note(&key, held, row.is_none());
                    }
                }
                rows.update(key, |slot| match (slot.as_mut(), row) {
                    (None, Some(row)) => {
                        *slot = Some(Held { row, copies: 1 });
                        *len += 1;
                    }
                    (Some(held), Some(row)) if P::Graph::SPEC.has_key => {
                        held.row = row;
                        self.replaced += 1;
                    }
                    (Some(held), Some(_)) => {
                        held.copies += 1;
                        *len += 1;
                    }
                    (Some(held), None) => {
                        held.copies -= 1;
                        *len -= 1;
                        slot.take_if(|held| held.copies == 0);
                    }
                    (None, None) => self.unmatched_retractions += 1,
                });
            }
            *version += 1;
            Ok(())
        })
    }
}

impl<P: Plan> Output<OutputOf<P>> for ViewWriter<P> {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }

    #[inline]
    fn settle(&mut self, cause: Cause) {
        if self.open_updates.note(cause) {
            self.whole = self.edits.len() + self.spilled.len();
        }
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        !self.spilled.is_empty() && self.whole > 0
    }

    #[inline]
    fn poll_deliver(&mut self, _: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(if self.has_outgoing() { self.show_edits() } else { Ok(()) })
    }

    fn is_settled(&self) -> bool {
        self.open_updates.are_whole()
    }

    fn keep_state(&mut self) {
        self.kept = Some(Keyed::default());
    }

    fn state(&mut self) -> Option<&mut dyn State> {
        self.kept.is_some().then_some(self)
    }

    fn report(&self, summary: &mut Summary) {
        summary.add_loss(LossKind::UnmatchedRetraction, "the view", self.unmatched_retractions);
        summary.add_loss(LossKind::RepeatedKey, "the view", self.replaced);
    }
}

impl<R> Shared<R> {
    fn write<T>(&self, change: impl FnOnce(&mut Contents<R>) -> T) -> T {
        let outcome = change(&mut self.contents.write().unwrap_or_else(PoisonError::into_inner));
        self.readers.wake_all();
        outcome
    }

    /// The first ending stays.
    fn end(&self, status: Status) {
        self.write(|contents| {
            if matches!(contents.status, Status::Starting | Status::Running) {
                contents.status = status;
            }
        });
    }
}

/// Tells the view's readers how the query has ended.
struct Materializing<P: Plan> {
    running: Running<P, ViewWriter<P>>,
    shared: Arc<Shared<P::Row>>,
}

impl<P: Plan> Task for Materializing<P> {
    fn poll_task(&mut self, cx: &mut Context<'_>) -> Poll<Result<Summary>> {
        let outcome = ready!(self.running.poll_task(cx));
        self.shared.end(outcome.as_ref().err().cloned().map_or(Status::Finished, Status::Failed));
        Poll::Ready(outcome)
    }
}

impl<P: Plan> Drop for Materializing<P> {
    fn drop(&mut self) {
        let cause =
            "the view's job was dropped before its inputs ended; it must be spawned or awaited";
        self.shared.end(Status::Failed(Error::new(ErrorKind::Stopped, cause)));
    }
}
