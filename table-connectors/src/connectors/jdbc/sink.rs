//! Gathers a table's changes, and has them committed.
//!
//! With checkpoints, a batch is stored in the checkpoint and written afterwards, so the server needs no prepared
//! transactions. To write changes by key again does no harm, and appended rows have the [`ledger`](super::ledger).

use std::task::{Context, Poll, ready};

use table_core::connector::{DELIVERY_GUARANTEE, Options};
use table_core::persist::Persist;
use table_core::{ChangeKind, Datum};
use table_runtime::io::Consistency;
use table_runtime::io::background::Remote;
use table_runtime::io::sink::{BACKLOG_LIMIT, Flush, Guarantee, JobRun, RowSink, Sink};
use table_runtime::io::source::{Saved, Scan};
use table_runtime::{Error, ErrorKind, Result};

use super::batch::{Batch, Buffer};
use super::ledger::Stamp;
use super::writer::Writer;
use super::{Address, Presence};
use crate::database::text;

/// With this many bytes of rows, it asks for the next checkpoint at once.
const CHECKPOINT_BYTES: usize = 8 << 20;

pub struct JdbcSink {
    scan: Scan,
    destination: String,
    writer: Remote<Writer>,
    buffer: Buffer,
    /// With the stamp of its last batch. `None` if it commits without waiting for a checkpoint.
    run: Option<(JobRun, Stamp)>,
    is_mid_transaction: bool,
    /// Whether its last change is a `-U`, whose key is not to be seen missing.
    is_mid_update: bool,
    _presence: Presence,
}

impl RowSink for JdbcSink {
    type Setup = Options;

    const GUARANTEE: Guarantee = Guarantee::ExactlyOnce { protocol: "jdbc" };
    const SKIPS_KNOWN_COMMITS: bool = true;

    fn destination(options: &Options) -> Option<String> {
        Address::of(options).ok().map(|address| address.in_words())
    }

    fn open(options: &Options, scan: &Scan, run: Option<&JobRun>) -> Result<Self> {
        let (address, presence) = (Address::of(options)?, Presence::default());
        let may_repeat =
            options.is_set(DELIVERY_GUARANTEE) && !options.is(DELIVERY_GUARANTEE, "exactly-once");
        let run = run.filter(|_| !may_repeat).map(|run| {
            let stamp = Stamp {
                job: run.job().to_owned(),
                run: run.started() as u64,
                sink: run.next_number(),
                batch: 0,
            };
            (run.clone(), stamp)
        });
        let link =
            address.link((ErrorKind::Output, format!("writing `{}`", scan.table)), &presence);
        let mut writer = Remote::new(Writer::new(link, address.name.clone(), may_repeat));
        let (own, needs_ledger) = (scan.clone(), run.is_some() && scan.primary_key.is_empty());
        writer.start(move |writer| writer.check(&own, needs_ledger));
        Ok(Self {
            scan: scan.clone(),
            destination: address.in_words(),
            writer,
            buffer: Buffer::default(),
            run,
            is_mid_transaction: false,
            is_mid_update: false,
            _presence: presence,
        })
    }

    fn write(&mut self, kind: ChangeKind, row: &[Datum]) -> Result<()> {
        // No change to the table could make it take this row, so it must not get into a checkpoint.
        if let Some(at) = row.iter().position(text::is_too_fine) {
            return Err(too_fine(self.scan.table).with_column(self.scan.names[at]));
        }
        match self.scan.primary_key {
            [] if kind != ChangeKind::Insert => return Err(lacks_key(self.scan.table)),
            [] => self.buffer.append(row),
            key => self.buffer.apply(kind, row, key),
        }
        // A filter may have dropped the `+U` of the one before.
        self.is_mid_update = kind == ChangeKind::UpdateBefore && !self.is_mid_update;
        if let Some((run, _)) =
            self.run.as_ref().filter(|_| self.buffer.bytes() >= CHECKPOINT_BYTES)
        {
            run.ask_for_checkpoint();
        }
        Ok(())
    }
}

#[cold]
fn lacks_key(table: &str) -> Error {
    let cause = format!(
        "`{table}` can only add rows, and this query updates its result; give its struct a `#[table(primary_key)]`"
    );
    Error::new(ErrorKind::Output, cause)
}

#[cold]
fn too_fine(table: &str) -> Error {
    let cause = format!(
        "a time for `{table}` has nanoseconds, and the server keeps microseconds; to cut them, cast it to a type of 6 digits, such as TIMESTAMP(6)"
    );
    Error::new(ErrorKind::Output, cause)
}

impl JdbcSink {
    fn take_batch(&mut self) -> Option<Batch> {
        let (deleted_keys, rows) = (self.buffer.bytes() > 0).then(|| self.buffer.take())?;
        let stamp =
            self.run.as_mut().filter(|_| self.scan.primary_key.is_empty()).map(|(_, stamp)| {
                stamp.batch += 1;
                stamp.clone()
            });
        let columns = self.scan.names.iter().map(|name| (*name).to_owned()).collect();
        Some(Batch {
            destination: self.destination.clone(),
            columns,
            key: self.scan.primary_key.to_vec(),
            deleted_keys,
            rows,
            stamp,
        })
    }

    /// Whether it may commit what it has now.
    fn is_free(&self) -> bool {
        self.run.is_none() && !self.is_mid_transaction && !self.is_mid_update
    }
}

impl Sink for JdbcSink {
    fn note_consistency(&mut self, consistency: Consistency) {
        self.is_mid_update &= !std::mem::take(&mut self.is_mid_transaction);
        self.is_mid_transaction = consistency == Consistency::MidTransaction;
    }

    /// While it has to hold its rows, no wait would make room.
    fn backlog(&self) -> usize {
        if self.is_free() { self.buffer.bytes() } else { 0 }
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        self.is_mid_update &= !occasion.ends_update();
        let must_wait = occasion != Flush::Busy || self.backlog() >= BACKLOG_LIMIT;
        match self.writer.poll_idle(cx) {
            Poll::Pending if !must_wait => return Poll::Ready(Ok(())),
            idle => ready!(idle)?,
        }
        if let Some(batch) = self.is_free().then(|| self.take_batch()).flatten() {
            self.writer.start(move |writer| writer.commit(&batch));
        }
        match self.writer.poll_idle(cx) {
            Poll::Pending if occasion == Flush::Busy => Poll::Ready(Ok(())),
            idle => idle,
        }
    }

    fn poll_prepare(&mut self, _: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        Poll::Ready(Ok(self.take_batch().map(|batch| {
            let mut bytes = Vec::new();
            batch.store(&mut bytes);
            bytes
        })))
    }

    fn poll_commit(&mut self, cx: &mut Context<'_>, prepared: &[u8]) -> Poll<Result<()>> {
        // It is read only when the call starts, and not at each poll.
        let start = |writer: &mut Remote<Writer>| {
            let (batch, destination) = (Batch::load(&mut &*prepared), self.destination.clone());
            writer.start(move |writer| match batch.ok_or_else(Saved::mismatch)? {
                batch if batch.destination == destination => writer.commit(&batch),
                Batch { destination: old, .. } => {
                    let cause = format!("the last checkpoint has rows for {old}; to write them, start the old job once more and stop it");
                    Err(Error::new(ErrorKind::Checkpoint, cause))
                }
            });
        };
        self.writer.poll_once(cx, start)
    }

    fn poll_abort(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.writer.poll_idle(cx)
    }
}
