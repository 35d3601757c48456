//! The rows of one commit. A checkpoint has them until the next, so that any run can write them.

use std::collections::HashMap;

use table_core::{ChangeKind, Datum};

use super::ledger::Stamp;
use crate::database::text;

/// It names its own columns, since the job may have others by the time it is written.
#[derive(Default)]
pub struct Batch {
    pub destination: String,
    pub columns: Vec<String>,
    /// Positions in `columns`. Without any, the rows are appended.
    pub key: Vec<usize>,
    /// Each is made of [`lines`](crate::database::lines). No key is in both.
    pub deleted_keys: String,
    pub rows: String,
    /// For rows that are appended exactly once.
    pub stamp: Option<Stamp>,
}

table_core::persist! { [] Batch { destination, columns, key, deleted_keys, rows, stamp } }

/// The changes since the last batch.
#[derive(Default)]
pub struct Buffer {
    appended: String,
    /// For each key, the line of its last row, which is empty if that is deleted. A line has its end.
    by_key: HashMap<String, String>,
    key: String,
    bytes: usize,
}

/// What an entry of a map takes beside its texts.
const ENTRY_BYTES: usize = 96;

impl Buffer {
    pub fn append(&mut self, row: &[Datum]) {
        text::write_line(row.iter(), &mut self.appended);
        self.appended.push('\n');
    }

    pub fn apply(&mut self, kind: ChangeKind, row: &[Datum], key: &[usize]) {
        self.key.clear();
        text::write_line(key.iter().map(|&at| &row[at]), &mut self.key);
        let line = match self.by_key.get_mut(&self.key) {
            Some(line) => line,
            None => {
                self.bytes += self.key.len() + ENTRY_BYTES;
                self.by_key.entry(self.key.clone()).or_default()
            }
        };
        self.bytes -= line.len();
        line.clear();
        if !kind.is_retraction() {
            text::write_line(row.iter(), line);
            line.push('\n');
        }
        self.bytes += line.len();
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.bytes + self.appended.len()
    }

    /// Gives the deleted keys and the rows. They are in the order of their keys, so that two writers take their
    /// locks in the same order.
    pub fn take(&mut self) -> (String, String) {
        let Self { appended: mut rows, by_key, .. } = std::mem::take(self);
        let (mut entries, mut deleted_keys) = (Vec::from_iter(by_key), String::new());
        entries.sort_unstable();
        for (key, line) in entries {
            if line.is_empty() { deleted_keys.extend([&key, "\n"]) } else { rows.push_str(&line) }
        }
        (deleted_keys, rows)
    }
}
