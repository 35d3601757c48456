//! The rows of each key in the order of their arrival. They are only appended, and forgotten by their time.

use std::sync::LazyLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::persist::{Persist, Shape};
use table_core::{Form, Value};

use super::journal::{Journal, NO_ROW};
use crate::Result;
use crate::state::budget::Account;
use crate::state::disk::{ColdLog, OnDisk};
use crate::state::saved::{ChangeLog, Changes, RecordId};
use crate::state::{
    ChainIds, HAS_DISK, KeyGroup, KeyMask, KeyedState, Precision, Setup, StateKind, StateSchema,
    Tracking, decode, hash, keyed_state,
};

/// Indexing a row costs about as much as passing over its hash this many times.
const SEARCHES_PER_INDEXING: usize = 64;
/// Up to this many new rows are indexed at the first search.
const FEW_ROWS: usize = 256;

/// All logs share it, since the hash of one must serve another.
static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// A `Journal` in which the rows of one key are linked.
///
/// Rows are indexed only when they are searched, and if that is rare, not at all. The word of a
/// row is its key's hash until it is indexed, and then the number of the last row before it with that hash.
pub struct Log<K: Value, R: Value> {
    journal: Journal<(K, R)>,
    last_rows: LastRows,
    first_unindexed: usize,
    /// How many hashes have been passed over since the last indexing.
    searched: usize,
    /// The numbers of the rows that the last search has found, from the last to the first.
    found: Vec<usize>,
    seed: RandomState,
    /// What the id of a row has more than its number in the journal.
    offset: u64,
    /// The id of the first row that the change log lacks.
    saved: u64,
    log: Option<ChangeLog>,
    account: Option<Account>,
    /// The rows before those of the journal.
    evicted: Option<OnDisk<ColdLog>>,
}

impl<K: Value, R: Value> Default for Log<K, R> {
    fn default() -> Self {
        let (journal, last_rows, searched, found, log, account, evicted) = Default::default();
        let seed = SEED.clone();
        Self {
            journal,
            last_rows,
            first_unindexed: NO_ROW,
            searched,
            found,
            seed,
            offset: 0,
            saved: 0,
            log,
            account,
            evicted,
        }
    }
}

impl<K: Value, R: Value> Log<K, R> {
    /// What the other methods take with a key. It serves every log in this process, so a join hashes a
    /// key once for both sides.
    #[inline(always)]
    pub fn hash(&self, key: K::Ref<'_>) -> u64 {
        hash::<K>(&self.seed, key)
    }

