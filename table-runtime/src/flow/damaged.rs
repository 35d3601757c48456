//! Records that could not be read in full, from tables that are set to ignore parse errors.

use std::fmt::Display;

use super::{Readers, SideOutput};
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

/// The stream of [`Query::damaged_records`](crate::api::Query::damaged_records).
pub type DamagedRecords = SideOutput<DamagedRecord>;

/// Counts the damaged records of one source, and sends them to whoever has asked.
pub struct DamageLog {
    table: &'static str,
    records: u64,
    pub(crate) readers: Readers<DamagedRecord>,
}

impl DamageLog {
    pub fn new(table: &'static str) -> Self {
        Self { table, records: 0, readers: Readers::default() }
    }

    #[cold]
    pub fn add(&mut self, error: &Error, bytes: &[u8], is_skipped: bool) {
        self.records += 1;
        self.readers.send(|| DamagedRecord {
            table: self.table,
            error: error.clone(),
            bytes: bytes.to_vec(),
            is_skipped,
        });
    }

    pub fn report(&self, place: impl Display, summary: &mut Summary) {
        summary.add_loss(LossKind::Damaged, place, self.records);
    }
}

table_core::state! {
    [] DamageLog { records } but { table, readers }
}
