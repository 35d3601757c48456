//! What a job with checkpoints or a memory limit knows of the tables of one state: which entries have changed,
//! and how much memory they take. It is not generic, so all queries share its code.
//!
//! On the memory backend an entry's id is its position. On disk it is a number that [`Cache`] keeps.

use std::sync::Arc;

use super::bits::Bits;
use super::cache::{Cache, CachedTable};
use super::tables::{At, Tables, Weight};
use crate::Result;
use crate::state::budget::Account;
use crate::state::pager::Pager;
use crate::state::saved::{ChainId, ChangeLog, Changes, RecordId};
use crate::state::{ChainIds, Setup, Tracking, unreadable};

/// A change to a paged value costs about as much as writing this many bytes of a whole one.
const PAGED_ACCESS_BYTES: usize = 2 << 10;
/// A value of less memory is always written whole.
const SMALL_VALUE: usize = 64 << 10;

#[derive(Default)]
pub struct Tracker {
    pub(super) tables: Vec<Table>,
    pub(super) log: Option<ChangeLog>,
    /// `None` unless the job has a memory limit.
    pub(super) account: Option<Account>,
    /// The bytes in memory, and the entries wherever they are. They are kept only with an account.
    pub(super) weight: Weight,
    /// The entry that was last lent out, and what it then counted for.
    pub(super) lent: Option<(At, Weight)>,
    /// `None` on the memory backend.
    pub(super) cache: Option<Cache>,
    /// On the memory backend it is `None` until a value is paged.
    pub(super) pager: Option<Arc<Pager>>,
    /// About how often entries have been changed since the last checkpoint. `None` if no value is to be paged.
    accesses: Option<usize>,
    /// Scratch for a key and a record.
    pub(super) key: Vec<u8>,
    pub(super) record: Vec<u8>,
}

impl Drop for Tracker {
    fn drop(&mut self) {
        self.pager.iter().for_each(|pager| pager.close());
    }
}

#[derive(Default)]
pub(super) struct Table {
    /// That of its records' ids. `None` for a table that is not saved.
    pub section: Option<i64>,
    /// The positions that have changed, or whose entries have gone.
    pub unsaved: Bits,
    pub cached: CachedTable,
}

impl Tracker {
    /// `None` if the job has no limit.
    pub fn open(setup: &Setup) -> Option<Box<Self>> {
        let mut new = Box::<Self>::default();
        new.account = Some(setup.account()?);
        if setup.store.is_on_disk() {
            (new.cache, new.pager) =
                (Some(Cache::default()), Some(Pager::on_disk(setup.store.clone()).into()));
        }
        Some(new)
    }

    /// A tracker like this one, for a state that has been emptied.
    pub fn renewed(&self) -> Option<Box<Self>> {
        let mut new = self
            .account
            .as_ref()
            .and_then(|account| Self::open(&account.setup))
            .unwrap_or_default();
        // Without entries it has nothing to write, and so cannot fail.
        let _ = new.track(if self.log.is_some() { Tracking::Anew } else { Tracking::Off }, &|_| 0);
        Some(new)
    }

    /// Takes a table that is new or has been cleared into use.
    pub fn open_table(&mut self, table: usize, section: Option<i64>) {
        if self.tables.len() <= table {
            self.tables.resize_with(table + 1, Table::default);
        }
        self.tables[table].section = section;
    }

    #[inline(always)]
    pub fn is_on_disk(&self) -> bool {
        self.cache.is_some()
    }

    #[inline(always)]
    pub fn is_metered(&self) -> bool {
        self.account.is_some()
    }

    /// Whether it has nothing to do, so that its state is better off without it.
    pub fn is_idle(&self) -> bool {
        self.log.is_none() && self.account.is_none() && self.pager.is_none()
    }

    #[inline(always)]
    pub fn mark(&mut self, (table, position): At) {
        if self.log.is_some() {
            self.tables[table].unsaved.insert(position);
            self.accesses = self.accesses.map(|count| count + 1);
        }
    }

    /// Counts what has become of the entry that was last lent out.
    pub fn settle(&mut self, tables: &dyn Tables) -> Result<()> {
        if let Some((at, before)) = self.lent.take() {
            self.weight.replace(before, tables.weigh(at));
        }
        let bytes = self.weight.bytes + self.pager.as_ref().map_or(0, |pager| pager.bytes());
        self.account.as_mut().map_or(Ok(()), |account| account.set(bytes))
    }

