//! One value for each key in each window. A window is known by a time, and is removed as a whole.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use table_core::persist::Shape;
use table_core::{Form, Value};

use super::Stored;
use super::tables::{Figure, Tables, Typed, Weight};
use super::tracker::Tracker;
use crate::Result;
use crate::state::pager::Pager;
use crate::state::saved::{Changes, RecordId};
use crate::state::{
    ChainIds, Groups, HAS_DISK, KeyGroup, KeyMask, KeyedState, Precision, Setup, StateKind,
    StateSchema, Tracking, decode, keyed_state,
};

/// Stands for a window until that is removed.
#[derive(Clone, Copy, Default)]
pub struct WindowId(usize);

/// Each window has a table of keys. One that is removed leaves its allocations to the next.
#[derive(Default)]
pub struct Windows<K, V> {
    /// It is dropped first, which tells paged values that their pages go with the whole state.
    tracker: Option<Box<Tracker>>,
    directory: Directory,
    tables: Vec<Groups<K, V>>,
    /// Scratch for [`Windows::for_each_merged`].
    merged: Groups<K, V>,
    figure: Option<Figure<V>>,
}

/// Which table each window has. It is apart so that it is not compiled again for each type of key.
#[derive(Default)]
struct Directory {
    tables: BTreeMap<i64, usize>,
    first: Option<i64>,
    free_tables: Vec<usize>,
}

impl Directory {
    /// A new window gets a table that is free, or else the number of one that is still to be added.
    fn open(&mut self, window: i64, tracker: &mut Option<Box<Tracker>>) -> usize {
        let next = self.tables.len();
        self.first = Some(window.min(self.first.unwrap_or(window)));
        let table =
            *self.tables.entry(window).or_insert_with(|| self.free_tables.pop().unwrap_or(next));
        tracker.iter_mut().for_each(|tracker| tracker.open_table(table, Some(window)));
        table
    }

    /// Removes the first window, unless it is after `last`. Its table is free from then on.
    fn pop_until(&mut self, last: i64) -> Option<(i64, usize)> {
        self.first.filter(|first| *first <= last)?;
        let (window, table) = self.tables.pop_first()?;
        self.first = self.tables.keys().next().copied();
        self.free_tables.push(table);
        Some((window, table))
    }

    /// Tells a new tracker of all tables.
    fn show(&self, tracker: &mut Tracker) {
        self.free_tables.iter().for_each(|&table| tracker.open_table(table, None));
        self.tables.iter().for_each(|(&window, &table)| tracker.open_table(table, Some(window)));
    }

    fn tables_of(&self, windows: Range<i64>, latest_first: bool) -> impl Iterator<Item = usize> {
        let mut tables = self.tables.range(windows).map(|(_, table)| *table);
        std::iter::from_fn(move || if latest_first { tables.next_back() } else { tables.next() })
    }
}

/// Its entries, for the tracker. A method would borrow the tracker too.
macro_rules! typed {
    ($own:ident) => {
        Typed { tables: &mut $own.tables, figure: &$own.figure }
    };
}

impl<K: Value, V: Stored + Default> Windows<K, V> {
    /// In statistics, each value counts as `figure` entries and not as one. That must be quick.
    pub fn counting(figure: impl Fn(&V) -> usize + Send + 'static) -> Self {
        Self { figure: Some(Box::new(figure)), ..Self::default() }
    }

    /// Finds the window, or adds it.
    pub fn open(&mut self, window: i64) -> WindowId {
        let table = self.directory.open(window, &mut self.tracker);
        if table == self.tables.len() {
            self.tables.push(Groups::default());
        }
        WindowId(table)
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, WindowId(table): WindowId, key: K::Ref<'_>) -> Result<&mut V> {
        if self.tracker.as_ref().is_some_and(|tracker| tracker.is_metered()) {
            return self.get_metered(table, key);
        }
        let entries = &mut self.tables[table];
        let position = entries.position_or_default(key);
        if let Some(tracker) = &mut self.tracker {
            tracker.mark((table, position));
        }
        Ok(&mut entries.entries[position].1)
    }

