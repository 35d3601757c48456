//! A stream whose consumer says when it has stored each item.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_channel::mpsc;
use futures_core::Stream;

use super::queue::{Drain, Queued};
use crate::api::Task;
use crate::api::plan::Plan;
use crate::execution::set::Member;
use crate::io::sink::{Ack, Handover, Ledger};
use crate::{Error, ErrorKind, Result, Summary};

/// The job gets this many items ahead of the stream.
const CAPACITY: usize = 256;

/// The items of a result, each with the [`Ack`] that holds the job's checkpoints back until the item is
/// stored. The job reads on meanwhile, so the consumer can gather chunks or work on several items at once.
///
/// It comes with a [`Job`](crate::api::Job), which must run beside the consumer. The stream ends after
/// the last item. The job ends once its last checkpoint is stored, and has the error if there is one.
///
/// ```
/// use futures::StreamExt;
/// use typed_table::Checkpoints;
/// use typed_table::prelude::*;
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let directory = scratch.path();
/// # async fn store(_: Vec<(i32,)>) {}
/// # futures::executor::block_on(async {
/// let query = sql!("SELECT n * 2 FROM numbers" => (i32,), numbers(n): (i32,) = [(1,), (2,), (3,)]);
/// let (rows, job) = query.with_checkpoints(Checkpoints::new(directory)).rows().acknowledged();
/// let consumer = rows.ready_chunks(100).for_each(async |chunk| {
///     let (rows, acks): (Vec<_>, Vec<_>) = chunk.into_iter().unzip();
///     store(rows).await;
///     acks.into_iter().for_each(|ack| ack.acknowledge());
/// });
/// futures::join!(job, consumer).0?;
/// # Ok::<(), typed_table::Error>(()) }).unwrap();
/// ```
#[derive(Debug)]
#[must_use = "the job waits until its items are taken"]
pub struct Acknowledged<T>(mpsc::Receiver<(T, Ack)>);

impl<T> Stream for Acknowledged<T> {
    type Item = (T, Ack);

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        Pin::new(&mut self.0).poll_next(cx)
    }
}

pub(super) fn split<P: Plan, Q: Queued<P>, T>(
    drain: Drain<P, Q>,
    convert: fn(Q::Item) -> T,
) -> (Acknowledged<T>, impl Task) {
    let ((sender, receiver), ledger) = (mpsc::channel(CAPACITY), Ledger::default());
    if let Some(link) = drain.running.link() {
        link.notes().handover = Handover::Acknowledged(ledger.clone());
    }
    (Acknowledged(receiver), Sending { drain, convert, sender: Some(sender), ledger })
}

struct Sending<P: Plan, Q: Queued<P>, T> {
    drain: Drain<P, Q>,
    convert: fn(Q::Item) -> T,
    /// `None` after the last item.
    sender: Option<mpsc::Sender<(T, Ack)>>,
    ledger: Ledger,
}

impl<P: Plan, Q: Queued<P>, T> Task for Sending<P, Q, T> {
    fn poll_task(&mut self, cx: &mut Context<'_>) -> Poll<Result<Summary>> {
        loop {
            if let Some(sender) = &mut self.sender
                && ready!(sender.poll_ready(cx)).is_err()
            {
                let cause = "the stream of the result was dropped before its end";
                self.drain.running.stop();
                return Poll::Ready(Err(Error::new(ErrorKind::Stopped, cause)));
            }
            match (self.drain.poll_next(cx), &mut self.sender) {
                // If the stream has just gone, the `Ack` is dropped and the next round fails.
                (Poll::Ready(Some(Ok(item))), Some(sender)) => {
                    _ = sender.start_send(((self.convert)(item), self.ledger.issue()));
                }
                (next, _) => {
                    // The last checkpoint waits for a consumer that may wait for the stream's end.
                    self.sender.take_if(|_| !self.drain.running.is_reading());
                    let failure = ready!(next).and_then(Result::err);
                    return Poll::Ready(failure.map_or_else(|| Ok(self.drain.summary()), Err));
                }
            }
        }
    }

    fn member(&mut self) -> Result<Member<'_>> {
        self.drain.running.as_member()
    }

    fn end_results(&mut self) {
        self.sender = None;
    }
}
