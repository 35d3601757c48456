//! The rows of a view that have changed since the last checkpoint.
//!
//! A view's own rows are the user's structs, which cannot be saved. So each change is kept as the bytes of its
//! SQL values until a checkpoint takes it. A record's id is the slot of its row.

use std::collections::{BTreeMap, VecDeque};

use table_core::persist::Persist;

use crate::Result;

use crate::state::saved::{ChainId, ChangeLog, Changes, RecordId};

pub(super) struct ViewChanges {
    pub log: ChangeLog,
    /// The key and the row of each edit that has not been shown, or nothing if its record cannot need them.
    pub edits: VecDeque<Vec<u8>>,
    /// `None` for a row that is gone.
    unsaved: BTreeMap<usize, Option<Vec<u8>>>,
    /// Whether its chain has the rows that are restored.
    has_restored_rows: bool,
}

impl ViewChanges {
    pub fn new() -> Self {
        Self {
            log: ChangeLog::new(ChainId::random(), None),
            edits: VecDeque::new(),
            unsaved: BTreeMap::new(),
            has_restored_rows: false,
        }
    }

    /// The first edit has been applied. It has left the row in a slot with so many copies, unless it found none.
    pub fn note_edit(&mut self, outcome: Option<(usize, Option<usize>)>) {
        let mut record = self.edits.pop_front().unwrap_or_default();
        if let Some((slot, copies)) = outcome {
            copies.inspect(|copies| copies.store(&mut record));
            self.unsaved.insert(slot, copies.map(|_| record));
        }
    }

    pub fn go_on_with(&mut self, chain: ChainId) {
        (self.log.chain, self.has_restored_rows) = (chain, true);
    }

    pub fn note_restored(&mut self, slot: usize, record: &[u8]) {
        if !self.has_restored_rows {
            self.unsaved.insert(slot, Some(record.to_vec()));
        }
    }

    pub fn backlog(&self) -> u64 {
        self.unsaved.len() as u64
    }

    /// The view has so many distinct rows.
    pub fn write(&mut self, rows: usize, out: &mut Changes) -> Result<()> {
        while self.log.has_room(out)
            && let Some((slot, record)) = self.unsaved.pop_first()
        {
            self.log.writer.copy(RecordId::numbered(slot as u64), record.as_deref());
        }
        self.log.end(out, Some(rows as u64), self.backlog());
        Ok(())
    }
}