    #[inline(always)]
    pub fn append(&mut self, hash: u64, key: K::Ref<'_>, row: R::Ref<'_>, time: i64) -> Result<()> {
        self.journal.push((K::reborrow(key), R::reborrow(row)), hash, time);
        if self.account.is_some() { self.measure() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn for_each(
        &mut self,
        hash: u64,
        key: K::Ref<'_>,
        mut visit: impl FnMut(R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        if HAS_DISK && self.evicted.is_some() {
            self.for_each_evicted(hash, key, &mut visit)?;
        }
        self.found.clear();
        if self.first_unindexed < self.journal.numbers().end {
            self.find_among_new_rows(hash);
        }
        let mut last = self.last_rows.get(hash);
        while self.journal.holds(last) {
            self.found.push(last);
            last = self.journal.word(last) as usize;
        }
        for &number in self.found.iter().rev() {
            let (held_key, row) = self.journal.row(number);
            if K::same(key, held_key) {
                visit(row)?;
            }
        }
        Ok(())
    }

    /// The rows up to this time are no longer needed, though some may stay for a while.
    #[inline]
    pub fn forget_until(&mut self, time: i64) -> Result<()> {
        let has_forgotten = match &mut self.evicted {
            Some(evicted) if HAS_DISK => evicted.forget_until(time)?,
            _ => self.journal.forget_until(time),
        };
        if has_forgotten { self.note_forgotten() } else { Ok(()) }
    }

    fn note_forgotten(&mut self) -> Result<()> {
        self.evicted.take_if(|evicted| evicted.len() == 0);
        let start = self.evicted.as_ref().map_or(self.ids().start, |evicted| evicted.start());
        self.saved = self.saved.max(start);
        self.log.as_mut().map_or(Ok(()), |log| log.remove_before(RecordId::numbered(start)))?;
        self.measure()
    }

    fn count(&self) -> u64 {
        self.journal.len() as u64 + self.evicted.as_ref().map_or(0, |evicted| evicted.len())
    }

    /// The ids of the rows in the journal.
    fn ids(&self) -> std::ops::Range<u64> {
        let numbers = self.journal.numbers();
        self.offset.wrapping_add(numbers.start as u64)..self.offset.wrapping_add(numbers.end as u64)
    }

    /// Empties the journal, whose next row gets this id.
    fn restart_at(&mut self, id: u64) {
        (self.journal, self.last_rows, self.searched, self.found) = Default::default();
        (self.first_unindexed, self.offset) =
            (NO_ROW, id.wrapping_sub(self.journal.numbers().start as u64));
    }

    #[inline(never)]
    fn measure(&mut self) -> Result<()> {
        let size = self.size();
        let Some(account) = &mut self.account else { return Ok(()) };
        account.set(size)?;
        if HAS_DISK && account.must_evict() && self.journal.len() > 0 {
            self.evict()
        } else {
            Ok(())
        }
    }

    fn evict(&mut self) -> Result<()> {
        let (ids, mut record) = (self.ids(), Vec::new());
        let (Some(account), journal, offset) = (&mut self.account, &self.journal, self.offset)
        else {
            return Ok(());
        };
        if let Some(log) = &mut self.log {
            for id in self.saved.max(ids.start)..ids.end {
                record.clear();
                store_record(journal, offset, id, &mut record);
                log.hold(RecordId::numbered(id), Some(&record))?;
            }
        }
        let hashes = journal.numbers().map(|number| hash::<K>(&self.seed, journal.row(number).0));
        let evicted = match &mut self.evicted {
            Some(evicted) => evicted,
            None => self.evicted.insert(OnDisk::new(ColdLog::open(account.store(), ids.start)?)),
        };
        let store = &mut |id, out: &mut Vec<u8>| store_record(journal, offset, id, out);
        evicted.add(hashes.zip(ids.clone()).collect(), journal.latest(), store)?;
        account.set(0)?;
        self.saved = ids.end;
        self.restart_at(ids.end);
        Ok(())
    }

    #[inline(never)]
    fn for_each_evicted(
        &mut self,
        hash: u64,
        key: K::Ref<'_>,
        visit: &mut dyn FnMut(R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        let (Some(evicted), Some(account)) = (&mut self.evicted, &self.account) else {
            return Ok(());
        };
        evicted.for_each(hash, account.fair_share() / 4, &mut |_, record| {
            let (held, row, _): (K, R, i64) = decode(record)?;
            if K::same(held.lend(), key) { visit(row.lend()) } else { Ok(()) }
        })
    }

    #[inline(never)]
    fn find_among_new_rows(&mut self, hash: u64) {
        let held = self.journal.numbers();
        let new = held.start.max(self.first_unindexed)..held.end;
        self.searched += new.len();
        if new.len() > FEW_ROWS && self.searched < SEARCHES_PER_INDEXING * new.len() {
            return self.journal.search(new.start, hash, &mut self.found);
        }
        (self.first_unindexed, self.searched) = (new.end, 0);
        for number in new {
            let word = self.journal.word_mut(number);
            *word = self.last_rows.replace(*word, number, held.start) as u64;
        }
    }
}

/// Each hash, with the last row that has it. It is not generic, so all logs share its code.
#[derive(Default)]
struct LastRows(HashTable<(u64, usize)>);

impl LastRows {
    #[inline]
    fn get(&self, hash: u64) -> usize {
        self.0.find(hash, |held| held.0 == hash).map_or(NO_ROW, |held| held.1)
    }

    /// Returns the row that was the last. Those before `start` are forgotten.
    #[inline]
    fn replace(&mut self, hash: u64, row: usize, start: usize) -> usize {
        if self.0.len() == self.0.capacity() {
            self.make_room(start);
        }
        let entry = self.0.entry(hash, |held| held.0 == hash, hash_of);
        std::mem::replace(&mut entry.or_insert((hash, NO_ROW)).into_mut().1, row)
    }

    #[cold]
    fn make_room(&mut self, start: usize) {
        self.0.retain(|held| held.1 >= start);
        self.0.reserve(self.0.len().max(1), hash_of);
    }
}

fn hash_of(held: &(u64, usize)) -> u64 {
    held.0
}

fn store_record<R: Value>(journal: &Journal<R>, offset: u64, id: u64, out: &mut Vec<u8>) {
    let number = id.wrapping_sub(offset) as usize;
    R::store_ref(journal.row(number), Form::Given, out);
    journal.latest_near(number).store(out);
}

/// A record is a key, a row, and a time that is no earlier than the row's.
impl<K: Value, R: Value> KeyedState for Log<K, R> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::Log,
            record: const { Shape::Struct(&[K::SHAPE, R::SHAPE, i64::SHAPE]) },
        }
    }

    fn open(&mut self, setup: &Setup) {
        self.account = setup.account();
    }

    fn clear(&mut self) {
        self.restart_at(0);
        (self.saved, self.evicted) = (0, None);
        super::reset(&mut self.log, &mut self.account);
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        self.log = super::change_log(tracking, self.account.as_ref());
        self.saved =
            if matches!(tracking, Tracking::After(_)) { self.ids().end } else { self.ids().start };
        if HAS_DISK
            && let (true, Some(evicted), Some(log)) =
                (tracking.is_anew(), &self.evicted, &mut self.log)
        {
            evicted.for_all(&mut |id, record| log.hold(RecordId::numbered(id), Some(record)))?;
        }
        Ok(())
    }

    fn chains(&self) -> Option<ChainIds> {
        super::chains(&self.log)
    }

    fn backlog(&self) -> u64 {
        self.log.as_ref().map_or(0, |log| log.backlog() + self.ids().end - self.saved)
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        let (end, count) = (self.ids().end, self.count());
        let Some(log) = &mut self.log else { return Ok(()) };
        log.begin(out)?;
        while log.has_room(out) && self.saved < end {
            let store =
                &mut |bytes: &mut _| store_record(&self.journal, self.offset, self.saved, bytes);
            log.writer.write(RecordId::numbered(self.saved), store);
            self.saved += 1;
        }
        log.end(out, Some(count), end - self.saved);
        Ok(())
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        if self.count() == 0 {
            self.restart_at(id.number);
        }
        let ((key, row, time), keeps_id): ((K, R, i64), _) =
            (decode(record)?, id.number == self.ids().end);
        self.append(self.hash(key.lend()), key.lend(), row.lend(), time).map(|()| keeps_id)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<K>(record, mask)
    }

    fn size(&self) -> usize {
        self.journal.heap_size() + self.last_rows.0.allocation_size()
    }

    fn entries(&self, _: Precision) -> usize {
        self.count() as usize
    }
}

keyed_state!([K: Value, R: Value] Log<K, R>);
