//! The tables of a state as a write-back cache of the disk.
//!
//! An entry is in memory, or evicted. One that has been read back keeps its copy on disk, and is written again
//! only if it has changed. Each has a number, which orders the entries as their positions do in memory.

use std::sync::Arc;

use table_core::persist::Persist;

use super::bits::Bits;
use super::tables::{At, CachedTables, Tables, Weight};
use super::tracker::{Table, Tracker};
use crate::Result;
use crate::state::budget::Account;

use crate::state::disk::{Sorter, Space};
use crate::state::saved::RecordId;
use crate::state::unreadable;

/// A value that cannot be paged may have this size, even under a smaller limit.
pub const LARGEST_VALUE: usize = 16 << 20;
/// Values that cannot be paged have room to stay in memory this many times over, or two large ones would
/// evict each other on every row.
const LARGE_VALUES: usize = 4;
/// A smaller value is quick to write and to read.
const LARGE_VALUE: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Cache {
    /// It evicts nothing while it has no more bytes than this.
    floor: usize,
}

#[derive(Default)]
pub(super) struct CachedTable {
    /// By their positions.
    entries: Vec<Cached>,
    /// `None` until an entry is first evicted. Until then, the numbers rise with the positions.
    space: Option<Space>,
    /// How many entries are only on disk.
    pub evicted: usize,
    next_number: u64,
}

#[derive(Clone, Copy)]
struct Cached {
    number: u64,
    is_on_disk: bool,
    is_modified: bool,
    /// Whether it has been found again since the last eviction.
    is_hot: bool,
}

impl CachedTable {
    pub fn add(&mut self) {
        self.entries.push(Cached {
            number: self.next_number,
            is_on_disk: false,
            is_modified: true,
            is_hot: false,
        });
        self.next_number += 1;
    }

    pub fn number(&self, position: usize) -> u64 {
        self.entries[position].number
    }

    pub fn note_change(&mut self, position: usize) {
        self.entries[position].is_modified = true;
    }

    pub fn swap_remove(&mut self, position: usize) {
        self.entries.swap_remove(position);
    }
}

impl Table {
    /// The entries at these positions have left memory, and the others move up.
    pub(super) fn close_gaps(&mut self, gaps: &Bits) {
        let (mut unsaved, mut from, mut to) = (Bits::default(), 0, 0);
        self.cached.entries.retain(|_| {
            let stays = !gaps.contains(from);
            if stays && self.unsaved.contains(from) {
                unsaved.insert(to);
            }
            (from, to) = (from + 1, to + usize::from(stays));
            stays
        });
        self.unsaved = unsaved;
    }
}

/// What the disk has under a key.
pub struct Evicted<'a> {
    pub number: u64,
    /// What it counts for in statistics.
    entries: usize,
    pub record: &'a [u8],
}

impl<'a> Evicted<'a> {
    pub fn parse(mut value: &'a [u8]) -> Result<Self> {
        let (number, entries) = Persist::load(&mut value).ok_or_else(unreadable)?;
        Ok(Self { number, entries, record: value })
    }
}

/// Gives the values of a table that is all on disk, for [`Tracker::admit`].
pub type Scan = Box<dyn FnMut() -> Result<Option<Vec<u8>>>>;

fn cached(tables: &mut dyn Tables) -> &mut dyn CachedTables {
    tables.as_cache().expect("only tables that can be evicted are put on disk")
}

/// These are only for the disk backend.
impl Tracker {
    fn on_disk(&mut self) -> (&mut Cache, &Account) {
        self.cache.as_mut().zip(self.account.as_ref()).expect("the state is on disk")
    }

    pub fn evicted(&self, table: usize) -> usize {
        self.tables[table].cached.evicted
    }

    /// Whether the table must be read by a scan: its positions may no longer tell its order, or its values may
    /// read pages, which take memory.
    pub fn has_spilled(&self, table: usize) -> bool {
        self.tables[table].cached.space.is_some()
            || self.pager.as_ref().is_some_and(|pager| pager.has_pages_on_disk())
    }

    /// For a restore: the entry that is added next gets this id, if it can. Returns whether it will.
    pub fn use_id(&mut self, table: usize, id: RecordId) -> bool {
        let next = &mut self.tables[table].cached.next_number;
        *next = id.number.max(*next);
        *next == id.number
    }

