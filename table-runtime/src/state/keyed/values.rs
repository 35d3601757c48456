//! One value for each key.

use std::sync::Arc;

use table_core::persist::{Persist, Shape};
use table_core::{Form, Lend, Value};

use super::bits::Bits;
use super::cache::Scan;
use super::tables::{Figure, Typed, Weight};
use super::tracker::Tracker;
use super::{Slot, Stored};
use crate::Result;
use crate::state::pager::Pager;
use crate::state::saved::{Changes, RecordId};
use crate::state::{
    ChainIds, Groups, HAS_DISK, Indexer, KeyGroup, KeyMask, KeyedState, Ordered, Packed, Precision,
    Setup, StateKind, StateSchema, Tracking, decode, keyed_state,
};

/// The values lie side by side, under packed keys.
pub struct Values<K: Value, V> {
    /// It is dropped first, which tells paged values that their pages go with the whole state.
    tracker: Option<Box<Tracker>>,
    map: Groups<Packed<K>, V>,
    figure: Option<Figure<V>>,
    /// It is there while many records are loaded.
    indexer: Option<Box<Indexer>>,
}

/// What a sweep has made of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Same,
    Changed,
    Removed,
}

impl<K: Value, V> Default for Values<K, V> {
    fn default() -> Self {
        Self { tracker: None, map: Groups::default(), figure: None, indexer: None }
    }
}

/// Its entries, for the tracker. A method would borrow the tracker too.
macro_rules! typed {
    ($own:ident) => {
        Typed { tables: std::slice::from_mut(&mut $own.map), figure: &$own.figure }
    };
}

impl<K: Value, V: Stored> Values<K, V> {
    /// In statistics, each value counts as `figure` entries and not as one. That must be quick.
    pub fn counting(figure: impl Fn(&V) -> usize + Send + 'static) -> Self {
        Self { figure: Some(Box::new(figure)), ..Self::default() }
    }

    #[inline(always)]
    fn is_on_disk(&self) -> bool {
        self.tracker.as_ref().is_some_and(|tracker| tracker.is_on_disk())
    }