    /// The entry's size may change from here on.
    pub fn lend(&mut self, tables: &dyn Tables, at: At) -> Result<()> {
        // On disk, the lookup that came before has done it.
        if self.is_metered()
            && !(self.is_on_disk() && self.lent.is_some_and(|(lent, _)| lent == at))
        {
            self.settle(tables)?;
            self.lent = Some((at, tables.weigh(at)));
        }
        Ok(())
    }

    /// The entry is about to be changed.
    #[inline(never)]
    pub fn change(&mut self, tables: &dyn Tables, at: At) -> Result<()> {
        self.mark(at);
        if self.is_on_disk() {
            self.tables[at.0].cached.note_change(at.1);
        }
        self.lend(tables, at)
    }

    /// The entry has just been added.
    #[inline(never)]
    pub fn add(&mut self, tables: &dyn Tables, at: At) -> Result<()> {
        self.mark(at);
        if self.is_on_disk() {
            self.tables[at.0].cached.add();
        }
        if self.is_metered() {
            self.settle(tables)?;
            self.lent = Some((at, Weight::default()));
        }
        Ok(())
    }

    /// The entry is about to be removed, and its position stays empty.
    pub fn vacate(&mut self, tables: &dyn Tables, at: At) -> Result<()> {
        self.mark(at);
        if self.is_metered() {
            self.settle(tables)?;
            self.weight.replace(tables.weigh(at), Weight::default());
        }
        Ok(())
    }

    /// The entry is about to be removed, and the last of its table takes its place.
    pub fn swap_remove(
        &mut self,
        tables: &mut dyn Tables,
        at @ (table, position): At,
    ) -> Result<()> {
        let last = tables.len(table) - 1;
        self.vacate(tables, at)?;
        if !self.is_on_disk() {
            self.mark((table, last));
            return Ok(());
        }
        self.erase(tables, at)?;
        let Table { unsaved, cached, .. } = &mut self.tables[table];
        cached.swap_remove(position);
        unsaved.remove(position);
        if unsaved.remove(last) {
            unsaved.insert(position);
        }
        Ok(())
    }

    /// These entries are about to be removed, and the others keep their order.
    pub fn remove_all(
        &mut self,
        tables: &mut dyn Tables,
        table: usize,
        positions: &Bits,
    ) -> Result<()> {
        for position in positions.iter() {
            self.vacate(tables, (table, position))?;
            if self.is_on_disk() {
                self.erase(tables, (table, position))?;
            }
        }
        if self.is_on_disk() {
            self.tables[table].close_gaps(positions);
        } else if let Some(first) = positions.iter().next() {
            (first..tables.len(table)).for_each(|position| self.mark((table, position)));
        }
        Ok(())
    }

    /// The table is about to be cleared, and no table of an earlier section is left.
    pub fn close_table(&mut self, tables: &dyn Tables, table: usize) -> Result<()> {
        if self.is_metered() {
            self.settle(tables)?;
            for position in 0..tables.len(table) {
                self.weight.replace(tables.weigh((table, position)), Weight::default());
            }
        }
        let Some((log, section)) =
            self.log.as_mut().zip(std::mem::take(&mut self.tables[table]).section)
        else {
            return Ok(());
        };
        log.remove_before(RecordId { section, number: u64::MAX })
    }

    /// `len` gives the positions that each table has.
    pub fn track(&mut self, tracking: Tracking, len: &dyn Fn(usize) -> usize) -> Result<()> {
        self.log = super::change_log(tracking, self.account.as_ref());
        for (number, table) in self.tables.iter_mut().enumerate() {
            table.unsaved = Bits::default();
            if tracking.is_anew() {
                (0..len(number)).for_each(|position| table.unsaved.insert(position));
            }
        }
        self.accesses = matches!(tracking, Tracking::Anew | Tracking::After(_)).then_some(0);
        let Some(pager) = &self.pager else { return Ok(()) };
        match tracking {
            Tracking::Off => pager.track(None, false),
            Tracking::After(ChainIds { pages: Some(chain), .. }) => pager.track(Some(chain), false),
            _ => pager.track(Some(ChainId::random()), true),
        }?;
        if tracking.is_anew() { self.hold_evicted() } else { Ok(()) }
    }

    pub fn chains(&self) -> Option<ChainIds> {
        Some(ChainIds {
            records: self.log.as_ref()?.chain,
            pages: self.pager().and_then(|pager| pager.chain()),
        })
    }

    fn pager(&self) -> Option<&Arc<Pager>> {
        self.pager.as_ref()
    }

    /// See [`KeyedState::pager`](crate::state::KeyedState::pager).
    pub fn pager_for_restore(
        tracker: &mut Option<Box<Self>>,
        wants_pages: bool,
    ) -> Option<Arc<Pager>> {
        if wants_pages {
            tracker.get_or_insert_default().pager.get_or_insert_default();
        }
        tracker.as_ref()?.pager.clone()
    }

