//! The rows that an output has, as checkpoints hold them. They are not in memory, and a restore does not read them.

use std::collections::BTreeMap;
use std::sync::Arc;

use sha1::{Digest, Sha1};
use table_core::persist::Persist;

use super::RowType;
use super::pending::Pending;
use crate::Result;
use crate::io::background::may_block;
use crate::io::control::CheckpointTrigger;
use crate::state::saved::{ChainId, ChangeLog, Changes, RecordId};
use crate::state::{
    ChainIds, KeyGroup, KeyMask, KeyedState, Precision, StateKind, StateSchema, StateStore,
    Tracking, keyed_state, unreadable,
};

/// On the disk backend, more than this many bytes of changes go to a file.
const MOST_PENDING: usize = 1 << 20;
/// An executor's thread must not wait for that file. There, this many bring the next checkpoint forward.
const MOST_PENDING_ON_EXECUTOR: usize = 8 << 20;

/// A record is a row and the number of its copies. Its id is a hash of the row's key.
pub struct Record {
    row_type: RowType,
    store: Arc<StateStore>,
    trigger: CheckpointTrigger,
    log: ChangeLog,
    /// Whether the log goes on with the chain whose records are being loaded.
    has_saved_chain: bool,
    /// With a key, each number is that of the row's copies. Without one, it is the change to that.
    pending: Pending,
    /// Only for a table without a key.
    copies: BTreeMap<RecordId, u64>,
    scratch: Vec<u8>,
}

impl Record {
    pub(super) fn new(
        row_type: RowType,
        store: Arc<StateStore>,
        trigger: CheckpointTrigger,
    ) -> Self {
        let log = ChangeLog::new(ChainId::random(), Some(&store));
        let pending = Pending::new(row_type.is_unique);
        let (has_saved_chain, copies, scratch) = Default::default();
        Self { row_type, store, trigger, log, has_saved_chain, pending, copies, scratch }
    }

    /// The output has got so many more copies of a row.
    #[inline]
    pub fn note(&mut self, key: &[u8], row: &[u8], copies: i64) -> Result<()> {
        self.pending.add(key, row, copies);
        if self.store.is_on_disk() && self.pending.size() > MOST_PENDING {
            self.shed()
        } else {
            Ok(())
        }
    }

    fn shed(&mut self) -> Result<()> {
        if may_block() {
            while let Some((id, is_there)) = self.next_record() {
                self.log.hold(id, is_there.then_some(&self.scratch))?;
            }
        } else if self.pending.size() > MOST_PENDING_ON_EXECUTOR {
            self.trigger.pull();
        }
        Ok(())
    }

    /// Leaves a pending record in `scratch`, unless it is a deletion.
    fn next_record(&mut self) -> Option<(RecordId, bool)> {
        let entry = self.pending.pop()?;
        let ((key, row), number) = (entry.key_and_row(), entry.copies);
        let id = id_of(key);
        let mut copies = number.max(0).cast_unsigned();
        if !self.row_type.is_unique {
            copies = self.copies.remove(&id).unwrap_or(0).saturating_add_signed(number);
            self.copies.extend((copies > 0).then_some((id, copies)));
        }
        row.clone_into(&mut self.scratch);
        copies.store(&mut self.scratch);
        Some((id, copies > 0))
    }
}

/// It has 112 bits, so that no two keys share one.
fn id_of(key: &[u8]) -> RecordId {
    let hash = Sha1::digest(key);
    let bits = |bytes: &[u8]| bytes.iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
    RecordId { section: bits(&hash[..7]).cast_signed(), number: bits(&hash[7..14]) }
}

/// It cannot write its rows anew, so it always tracks them.
impl KeyedState for Record {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Values, record: self.row_type.record }
    }

    fn clear(&mut self) {
        *self = Self::new(self.row_type, self.store.clone(), self.trigger.clone());
    }

    fn track(&mut self, _: Tracking) -> Result<()> {
        Ok(())
    }

    fn chains(&self) -> Option<ChainIds> {
        Some(ChainIds { records: self.log.chain, pages: None })
    }

    fn backlog(&self) -> u64 {
        self.log.backlog() + self.pending.len() as u64
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        self.log.begin(out)?;
        while self.log.has_room(out)
            && let Some((id, is_there)) = self.next_record()
        {
            self.log.writer.copy(id, is_there.then_some(&self.scratch));
        }
        self.log.end(out, None, self.pending.len() as u64);
        Ok(())
    }

    fn expect_records(&mut self, chain: ChainId) {
        (self.log.chain, self.has_saved_chain) = (chain, true);
    }

    fn wants_records(&self) -> bool {
        !(self.has_saved_chain && self.row_type.is_unique)
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        let mut rest = record;
        let key = (self.row_type.take_key)(&mut rest).ok_or_else(unreadable)?;
        let row = &record[..record.len() - rest.len()];
        let copies = u64::load(&mut rest).ok_or_else(unreadable)?;
        if self.has_saved_chain {
            self.copies.insert(id, copies);
        } else {
            self.note(&key, row, copies.cast_signed())?;
        }
        Ok(true)
    }

    fn key_group(&self, _: &[u8], _: KeyMask) -> Option<KeyGroup> {
        None
    }

    fn size(&self) -> usize {
        self.pending.size() + self.copies.len() * size_of::<(RecordId, u64)>()
    }

    /// The table is the user's, and no state of the job's.
    fn entries(&self, _: Precision) -> usize {
        0
    }
}

keyed_state!([] Record);
