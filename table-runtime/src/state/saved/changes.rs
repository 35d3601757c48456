//! What a state has changed since it was last saved, on its way to a checkpoint.

use std::collections::VecDeque;

use super::{ChainId, RecordId, Run, RunWriter};
use crate::Result;
use crate::flow::spill::Spill;
use crate::state::{OperatorState, StateMut, StateStore};

/// The work of one slice, in bytes. It takes a few milliseconds.
const SLICE: usize = 2 << 20;
/// Finding a record takes about as long as writing this many bytes.
const RECORD_COST: usize = 64;
/// Changes that leave the cache are held in memory up to this size.
const UNSTAGED_BYTES: usize = 512 << 10;

/// The next changes of one chain.
pub struct Batch {
    pub chain: ChainId,
    /// The earlier records before this id are gone.
    pub floor: Option<RecordId>,
    pub run: Option<Run>,
    pub is_sorted: bool,
}

/// One slice of the changes of some states.
#[derive(Default)]
pub struct Changes {
    pub batches: Vec<Batch>,
    /// Every chain that is in use, with the number of its records if that is known.
    pub chains: Vec<(ChainId, Option<u64>)>,
    /// How many changes are left for later slices.
    pub backlog: u64,
    spent: usize,
}

table_core::persist! {
    [] Batch { chain, floor, run, is_sorted }
    [] Changes { batches, chains, backlog, spent }
}

/// Shows each of some operators.
type Operators<'a> = dyn FnMut(&mut dyn FnMut(&mut dyn OperatorState)) + 'a;

impl Changes {
    /// The state with the most changes goes first. Or a small one that each row changes would take
    /// every slice, and a large one after it would get none.
    pub fn take(operators: &mut Operators<'_>) -> Result<Self> {
        let (mut changes, mut outcome, mut largest) = (Self::default(), Ok(()), (0, 0));
        for round in 0..3 {
            let mut number = 0;
            operators(&mut |operator| {
                operator.visit(&mut |state| {
                    let StateMut::Keyed(state) = state else { return };
                    number += 1;
                    if round == 0 {
                        largest = largest.max((state.backlog(), number));
                    } else if outcome.is_ok() && (number == largest.1) == (round == 1) {
                        outcome = state.write_changes(&mut changes);
                    }
                });
            });
        }
        outcome.map(|()| changes)
    }

    /// Adds a slice of other states.
    pub fn append(&mut self, mut other: Self) {
        self.batches.append(&mut other.batches);
        self.chains.append(&mut other.chains);
        self.backlog += other.backlog;
    }

    fn push(&mut self, batch: Batch) {
        self.spent += batch.run.as_ref().map_or(0, |run| cost(run.records, run.bytes() as usize));
        self.batches.push(batch);
    }
}

fn cost(records: u64, bytes: usize) -> usize {
    records as usize * RECORD_COST + bytes
}

/// Where a state writes the records that have changed: for a checkpoint, or earlier if they leave memory.
pub struct ChangeLog {
    pub chain: ChainId,
    /// The oldest changes, as batches. They are in a file on the disk backend, and else in `held`.
    staged: Option<Spill>,
    held: VecDeque<Batch>,
    staged_records: u64,
    /// It is older than the records of `writer`.
    floor: Option<RecordId>,
    pub writer: RunWriter,
}

impl ChangeLog {
    pub fn new(chain: ChainId, store: Option<&StateStore>) -> Self {
        let staged = store.filter(|store| store.is_on_disk()).map(StateStore::spill);
        Self {
            chain,
            staged,
            held: VecDeque::new(),
            staged_records: 0,
            floor: None,
            writer: RunWriter::default(),
        }
    }

    /// All records so far that have an id before `floor` are gone.
    #[inline]
    pub fn remove_before(&mut self, floor: RecordId) -> Result<()> {
        if self.writer.records() > 0 {
            self.stage()?;
        }
        self.floor = self.floor.max(Some(floor));
        Ok(())
    }

    /// Adds a change while no checkpoint asks for it. `None` is a deletion.
    pub fn hold(&mut self, id: RecordId, record: Option<&[u8]>) -> Result<()> {
        self.writer.copy(id, record);
        if self.writer.held() >= UNSTAGED_BYTES { self.stage() } else { Ok(()) }
    }

    #[cold]
    fn stage(&mut self) -> Result<()> {
        self.staged_records += self.writer.records();
        let batch = self.seal();
        match &mut self.staged {
            Some(staged) => staged.push(&batch)?,
            None => self.held.push_back(batch),
        }
        Ok(())
    }

    fn seal(&mut self) -> Batch {
        let writer = std::mem::take(&mut self.writer);
        Batch {
            chain: self.chain,
            floor: self.floor.take(),
            is_sorted: writer.is_sorted(),
            run: writer.finish(),
        }
    }

    pub fn backlog(&self) -> u64 {
        self.staged_records + self.writer.records()
    }

    /// Starts a slice with the changes that it holds.
    pub fn begin(&mut self, out: &mut Changes) -> Result<()> {
        while out.spent < SLICE
            && let Some(batch) =
                self.staged.as_mut().map_or_else(|| Ok(self.held.pop_front()), Spill::pop)?
        {
            self.staged_records -= batch.run.as_ref().map_or(0, |run| run.records);
            out.push(batch);
        }
        Ok(())
    }

    /// Whether the slice takes another record.
    #[inline]
    pub fn has_room(&self, out: &Changes) -> bool {
        out.spent + cost(self.writer.records(), self.writer.held()) < SLICE
    }

    /// Ends a slice. The state has `records` in all, and has still to write `unwritten` changes.
    pub fn end(&mut self, out: &mut Changes, records: Option<u64>, unwritten: u64) {
        if self.staged_records == 0 && (self.floor.is_some() || self.writer.records() > 0) {
            out.push(self.seal());
        }
        out.chains.push((self.chain, records));
        out.backlog += self.backlog() + unwritten;
    }
}