    /// Evicts entries if the cache is full, which moves the others.
    pub fn make_room(&mut self, tables: &mut dyn Tables) -> Result<()> {
        self.settle(tables)?;
        let (cache, account) = self.on_disk();
        if !account.must_evict() || account.bytes() <= cache.floor {
            return Ok(());
        }
        cache.floor = 0;
        let target = account.bytes() / 2;
        let mut gone: Vec<Bits> = self.tables.iter().map(|_| Bits::default()).collect();
        // The oldest go first, and those that are in use only if that is not enough.
        for spares_hot in [true, false] {
            for (table, gone) in gone.iter_mut().enumerate() {
                for position in 0..tables.len(table) {
                    let is_hot =
                        std::mem::take(&mut self.tables[table].cached.entries[position].is_hot);
                    if self.weight.bytes > target
                        && !(spares_hot && is_hot)
                        && !gone.contains(position)
                    {
                        self.write_back(cached(tables), (table, position))?;
                        gone.insert(position);
                    }
                }
            }
        }
        gone.iter().enumerate().for_each(|(table, gone)| self.unload(cached(tables), table, gone));
        self.settle(tables)
    }

    fn unload(&mut self, tables: &mut dyn CachedTables, table: usize, gone: &Bits) {
        if gone.len() > 0 {
            let mut positions = 0..;
            let keep = &mut || positions.next().is_some_and(|position| !gone.contains(position));
            self.pager.get_or_insert_default().unloading(|| tables.retain(table, keep));
            self.tables[table].close_gaps(gone);
        }
    }

    /// Makes the disk's copy of an entry current, and counts the entry as evicted.
    fn write_back(&mut self, tables: &dyn CachedTables, at @ (table, position): At) -> Result<()> {
        let (weight, Table { section, unsaved, cached }) =
            (tables.weigh(at), &mut self.tables[table]);
        let (entry, section, is_unsaved) =
            (cached.entries[position], *section, unsaved.contains(position));
        self.weight.bytes -= weight.bytes;
        cached.evicted += 1;
        if !entry.is_modified && !is_unsaved {
            return Ok(());
        }
        self.record.clear();
        (entry.number, weight.entries).store(&mut self.record);
        let start = self.record.len();
        // A checkpoint that gets new pages needs the record that names them.
        let section = self
            .store(tables, at, true)
            .map(|is_paged| section.filter(|_| is_unsaved || is_paged))?;
        let (length, (cache, account)) = (self.record.len(), self.on_disk());
        if length > account.store().limit().max(LARGEST_VALUE) {
            return Err(account.key_too_large(weight.bytes));
        } else if length > LARGE_VALUE {
            cache.floor = cache.floor.max(weight.bytes * LARGE_VALUES);
        }
        let (store, space) = (account.store().clone(), &mut self.tables[table].cached.space);
        let space = match space {
            Some(space) => space,
            None => space.insert(Space::open(&store)?),
        };
        space.write(&self.key, Some(&self.record))?;
        let Some((log, section)) = self.log.as_mut().zip(section) else { return Ok(()) };
        log.hold(RecordId { section, number: entry.number }, Some(&self.record[start..]))
    }

    /// Ends a lookup, which has found the key at `position` in memory, or has not. `key` writes its bytes.
    pub fn fetch(
        &mut self,
        tables: &mut dyn Tables,
        table: usize,
        position: Option<usize>,
        key: &dyn Fn(&mut Vec<u8>),
    ) -> Result<Option<usize>> {
        let own = &mut self.tables[table].cached;
        if let Some(position) = position {
            own.entries[position].is_hot = true;
            return self.lend(tables, (table, position)).map(|()| Some(position));
        }
        let (Some(space), 1..) = (&own.space, own.evicted) else {
            return Ok(None);
        };
        self.key.clear();
        key(&mut self.key);
        space.get(&self.key)?.map(|value| self.admit(tables, table, &value)).transpose()
    }

    /// Reads an evicted entry back, and returns its position.
    pub fn admit(&mut self, tables: &mut dyn Tables, table: usize, value: &[u8]) -> Result<usize> {
        self.settle(tables)?;
        let (Evicted { number, entries, record }, at) =
            (Evicted::parse(value)?, (table, tables.len(table)));
        if !self.pager.get_or_insert_default().loading(|| cached(tables).push(table, record)) {
            return Err(unreadable());
        }
        let own = &mut self.tables[table].cached;
        own.entries.push(Cached { number, is_on_disk: true, is_modified: false, is_hot: false });
        own.evicted -= 1;
        self.lent = Some((at, Weight { bytes: 0, entries }));
        Ok(at.1)
    }

