//! What a job does with all its sinks together.

use std::task::{Context, Poll};

use crate::checkpoint::{JobParts, refusal};
use crate::io::sink::{Flush, Guarantee};
use crate::io::sink::{Handover, Ledger};
use crate::{Error, Result};

/// Flushes the sinks side by side, so that a slow one does not hold back the others' output. After a
/// failure it waits for all that still work.
pub fn poll_flush(
    job: &mut dyn JobParts,
    cx: &mut Context<'_>,
    occasion: Flush,
) -> Poll<Result<()>> {
    let (mut is_pending, mut failure) = (false, None);
    job.sinks(&mut |_, sink| match sink.poll_flush(cx, occasion) {
        Poll::Ready(Err(error)) if occasion != Flush::Failure => _ = failure.get_or_insert(error),
        polled => is_pending |= polled.is_pending(),
    });
    match failure {
        None if is_pending => Poll::Pending,
        _ => Poll::Ready(failure.map_or(Ok(()), Err)),
    }
}

/// Fails if a checkpoint could cover a row that a consumer has not stored.
pub fn ledgers(job: &mut dyn JobParts, handover: Handover) -> Result<Vec<Ledger>> {
    match handover {
        Handover::Unconfirmed => require_storage(job).map(|()| Vec::new()),
        Handover::AssumedStored => Ok(Vec::new()),
        Handover::Acknowledged(ledger) => Ok(vec![ledger]),
    }
}

fn require_storage(job: &mut dyn JobParts) -> Result<()> {
    let mut unknown = None;
    job.sinks(&mut |table, sink| {
        unknown = unknown.or((sink.guarantee() == Guarantee::Unknown).then_some(table));
    });
    unknown.map_or(Ok(()), |table| Err(unknown_storage(table)))
}

fn unknown_storage(table: &str) -> Error {
    let (consumer, cure) = match table {
        "" => (
            "the consumer of its result".to_owned(),
            "take `.acknowledged()` of the stream, or use `.write_to(…)` with an `AsyncSink`"
                .to_owned(),
        ),
        _ => (
            format!("the channel, `futures::Sink` or `Vec` of `{table}`"),
            format!("bind `{table}` to an `AsyncSink`, or to a closure that stores its row"),
        ),
    };
    refusal(format!(
        "this job takes checkpoints, and cannot know when {consumer} has stored a row, so a crash could lose it:\n\
         - to have each checkpoint wait until its rows are stored, {cure}\n\
         - if a row that is handed over may count as stored, call `.assume_stored()` on the query or program"
    ))
}