    #[inline(never)]
    fn get_metered(&mut self, table: usize, key: K::Ref<'_>) -> Result<&mut V> {
        if HAS_DISK && let Some(tracker) = self.tracker.as_mut().filter(|own| own.is_on_disk()) {
            tracker.make_room(&mut typed!(self))?;
        }
        let (position, _) = self.find_metered(table, key)?;
        Ok(&mut self.tables[table].entries[position].1)
    }

    /// The position of a value that is about to be changed, and whether it is new. It evicts nothing.
    fn find_metered(&mut self, table: usize, key: K::Ref<'_>) -> Result<(usize, bool)> {
        let (tracker, mut found) =
            (self.tracker.get_or_insert_default(), self.tables[table].position(key));
        if HAS_DISK && tracker.is_on_disk() {
            found = tracker.fetch(&mut typed!(self), table, found, &|out| {
                K::store_ref(key, Form::Canonical, out)
            })?;
        }
        if let Some(position) = found {
            return tracker.change(&typed!(self), (table, position)).map(|()| (position, false));
        }
        let position = self.tables[table].push((K::own(key), V::default()));
        tracker.add(&typed!(self), (table, position)).map(|()| (position, true))
    }

    #[inline(always)]
    pub fn first_window(&self) -> Option<i64> {
        self.directory.first
    }

    /// Removes the windows up to `last` in order, and visits the keys of each in the order of their insertion.
    pub fn remove_until(
        &mut self,
        last: i64,
        mut visit: impl FnMut(i64, &K, &V) -> Result<()>,
    ) -> Result<()> {
        while let Some((window, table)) = self.directory.pop_until(last) {
            self.drain(table, |key, value| visit(window, key, value))?;
        }
        Ok(())
    }

    #[inline]
    fn drain(&mut self, table: usize, mut visit: impl FnMut(&K, &V) -> Result<()>) -> Result<()> {
        if HAS_DISK && self.tracker.as_ref().is_some_and(|tracker| tracker.has_spilled(table)) {
            self.drain_from_disk(table, &mut visit)?;
        }
        for (key, value) in self.tables[table].entries() {
            visit(key, value)?;
        }
        let Some(tracker) = &mut self.tracker else {
            self.tables[table].clear();
            return Ok(());
        };
        tracker.close_table(&typed!(self), table)?;
        match tracker.is_metered() {
            // Nobody would count the memory that it kept.
            true => self.tables[table] = Groups::default(),
            false => self.tables[table].clear(),
        }
        Ok(())
    }

    fn drain_from_disk(
        &mut self,
        table: usize,
        visit: &mut dyn FnMut(&K, &V) -> Result<()>,
    ) -> Result<()> {
        let tracker = self.tracker.get_or_insert_default();
        let mut scan = tracker.scan_in_order(&mut typed!(self), table)?;
        while let Some(position) = tracker.admit_next(&mut typed!(self), table, &mut scan)? {
            let (key, value) = &self.tables[table].entries[position];
            visit(key, value)?;
            tracker.discard(&typed!(self), table)?;
            self.tables[table].remove(position);
        }
        Ok(())
    }

    /// Merges the values that each key has in these windows, from the first window or from the
    /// latest, and visits the keys in the order in which that has met them.
    pub fn for_each_merged(
        &mut self,
        windows: Range<i64>,
        latest_first: bool,
        mut merge: impl FnMut(&mut V, &V) -> Result<()>,
        mut visit: impl FnMut(&K, &V) -> Result<()>,
    ) -> Result<()>
    where
        V: Clone,
    {
        let tables = || self.directory.tables_of(windows.clone(), latest_first);
        if HAS_DISK
            && self.tracker.as_ref().is_some_and(|own| tables().any(|table| own.has_spilled(table)))
        {
            return self.merge_on_disk(tables().collect(), &mut merge, &mut visit);
        }
        for table in tables() {
            for (key, value) in self.tables[table].entries() {
                let (known, position) =
                    (self.merged.len(), self.merged.position_or_default(key.lend()));
                let whole = &mut self.merged.entries[position].1;
                if position == known { whole.clone_from(value) } else { merge(whole, value)? }
            }
        }
        self.merged.entries().iter().try_for_each(|(key, whole)| visit(key, whole))?;
        self.merged.clear();
        Ok(())
    }