    /// An entry that is not lent out has read pages since it weighed `before`.
    pub fn reweigh(&mut self, tables: &dyn Tables, at: At, before: Weight) {
        self.weight.replace(before, tables.weigh(at));
    }

    /// Removes an entry from the disk and from later checkpoints.
    pub(super) fn erase(&mut self, tables: &dyn Tables, at @ (table, position): At) -> Result<()> {
        let Table { section, cached: own, .. } = &self.tables[table];
        let Cached { number, is_on_disk, .. } = own.entries[position];
        if let (Some(space), true) = (&own.space, is_on_disk) {
            self.key.clear();
            tables.store_key(at, &mut self.key);
            space.write(&self.key, None)?;
        }
        self.log
            .as_mut()
            .zip(*section)
            .map_or(Ok(()), |(log, section)| log.hold(RecordId { section, number }, None))
    }

    /// For a table that is about to be closed: its one entry in memory is about to be removed.
    pub fn discard(&mut self, tables: &dyn Tables, table: usize) -> Result<()> {
        self.settle(tables)?;
        self.weight.replace(tables.weigh((table, 0)), Weight::default());
        self.tables[table].cached.entries.clear();
        Ok(())
    }

    /// Evicts the whole table, and gives its entries in no order.
    pub fn scan(&mut self, tables: &mut dyn Tables, table: usize) -> Result<Scan> {
        self.settle(tables)?;
        let mut gone = Bits::default();
        for position in 0..tables.len(table) {
            self.write_back(cached(tables), (table, position))?;
            gone.insert(position);
        }
        self.unload(cached(tables), table, &gone);
        let space = self.tables[table].cached.space.as_ref();
        let mut entries = space.map(|space| space.scan(&[])).transpose()?.into_iter().flatten();
        Ok(Box::new(move || Ok(entries.next().transpose()?.map(|(_, value)| value.to_vec()))))
    }

    /// The same, in the order of what `sort_key` makes of each.
    pub fn scan_sorted<T: Persist + Ord + 'static>(
        &mut self,
        tables: &mut dyn Tables,
        table: usize,
        sort_key: fn(&Evicted<'_>) -> Option<T>,
    ) -> Result<Scan> {
        let (mut scan, account) = (self.scan(tables, table)?, self.on_disk().1);
        let compare = Arc::new(|left: &(T, Vec<u8>), right: &(T, Vec<u8>)| left.0.cmp(&right.0));
        let mut sorter = Sorter::new(account.store().clone(), account.fair_share() / 2, compare);
        while let Some(value) = scan()? {
            sorter.push((sort_key(&Evicted::parse(&value)?).ok_or_else(unreadable)?, value))?;
        }
        let mut sorted = sorter.finish()?;
        Ok(Box::new(move || Ok(sorted.pop()?.map(|(_, value)| value))))
    }

    /// The same, in the order of their insertion.
    pub fn scan_in_order(&mut self, tables: &mut dyn Tables, table: usize) -> Result<Scan> {
        self.scan_sorted(tables, table, |evicted| Some(evicted.number))
    }

    /// Makes room, and reads the next entry of a scan back.
    pub fn admit_next(
        &mut self,
        tables: &mut dyn Tables,
        table: usize,
        scan: &mut Scan,
    ) -> Result<Option<usize>> {
        self.make_room(tables)?;
        scan()?.map(|value| self.admit(tables, table, &value)).transpose()
    }

    /// Gives a new change log what is on disk. The entries in memory are written later, and so count over it.
    pub(super) fn hold_evicted(&mut self) -> Result<()> {
        for Table { section, cached, .. } in &self.tables {
            let (Some(log), Some(section), Some(space)) = (&mut self.log, *section, &cached.space)
            else {
                continue;
            };
            for entry in space.scan(&[])? {
                let (_, value) = entry?;
                let Evicted { number, record, .. } = Evicted::parse(&value)?;
                log.hold(RecordId { section, number }, Some(record))?;
            }
        }
        Ok(())
    }
}
