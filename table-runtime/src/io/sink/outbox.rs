//! Where a graph leaves the rows for a sink from Rust.

use std::task::{Context, Poll, ready};

use table_core::{Change, ChangeKind, Value};

use super::{Flush, Sink};
use crate::Result;
use crate::flow::Receiver;
use crate::flow::spill::Spill;

/// The changes that the last input row caused. Its rows are used again, with their allocations.
#[derive(Default)]
pub struct Outbox<R> {
    changes: Vec<Change<R>>,
    waiting: std::ops::Range<usize>,
    /// The changes after those, if there were too many.
    spilled: Spill,
    /// Whether the sink has asked the job to wait.
    is_behind: bool,
}

impl<R: Value> Outbox<R> {
    #[inline]
    pub fn has_rows(&self) -> bool {
        !self.waiting.is_empty() || !self.spilled.is_empty()
    }

    /// Whether no input should be read before [`Outbox::poll_deliver`] is ready.
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.is_behind || self.has_rows()
    }

    /// Has `send` give the sink each change, and waits until the sink lets the job go on. After an
    /// error the outbox is empty.
    pub(crate) fn poll_deliver<S: Sink>(
        &mut self,
        sink: &mut S,
        cx: &mut Context<'_>,
        send: impl Fn(&mut S, ChangeKind, R::Ref<'_>) -> Result<()>,
    ) -> Poll<Result<()>> {
        let mut deliver = || {
            while self.has_rows() {
                ready!(sink.poll_room(cx))?;
                let Some(Change { kind, row }) = self.pop()? else { break };
                send(sink, *kind, row.lend())?;
            }
            sink.poll_flush(cx, Flush::Busy)
        };
        let delivered = deliver();
        self.is_behind = delivered.is_pending();
        if let Poll::Ready(Err(_)) = delivered {
            *self = Self::default();
        }
        delivered
    }

    /// Takes the oldest change. The error is that of reading a spilled one back.
    #[inline]
    fn pop(&mut self) -> Result<Option<&Change<R>>> {
        match self.waiting.next() {
            Some(at) => Ok(Some(&self.changes[at])),
            None => self.pop_spilled(),
        }
    }

    #[cold]
    fn pop_spilled(&mut self) -> Result<Option<&Change<R>>> {
        self.changes.clear();
        self.changes.extend(self.spilled.pop()?.map(|(kind, row)| Change::new(kind, row)));
        Ok(self.changes.first())
    }
}

impl<R: Value> Receiver<R> for Outbox<R> {
    #[inline]
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        if self.waiting.is_empty() {
            self.waiting = 0..0;
        }
        if self.spilled.takes::<R>(self.waiting.end, kind, row)? {
            return Ok(());
        }
        match self.changes.get_mut(self.waiting.end) {
            Some(change) => {
                change.kind = kind;
                change.row.assign(row);
            }
            None => self.changes.push(Change::new(kind, R::own(row))),
        }
        self.waiting.end += 1;
        Ok(())
    }
}
