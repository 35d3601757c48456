//! Rows that are read once, in an order of their owner's. Each row starts with its key.

use std::cmp::Ordering;
use std::sync::Arc;

use table_core::Value;

use super::cache::LARGEST_VALUE;
use crate::Result;
use crate::flow::spill::Spill;
use crate::state::budget::Account;
use crate::state::disk::{OnDisk, SortedRuns};
use crate::state::saved::{ChangeLog, Changes, RecordId};
use crate::state::{
    ChainIds, HAS_DISK, KeyGroup, KeyMask, KeyedState, Precision, Setup, StateKind, StateSchema,
    Tracking, decode, keyed_state,
};

pub struct SortBuffer<R> {
    /// The rows after those that are evicted, in the order of their arrival.
    rows: Vec<R>,
    /// Each with its number.
    evicted: Option<OnDisk<SortedRuns<(R, u64)>>>,
    compare: fn(&R, &R) -> Ordering,
    /// The number of the first row that the change log lacks.
    saved: usize,
    log: Option<ChangeLog>,
    account: Option<Account>,
}

/// All rows of a buffer.
pub enum Sorted<R> {
    /// They are still to be sorted, which is quicker where the comparison is inlined. Ties must keep their order.
    Unsorted(Vec<R>),
    OnDisk(Merge<R>),
}

/// Gives the rows in order.
pub struct Merge<R> {
    runs: OnDisk<SortedRuns<(R, u64)>>,
    account: Account,
}

impl<R: Value> Merge<R> {
    pub fn peek(&self) -> Option<&R> {
        self.runs.first().map(|(row, _)| row)
    }

    pub fn pop(&mut self) -> Result<Option<R>> {
        Ok(self.runs.pop()?.map(|(row, _)| row))
    }

    /// A queue for rows that must wait for later ones.
    pub fn queue(&self) -> Spill {
        self.account.store().spill()
    }

    /// Fails if its reader may not hold so many bytes of one partition.
    pub fn allow(&self, bytes: usize) -> Result<()> {
        if bytes > self.account.store().limit().max(LARGEST_VALUE) {
            Err(self.account.key_too_large(bytes))
        } else {
            Ok(())
        }
    }
}

impl<R: Value> SortBuffer<R> {
    pub fn new(compare: fn(&R, &R) -> Ordering) -> Self {
        Self { rows: Vec::new(), evicted: None, compare, saved: 0, log: None, account: None }
    }

    #[inline(always)]
    pub fn push(&mut self, row: R) -> Result<()> {
        let row = self.rows.push_mut(row);
        let Some(account) = &mut self.account else { return Ok(()) };
        account.set(account.bytes() + size_of::<R>() + row.heap_size())?;
        if HAS_DISK && account.must_evict() { self.evict() } else { Ok(()) }
    }

    fn evicted(&self) -> usize {
        self.evicted.as_ref().map_or(0, |runs| runs.len())
    }

    fn count(&self) -> usize {
        self.evicted() + self.rows.len()
    }

    #[cold]
    fn evict(&mut self) -> Result<()> {
        let (first, compare, rows) = (self.evicted(), self.compare, std::mem::take(&mut self.rows));
        let Some(account) = &mut self.account else { return Ok(()) };
        if let Some(log) = &mut self.log {
            let mut record = Vec::new();
            for row in &rows[self.saved - first..] {
                hold(log, self.saved as u64, row, &mut record)?;
                self.saved += 1;
            }
        }
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by(|&left, &right| compare(&rows[left], &rows[right]));
        let (mut rows, mut order) = (rows, order.into_iter());
        let by_row =
            || Arc::new(move |left: &(R, u64), right: &(R, u64)| compare(&left.0, &right.0));
        let runs = self
            .evicted
            .get_or_insert_with(|| OnDisk::new(SortedRuns::new(account.store().clone(), by_row())));
        runs.add(&mut || {
            Ok(order.next().map(|at| (std::mem::take(&mut rows[at]), (first + at) as u64)))
        })?;
        account.set(0)
    }

    /// Removes all rows.
    pub fn take(&mut self) -> Result<Sorted<R>> {
        let mut merge = None;
        if HAS_DISK && self.evicted.is_some() {
            // A checkpoint has no use for them any more.
            self.saved = self.count();
            self.evict()?;
            let account = self.account.as_ref().and_then(|account| account.setup.account());
            merge = self.evicted.take().zip(account).map(|(runs, account)| Merge { runs, account });
        }
        let rows = std::mem::take(&mut self.rows);
        self.clear();
        Ok(merge.map_or(Sorted::Unsorted(rows), Sorted::OnDisk))
    }
}

fn hold<R: Value>(log: &mut ChangeLog, number: u64, row: &R, record: &mut Vec<u8>) -> Result<()> {
    record.clear();
    row.store(record);
    log.hold(RecordId::numbered(number), Some(record))
}

/// A record is a row.
impl<R: Value> KeyedState for SortBuffer<R> {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::SortBuffer, record: R::SHAPE }
    }

    fn open(&mut self, setup: &Setup) {
        self.account = setup.account();
    }

    fn clear(&mut self) {
        (self.rows, self.evicted, self.saved) = Default::default();
        super::reset(&mut self.log, &mut self.account);
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        self.log = super::change_log(tracking, self.account.as_ref());
        self.saved =
            if matches!(tracking, Tracking::After(_)) { self.count() } else { self.evicted() };
        if HAS_DISK
            && let (true, Some(evicted), Some(log)) =
                (tracking.is_anew(), &mut self.evicted, &mut self.log)
        {
            let mut record = Vec::new();
            evicted.for_each(&mut |(row, number)| hold(log, *number, row, &mut record))?;
        }
        Ok(())
    }

    fn chains(&self) -> Option<ChainIds> {
        super::chains(&self.log)
    }

    fn backlog(&self) -> u64 {
        self.log.as_ref().map_or(0, |log| log.backlog() + (self.count() - self.saved) as u64)
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        let (first, count) = (self.evicted(), self.count());
        let Some(log) = &mut self.log else { return Ok(()) };
        log.begin(out)?;
        while log.has_room(out)
            && let Some(row) = self.rows.get(self.saved - first)
        {
            log.writer.write(RecordId::numbered(self.saved as u64), &mut |bytes| row.store(bytes));
            self.saved += 1;
        }
        log.end(out, Some(count as u64), (count - self.saved) as u64);
        Ok(())
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        let keeps_id = id.number == self.count() as u64;
        self.push(decode(record)?).map(|()| keeps_id)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<R>(record, mask)
    }

    fn size(&self) -> usize {
        self.account
            .as_ref()
            .map_or_else(|| table_core::persist::Persist::heap_size(&self.rows), Account::bytes)
    }

    fn entries(&self, _: Precision) -> usize {
        self.count()
    }
}

keyed_state!([R: Value] SortBuffer<R>);
