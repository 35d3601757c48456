//! Records that could not be read in full, from tables that are set to ignore parse errors.

use std::fmt::Display;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures_core::Stream;

use crate::{Error, LossKind, Summary};

/// A record that would have failed the job, had its table not been set to ignore parse errors.
#[derive(Debug, Clone)]
pub struct DamagedRecord {
    table: &'static str,
    error: Error,
    bytes: Vec<u8>,
    is_skipped: bool,
}

impl DamagedRecord {
    /// The name of the record's table.
    pub fn table(&self) -> &str {
        self.table
    }

    /// The first thing that is wrong with it, with its place, column and value.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The record as it was read: a line without its end, or the value or key of a message.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether a row is lost. If not, the row has NULL for each value that could not be read.
    pub fn is_skipped(&self) -> bool {
        self.is_skipped
    }
}

/// The stream of [`Query::damaged_records`](crate::api::Query::damaged_records). It ends when the query does.
///
/// It never holds the query up, so records that are not taken stay in memory until it is dropped.
#[derive(Debug)]
#[must_use = "damaged records are kept only for as long as this stream is"]
pub struct DamagedRecords(UnboundedReceiver<DamagedRecord>);

impl DamagedRecords {
    /// Takes the records that have come so far, and does not wait for more. It needs no executor.
    pub fn try_iter(&mut self) -> impl Iterator<Item = DamagedRecord> {
        crate::flow::aside::ready_items(&mut self.0)
    }

    pub(crate) fn of(tables: &[Readers]) -> Self {
        let (sender, receiver) = mpsc::unbounded();
        tables.iter().for_each(|readers| readers.lock().push(sender.clone()));
        Self(receiver)
    }
}

impl Stream for DamagedRecords {
    type Item = DamagedRecord;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<DamagedRecord>> {
        Pin::new(&mut self.0).poll_next(cx)
    }
}

/// The streams that want one source's damaged records.
#[derive(Clone, Default)]
pub(crate) struct Readers(Arc<Mutex<Vec<UnboundedSender<DamagedRecord>>>>);

impl Readers {
    fn lock(&self) -> MutexGuard<'_, Vec<UnboundedSender<DamagedRecord>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close(&self) {
        self.lock().clear();
    }
}

/// Counts the damaged records of one source, and sends them to whoever has asked.
pub struct DamageLog {
    table: &'static str,
    records: u64,
    pub(crate) readers: Readers,
}

impl DamageLog {
    pub fn new(table: &'static str) -> Self {
        Self { table, records: 0, readers: Readers::default() }
    }

    #[cold]
    pub fn add(&mut self, error: &Error, bytes: &[u8], is_skipped: bool) {
        self.records += 1;
        let record = || DamagedRecord {
            table: self.table,
            error: error.clone(),
            bytes: bytes.to_vec(),
            is_skipped,
        };
        self.readers.lock().retain(|reader| reader.unbounded_send(record()).is_ok());
    }

    pub fn report(&self, place: impl Display, summary: &mut Summary) {
        summary.add_loss(LossKind::Damaged, place, self.records);
    }
}

table_core::state! {
    [] DamageLog { records } but { table, readers }
}