    /// The merged values have a table like a window's, so that they can be evicted too.
    fn merge_on_disk(
        &mut self,
        tables: Vec<usize>,
        merge: &mut dyn FnMut(&mut V, &V) -> Result<()>,
        visit: &mut dyn FnMut(&K, &V) -> Result<()>,
    ) -> Result<()>
    where
        V: Clone,
    {
        let merged = self.directory.free_tables.pop().unwrap_or(self.tables.len());
        self.tables.resize_with(self.tables.len().max(merged + 1), Groups::default);
        self.tracker.get_or_insert_default().open_table(merged, None);
        for table in tables {
            let mut scan =
                self.tracker.get_or_insert_default().scan_in_order(&mut typed!(self), table)?;
            while let Some(from) = self.tracker.get_or_insert_default().admit_next(
                &mut typed!(self),
                table,
                &mut scan,
            )? {
                let key = self.tables[table].entries[from].0.clone();
                let (to, is_new) = self.find_metered(merged, key.lend())?;
                let before = typed!(self).weigh((table, from));
                let [wholes, parts] =
                    self.tables.get_disjoint_mut([merged, table]).expect("the tables differ");
                let (whole, value) = (&mut wholes.entries[to].1, &parts.entries[from].1);
                if is_new {
                    whole.clone_from(value)
                } else {
                    merge(whole, value)?
                }
                self.tracker.get_or_insert_default().reweigh(&typed!(self), (table, from), before);
            }
        }
        self.directory.free_tables.push(merged);
        self.drain(merged, visit)
    }

    fn total(&self, precision: Precision) -> Weight {
        let weigh = |(table, position): (usize, usize)| {
            let (key, value) = &self.tables[table].entries[position];
            Weight::of(key, value, &self.figure)
        };
        let kept = self.tracker.as_ref().and_then(|tracker| tracker.total(&weigh));
        kept.unwrap_or_else(|| {
            Weight::total(
                &self.tables.iter().map(Groups::len).collect::<Vec<_>>(),
                precision,
                &weigh,
            )
        })
    }
}

/// A record is a key and its value. Its id has the window.
impl<K: Value, V: Stored + Default> KeyedState for Windows<K, V> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::Windows,
            record: const { Shape::Struct(&[K::SHAPE, V::SHAPE]) },
        }
    }

    fn open(&mut self, setup: &Setup) {
        self.tracker = Tracker::open(setup);
    }

    fn clear(&mut self) {
        self.tracker = self.tracker.as_ref().and_then(|tracker| tracker.renewed());
        (self.directory, self.tables) = Default::default();
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        let tracker = self.tracker.get_or_insert_default();
        self.directory.show(tracker);
        let tracked = tracker.track(tracking, &|table| self.tables[table].len());
        self.tracker.take_if(|tracker| tracker.is_idle());
        tracked
    }

    fn chains(&self) -> Option<ChainIds> {
        self.tracker.as_ref()?.chains()
    }

    fn backlog(&self) -> u64 {
        self.tracker.as_ref().map_or(0, |tracker| tracker.backlog())
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        self.tracker
            .as_mut()
            .map_or(Ok(()), |tracker| tracker.write_changes(&mut typed!(self), out))
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        let WindowId(table) = Windows::open(self, id.section);
        let keeps_id = match &mut self.tracker {
            Some(tracker) if HAS_DISK && tracker.is_on_disk() => {
                tracker.make_room(&mut typed!(self))?;
                tracker.use_id(table, id)
            }
            _ => id.number == self.tables[table].len() as u64,
        };
        let position = self.tables[table].push(decode(record)?);
        if let Some(tracker) = &mut self.tracker {
            tracker.add(&typed!(self), (table, position))?;
        }
        Ok(keeps_id)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<K>(record, mask)
    }

    fn pager(&mut self, wants_pages: bool) -> Option<Arc<Pager>> {
        Tracker::pager_for_restore(&mut self.tracker, wants_pages)
    }

    fn size(&self) -> usize {
        self.total(Precision::Quick).bytes
    }

    fn entries(&self, precision: Precision) -> usize {
        self.total(precision).entries
    }
}

keyed_state!([K: Value, V: Stored + Default] Windows<K, V>);
