//! How a checkpoint learns that a consumer has stored the rows that it was handed.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_core::Stream;
use futures_timer::Delay;

use crate::flow::lock;
use crate::{Error, ErrorKind, Result, warn};

/// A checkpoint that has waited this long for an acknowledgement says so.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the program says of consumers whose [guarantee](super::Guarantee) is unknown.
#[derive(Default)]
pub(crate) enum Handover {
    /// Nothing, so the job cannot have checkpoints.
    #[default]
    Unconfirmed,
    AssumedStored,
    Acknowledged(Ledger),
}

/// Comes with each item of an [`Acknowledged`](crate::api::result::Acknowledged) stream. No checkpoint
/// after that item is stored until it is acknowledged.
///
/// Dropping it says that the item was not stored. The job then fails at its next checkpoint, and
/// resumes from before the item.
#[derive(Debug)]
#[must_use = "call `.acknowledge()` once the item is stored"]
pub struct Ack(Option<UnboundedSender<Dropped>>);

#[derive(Debug)]
struct Dropped;

impl Ack {
    /// Says that the item is stored, and need not be given again after a crash. Items can be
    /// acknowledged in any order, from any task.
    pub fn acknowledge(mut self) {
        self.0 = None;
    }
}

impl Drop for Ack {
    fn drop(&mut self) {
        if let Some(barrier) = &self.0 {
            // One such message is enough, and the send fails if there has been one.
            let _ = barrier.unbounded_send(Dropped);
            barrier.close_channel();
        }
    }
}

/// Issues the [`Ack`]s between two checkpoints. They are the senders of one channel, which so ends
/// when all are acknowledged. Without checkpoints there is no channel.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<Option<Channel>>>);

type Channel = (UnboundedSender<Dropped>, UnboundedReceiver<Dropped>);

impl Ledger {
    pub fn issue(&self) -> Ack {
        Ack(lock(&self.0).as_ref().map(|(sender, _)| sender.clone()))
    }

    /// Starts the time before a checkpoint, and returns the barrier of the time that ends here.
    pub fn cut(&self) -> Option<Barrier> {
        let (_, dropped) = lock(&self.0).replace(unbounded())?;
        Some(Barrier { dropped, reminder: Some(Delay::new(PATIENCE)) })
    }
}

/// Waits until all rows before a checkpoint are acknowledged.
pub(crate) struct Barrier {
    dropped: UnboundedReceiver<Dropped>,
    reminder: Option<Delay>,
}

impl Barrier {
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.reminder.take_if(|timer| Pin::new(timer).poll(cx).is_ready()).is_some() {
            warn(
                "a checkpoint has waited a minute for `Ack::acknowledge`, and no other is taken meanwhile",
            );
        }
        let cause = "an `Ack` was dropped, so its row counts as not stored; \
                     call `.acknowledge()` on each once its row is stored";
        let dropped = ready!(Pin::new(&mut self.dropped).poll_next(cx));
        Poll::Ready(dropped.map_or(Ok(()), |Dropped| Err(Error::new(ErrorKind::Output, cause))))
    }
}