    #[inline(always)]
    pub fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        if HAS_DISK && self.is_on_disk() {
            return self.fetch(key);
        }
        let Some(position) = self.map.position(key) else { return Ok(None) };
        Ok(Some(Slot(position)))
    }

    #[inline(never)]
    fn fetch(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        let Some(tracker) = &mut self.tracker else { return Ok(None) };
        tracker.make_room(&mut typed!(self))?;
        let (position, key) =
            (self.map.position(key), |out: &mut _| K::store_ref(key, Form::Canonical, out));
        Ok(tracker.fetch(&mut typed!(self), 0, position, &key)?.map(Slot))
    }

    /// The key must be new.
    #[inline]
    pub fn insert(&mut self, key: K::Ref<'_>, value: V) -> Result<Slot> {
        self.add((Packed::new(key), value))
    }

    #[inline]
    fn add(&mut self, entry: (Packed<K>, V)) -> Result<Slot> {
        if HAS_DISK && let Some(tracker) = self.tracker.as_mut().filter(|own| own.is_on_disk()) {
            tracker.make_room(&mut typed!(self))?;
        }
        let position = self.map.push(entry);
        self.track_added(position)
    }

    #[inline]
    fn track_added(&mut self, position: usize) -> Result<Slot> {
        if let Some(tracker) = &mut self.tracker {
            tracker.add(&typed!(self), (0, position))?;
        }
        Ok(Slot(position))
    }

    #[inline(always)]
    pub fn key(&self, slot: Slot) -> K::Ref<'_> {
        self.map.entries[slot.0].0.lend()
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> &V {
        &self.map.entries[slot.0].1
    }

    /// The value counts as changed.
    #[inline(always)]
    pub fn get_mut(&mut self, slot: Slot) -> Result<&mut V> {
        match &mut self.tracker {
            None => {}
            Some(tracker) if tracker.is_metered() => tracker.change(&typed!(self), (0, slot.0))?,
            Some(tracker) => tracker.mark((0, slot.0)),
        }
        Ok(&mut self.map.entries[slot.0].1)
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, key: K::Ref<'_>) -> Result<&mut V>
    where
        V: Default,
    {
        let slot = match self.find(key)? {
            Some(slot) => slot,
            None => self.insert(key, V::default())?,
        };
        self.get_mut(slot)
    }

    pub fn remove(&mut self, slot: Slot) -> Result<V> {
        if let Some(tracker) = &mut self.tracker {
            tracker.swap_remove(&mut typed!(self), (0, slot.0))?;
        }
        Ok(self.map.remove(slot.0))
    }

    /// How many keys it has.
    pub fn count(&self) -> usize {
        self.map.len() + self.tracker.as_ref().map_or(0, |tracker| tracker.evicted(0))
    }

    /// Shows `judge` each value, in no order. With `keeps_order`, the values that stay keep the order of
    /// their insertion, which may cost a checkpoint all of them.
    pub fn sweep(
        &mut self,
        keeps_order: bool,
        judge: &mut dyn FnMut(&mut V) -> Result<Fate>,
    ) -> Result<()> {
        if HAS_DISK && let Some(tracker) = self.tracker.as_mut().filter(|own| own.has_spilled(0)) {
            let mut scan = tracker.scan(&mut typed!(self), 0)?;
            while let Some(slot) = self.admit_next(&mut scan)? {
                if self.judge(slot, judge)? == Fate::Removed {
                    self.remove(slot)?;
                }
            }
            return Ok(());
        }
        let mut removed = Bits::default();
        for position in 0..self.map.len() {
            if self.judge(Slot(position), judge)? == Fate::Removed {
                removed.insert(position);
            }
        }
        if let Some(tracker) = &mut self.tracker {
            if !keeps_order && !tracker.is_on_disk() {
                return removed
                    .iter()
                    .rev()
                    .try_for_each(|position| self.remove(Slot(position)).map(drop));
            }
            tracker.remove_all(&mut typed!(self), 0, &removed)?;
        }
        let mut positions = 0..;
        self.map
            .retain(&mut || positions.next().is_some_and(|position| !removed.contains(position)));
        Ok(())
    }

    fn judge(&mut self, slot: Slot, judge: &mut dyn FnMut(&mut V) -> Result<Fate>) -> Result<Fate> {
        if let Some(tracker) = &mut self.tracker {
            tracker.lend(&typed!(self), (0, slot.0))?;
        }
        let fate = judge(&mut self.map.entries[slot.0].1)?;
        if fate == Fate::Changed {
            self.get_mut(slot)?;
        }
        Ok(fate)
    }

    fn admit_next(&mut self, scan: &mut Scan) -> Result<Option<Slot>> {
        let Some(tracker) = &mut self.tracker else { return Ok(None) };
        Ok(tracker.admit_next(&mut typed!(self), 0, scan)?.map(Slot))
    }

    fn visit_scan(
        &mut self,
        mut scan: Scan,
        visit: &mut dyn FnMut(K::Ref<'_>, &V) -> Result<()>,
    ) -> Result<()> {
        while let Some(slot) = self.admit_next(&mut scan)? {
            visit(self.key(slot), self.get(slot))?;
        }
        Ok(())
    }

    /// Visits the keys in the order of their insertion, if none has been [removed](Self::remove).
    pub fn for_each(&mut self, mut visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>) -> Result<()> {
        if HAS_DISK && let Some(tracker) = self.tracker.as_mut().filter(|own| own.has_spilled(0)) {
            let scan = tracker.scan_in_order(&mut typed!(self), 0)?;
            return self.visit_scan(scan, &mut visit);
        }
        self.map.entries.iter().try_for_each(|(key, value)| visit(key.lend(), value))
    }

    /// Visits the keys from the least to the greatest.
    pub fn for_each_by_key(
        &mut self,
        mut visit: impl FnMut(K::Ref<'_>, &V) -> Result<()>,
    ) -> Result<()> {
        if HAS_DISK && let Some(tracker) = self.tracker.as_mut().filter(|own| own.has_spilled(0)) {
            let scan = tracker
                .scan_sorted(&mut typed!(self), 0, |own| Ordered::<K>::load(&mut &*own.record))?;
            return self.visit_scan(scan, &mut visit);
        }
        let mut entries: Vec<_> = self.map.entries.iter().collect();
        entries.sort_unstable_by(|left, right| K::order(left.0.lend(), right.0.lend()));
        entries.into_iter().try_for_each(|(key, value)| visit(key.lend(), value))
    }

    fn total(&self, precision: Precision) -> Weight {
        let weigh = |(_, position): (usize, usize)| {
            let (key, value) = &self.map.entries[position];
            Weight::of(key, value, &self.figure)
        };
        let kept = self.tracker.as_ref().and_then(|tracker| tracker.total(&weigh));
        kept.unwrap_or_else(|| Weight::total(&[self.map.len()], precision, &weigh))
    }

    fn set_tracker(&mut self, tracker: Option<Box<Tracker>>) {
        self.tracker = tracker;
        self.tracker.iter_mut().for_each(|tracker| tracker.open_table(0, Some(0)));
    }

    /// As [`KeyedState::load`], and returns the entry's slot too.
    pub(super) fn load_slot(&mut self, id: RecordId, record: &[u8]) -> Result<(Slot, bool)> {
        let keeps_id = match &mut self.tracker {
            Some(tracker) if HAS_DISK && tracker.is_on_disk() => tracker.use_id(0, id),
            _ => id.number == self.map.len() as u64,
        };
        let entry = decode(record)?;
        let Some(indexer) = &mut self.indexer else { return Ok((self.add(entry)?, keeps_id)) };
        let position = self.map.push_in_bulk(entry, indexer);
        Ok((self.track_added(position)?, keeps_id))
    }
}

/// A record is a key and its value.
impl<K: Value, V: Stored> KeyedState for Values<K, V> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::Values,
            record: const { Shape::Struct(&[K::SHAPE, V::SHAPE]) },
        }
    }

    fn open(&mut self, setup: &Setup) {
        self.set_tracker(Tracker::open(setup));
    }

    fn clear(&mut self) {
        self.set_tracker(self.tracker.as_ref().and_then(|tracker| tracker.renewed()));
        self.map = Groups::default();
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        let tracker = self.tracker.get_or_insert_default();
        tracker.open_table(0, Some(0));
        let tracked = tracker.track(tracking, &|_| self.map.len());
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

    fn begin_load(&mut self, records: usize) {
        if !self.is_on_disk() {
            self.indexer = self.map.begin_bulk(records).map(Box::new);
        }
        // Under a memory limit, a state that is too large must be refused before it has the memory.
        if !self.tracker.as_ref().is_some_and(|tracker| tracker.is_metered()) {
            self.map.prefault();
        }
    }

    fn end_load(&mut self) {
        if let Some(indexer) = self.indexer.take() {
            self.map.end_bulk(*indexer);
        }
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        Ok(self.load_slot(id, record)?.1)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<K>(record, mask)
    }

    fn pager(&mut self, wants_pages: bool) -> Option<Arc<Pager>> {
        let pager = Tracker::pager_for_restore(&mut self.tracker, wants_pages);
        self.tracker.iter_mut().for_each(|tracker| tracker.open_table(0, Some(0)));
        pager
    }

    fn size(&self) -> usize {
        self.total(Precision::Quick).bytes
    }

    fn entries(&self, precision: Precision) -> usize {
        if self.figure.is_some() { self.total(precision).entries } else { self.count() }
    }
}

keyed_state!([K: Value, V: Stored] Values<K, V>);