    fn unsaved(&self) -> u64 {
        self.tables
            .iter()
            .filter(|table| table.section.is_some())
            .map(|table| table.unsaved.len() as u64)
            .sum()
    }

    pub fn backlog(&self) -> u64 {
        self.unsaved()
            + self.log.as_ref().map_or(0, ChangeLog::backlog)
            + self.pager().map_or(0, |own| own.backlog())
    }

    pub fn write_changes(&mut self, tables: &mut dyn Tables, out: &mut Changes) -> Result<()> {
        let Some(mut log) = self.log.take() else { return Ok(()) };
        let written = self.write_slice(&mut log, tables, out);
        self.log = Some(log);
        written.and_then(|()| self.pager().map_or(Ok(()), |pager| pager.write_changes(out)))
    }

    fn write_slice(
        &mut self,
        log: &mut ChangeLog,
        tables: &mut dyn Tables,
        out: &mut Changes,
    ) -> Result<()> {
        log.begin(out)?;
        let (mut records, mut changed) = (0, Vec::new());
        for (number, Table { section, unsaved, cached }) in self.tables.iter().enumerate() {
            records += (tables.count(number) + cached.evicted) as u64;
            changed.extend(section.filter(|_| unsaved.len() > 0).map(|section| (section, number)));
        }
        table_core::sort::sort_by_key(&mut changed, |(section, _)| *section);
        // In memory a value is paged while few rows change it, and made whole again when many do.
        let accesses = self.accesses.filter(|_| !self.is_on_disk());
        let paged_from =
            accesses.map(|count| SMALL_VALUE.max(count.saturating_mul(PAGED_ACCESS_BYTES)));
        self.pager
            .iter()
            .for_each(|pager| pager.set_whole_below(accesses.unwrap_or(0).saturating_mul(2)));
        if !changed.is_empty() {
            self.accesses = self.accesses.map(|count| count / 16);
        }
        for (section, table) in changed {
            while log.has_room(out)
                && let Some(position) = self.tables[table].unsaved.pop()
            {
                let (at, id) = ((table, position), RecordId { section, number: position as u64 });
                if !tables.holds(at) {
                    log.writer.copy(id, None);
                    continue;
                }
                let may_page = self.is_on_disk()
                    || paged_from
                        .is_some_and(|bytes| tables.has_heap() && tables.weigh(at).bytes > bytes);
                if may_page && self.pager.is_none() {
                    self.pager.insert(Arc::default()).track(Some(ChainId::random()), false)?;
                }
                if self.pager.is_none() {
                    log.writer.write(id, &mut |bytes| tables.store(at, bytes));
                    continue;
                }
                self.record.clear();
                if self.store(tables, at, may_page)? {
                    self.reload(tables, at)?;
                }
                let number = if self.is_on_disk() {
                    self.tables[table].cached.number(position)
                } else {
                    id.number
                };
                log.writer.copy(RecordId { section, number }, Some(&self.record));
            }
        }
        log.end(out, Some(records), self.unsaved());
        Ok(())
    }

    /// Adds an entry's record to `record`, and with `may_page` leaves its key in `key`. Returns whether the record
    /// has a collection in another form than the entry has.
    pub(super) fn store(&mut self, tables: &dyn Tables, at: At, may_page: bool) -> Result<bool> {
        let pager = self.pager.get_or_insert_default();
        if may_page {
            self.key.clear();
            tables.store_key(at, &mut self.key);
            pager.storing(&self.key, &mut || tables.store(at, &mut self.record));
        } else {
            tables.store(at, &mut self.record);
        }
        pager.take_conversion()
    }

    /// Reads an entry from `record` again, so that it has that one's form.
    fn reload(&mut self, tables: &mut dyn Tables, at: At) -> Result<()> {
        if self.is_on_disk() {
            self.tables[at.0].cached.note_change(at.1);
        }
        self.lend(tables, at)?;
        let pager = self.pager.get_or_insert_default();
        if pager.loading(|| pager.unloading(|| tables.reload(at, &self.record))) {
            Ok(())
        } else {
            Err(unreadable())
        }
    }

    /// What all entries count for, if that is kept.
    pub fn total(&self, weigh: &dyn Fn(At) -> Weight) -> Option<Weight> {
        let mut total = self.is_metered().then_some(self.weight)?;
        self.lent.inspect(|&(at, before)| total.replace(before, weigh(at)));
        Some(total)
    }
}
