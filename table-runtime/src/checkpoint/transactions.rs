//! What a job's sinks have prepared for one checkpoint, and its commit.

use std::task::{Context, Poll, ready};

use table_core::fingerprint;

use super::matching::{Objection, overrule};
use super::outputs::describe_sink;
use super::{JobParts, Recovery};
use crate::Result;
use crate::io::sink::{Guarantee, Sink};

/// What one sink has prepared.
#[derive(Clone)]
pub struct Transaction {
    /// Empty for a query's result.
    table: String,
    protocol: String,
    prepared: Vec<u8>,
}

table_core::persist! { [] Transaction { table, protocol, prepared } }

/// Takes the sinks through each step one by one, so that a step can wait and go on where it was.
#[derive(Default)]
pub(super) struct Transactions {
    /// Each transaction, after the number of the sink that commits it.
    open: Vec<(usize, Transaction)>,
    /// The sink or the transaction whose turn it is.
    next: usize,
}

impl Transactions {
    /// Finds a sink for each transaction of a checkpoint. One whose sink is gone must be known to be
    /// committed, or its rows would be lost.
    pub fn restore(
        saved: Vec<Transaction>,
        is_committed: bool,
        job: &mut dyn JobParts,
        recovery: &Recovery,
    ) -> Result<Self> {
        let (mut sinks, mut open, mut objections) = (Vec::new(), Vec::new(), Vec::new());
        job.sinks(&mut |table, sink| {
            sinks.push(((table, protocol_of(sink)), sink.skips_known_commits()))
        });
        for transaction in saved {
            let wanted = (&*transaction.table, Some(&*transaction.protocol));
            match sinks.iter().position(|(sink, _)| *sink == wanted) {
                Some(sink) if is_committed && sinks[sink].1 => {}
                Some(sink) => open.push((sink, transaction)),
                None if is_committed => {}
                None => objections.push(transaction.objection()),
            }
        }
        overrule(objections, recovery).map(|()| Self { open, next: 0 })
    }

    pub fn poll_prepare(
        &mut self,
        job: &mut dyn JobParts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Vec<Transaction>>> {
        let open = &mut self.open;
        ready!(poll_each(&mut self.next, job, |number, table, sink| {
            let Some(protocol) = protocol_of(sink) else { return Poll::Ready(Ok(())) };
            sink.poll_prepare(cx).map_ok(|prepared| {
                let (table, protocol) = (table.to_owned(), protocol.to_owned());
                let own = prepared.map(|prepared| Transaction { table, protocol, prepared });
                open.extend(own.map(|transaction| (number, transaction)));
            })
        }))?;
        Poll::Ready(Ok(self.open.iter().map(|(_, transaction)| transaction.clone()).collect()))
    }

    /// Returns whether there was anything to commit.
    pub fn poll_commit(
        &mut self,
        job: &mut dyn JobParts,
        cx: &mut Context<'_>,
    ) -> Poll<Result<bool>> {
        while let Some((number, Transaction { prepared, .. })) = self.open.get(self.next) {
            let committed = with_sink(job, *number, |_, sink| sink.poll_commit(cx, prepared));
            ready!(committed.expect("a job keeps its sinks"))?;
            self.next += 1;
        }
        Poll::Ready(Ok(!std::mem::take(self).open.is_empty()))
    }

    pub fn poll_abort(&mut self, job: &mut dyn JobParts, cx: &mut Context<'_>) -> Poll<Result<()>> {
        poll_each(&mut self.next, job, |_, _, sink| match protocol_of(sink) {
            Some(_) => sink.poll_abort(cx),
            None => Poll::Ready(Ok(())),
        })
    }
}

impl Transaction {
    fn objection(&self) -> Objection {
        let sink = describe_sink(&self.table);
        let difference = format!(
            "the sink of {sink} is gone or of another kind, and may not have committed its last rows; \
             to commit them, start the old job once more and stop it"
        );
        Objection::new(fingerprint(&self.prepared), difference)
    }
}

fn protocol_of(sink: &dyn Sink) -> Option<&'static str> {
    match sink.guarantee() {
        Guarantee::ExactlyOnce { protocol } => Some(protocol),
        Guarantee::Unknown | Guarantee::AtLeastOnce => None,
    }
}

/// Takes each sink through `step`, from the one that is `next` on.
fn poll_each(
    next: &mut usize,
    job: &mut dyn JobParts,
    mut step: impl FnMut(usize, &str, &mut dyn Sink) -> Poll<Result<()>>,
) -> Poll<Result<()>> {
    while let Some(polled) = with_sink(job, *next, |table, sink| step(*next, table, sink)) {
        ready!(polled)?;
        *next += 1;
    }
    *next = 0;
    Poll::Ready(Ok(()))
}

/// `None` if the job has no sink of this number.
fn with_sink<T>(
    job: &mut dyn JobParts,
    number: usize,
    mut call: impl FnMut(&str, &mut dyn Sink) -> T,
) -> Option<T> {
    let (mut numbers, mut outcome) = (0.., None);
    job.sinks(&mut |table, sink| {
        if numbers.next() == Some(number) {
            outcome = Some(call(table, sink));
        }
    });
    outcome
}
