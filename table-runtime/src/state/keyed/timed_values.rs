//! One value and one timer for each key. A key lives as long as its timer is set.

use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use table_core::Value;
use table_core::persist::{Persist, Shape};

use super::tables::{At, Figure, Tables, Weight};
use super::timeline::{Timeline, Timer};
use super::tracker::Tracker;
use super::{Slot, Stored, Timers, Values};
use crate::Result;
use crate::state::disk::OnDisk;
use crate::state::pager::Pager;
use crate::state::saved::{Changes, RecordId};
use crate::state::{
    ChainIds, HAS_DISK, KeyGroup, KeyMask, KeyedState, Precision, Setup, StateKind, StateSchema,
    Tracking, decode, hash, keyed_state,
};

/// A restore leaves up to this many slots empty, beyond one for each key, so that records keep their ids.
const EMPTY_SLOTS: usize = 4096;

/// In memory, timers name a key by its slot, and so copy nothing.
pub struct TimedValues<K: Value, V> {
    /// It is dropped first, which tells paged values that their pages go with the whole state.
    tracker: Option<Box<Tracker>>,
    slots: HashTable<Slot>,
    entries: Entries<K, V>,

    timers: Timeline<Slot>,
    /// That of the last timer.
    arrival: u64,
    seed: RandomState,
    /// On the disk backend it has all keys, since a slot does not outlive an eviction.
    on_disk: Option<OnDisk<Evictable<K, V>>>,
}

struct Entries<K, V> {
    list: Vec<(K, Timed<V>)>,
    /// A new key takes over the allocation of one that has gone.
    free: Vec<Slot>,
    figure: Option<Figure<V>>,
}

struct Evictable<K: Value, V> {
    values: Values<K, Timed<V>>,
    /// The records of the values say what these are, so they are not saved.
    timers: Timers<K>,
}

type Fire<'a, K, V> = dyn FnMut(i64, &K, &mut V) -> Result<Option<i64>> + 'a;

/// A timer's time and its arrival, which orders the timers of one time.
type Alarm = (i64, u64);

#[derive(Default)]
struct Timed<V> {
    value: V,
    due: Option<Alarm>,
    /// Timers that it has been moved forward from, the first one last. If it is due at such a time again, it
    /// has its old place among the keys of that time.
    passed_over: Vec<Alarm>,
}

table_core::persist! { [V: Persist] Timed<V> { value, due, passed_over } }

impl<V> Timed<V> {
    #[inline(always)]
    fn is_due_by(&self, time: i64) -> bool {
        self.due.is_some_and(|(due, _)| due <= time)
    }

    /// Makes it due at an earlier time. Returns the timer's arrival, if that is a new one.
    #[inline]
    fn wake_at(&mut self, time: i64, last_arrival: &mut u64) -> Option<u64> {
        if self.due.is_none() && self.passed_over.is_empty() {
            *last_arrival += 1;
            return Some(self.due.insert((time, *last_arrival)).1);
        }
        move_alarm(&mut self.due, &mut self.passed_over, time, last_arrival)
    }

    /// The timer has come. Returns whether it is one of this key's. If the key was due, it no longer is.
    #[inline]
    fn ring(&mut self, alarm: Alarm) -> bool {
        self.due.take_if(|due| *due == alarm).is_some()
            || self.passed_over.pop_if(|own| *own == alarm).is_some()
    }

    fn alarms(&self) -> Vec<Alarm> {
        self.due.iter().chain(&self.passed_over).copied().collect()
    }
}

fn move_alarm(
    due: &mut Option<Alarm>,
    passed_over: &mut Vec<Alarm>,
    time: i64,
    last_arrival: &mut u64,
) -> Option<u64> {
    if let Some(old) = due.take() {
        passed_over.insert(passed_over.partition_point(|other| *other > old), old);
    }
    if let Ok(at) = passed_over.binary_search_by(|(own, _)| time.cmp(own)) {
        *due = Some(passed_over.remove(at));
        return None;
    }
    *last_arrival += 1;
    Some(due.insert((time, *last_arrival)).1)
}

impl<K: Value, V: Stored> Tables for Entries<K, V> {
    fn len(&self, _: usize) -> usize {
        self.list.len()
    }

    fn count(&self, _: usize) -> usize {
        self.list.len() - self.free.len()
    }

    fn holds(&self, (_, position): At) -> bool {
        self.list[position].1.due.is_some()
    }

    fn weigh(&self, (_, position): At) -> Weight {
        let (key, Timed { value, .. }) = &self.list[position];
        let weight = Weight::of(key, value, &self.figure);
        Weight { bytes: weight.bytes + size_of::<(Timed<()>, Timer<Slot>)>(), ..weight }
    }

    fn store(&self, (_, position): At, out: &mut Vec<u8>) {
        self.list[position].store(out);
    }

    fn store_key(&self, (_, position): At, out: &mut Vec<u8>) {
        self.list[position].0.store(out);
    }

    fn reload(&mut self, (_, position): At, record: &[u8]) -> bool {
        decode(record).map(|entry| self.list[position] = entry).is_ok()
    }
}

impl<K: Value, V> Default for TimedValues<K, V> {
    fn default() -> Self {
        let (slots, timers, seed) = Default::default();
        let entries = Entries { list: Vec::new(), free: Vec::new(), figure: None };
        Self { slots, entries, timers, arrival: 0, seed, tracker: None, on_disk: None }
    }
}

/// Returns the outcome of an expression on the disk backend.
macro_rules! if_on_disk {
    ($on_disk:expr, |$own:pat_param| $outcome:expr) => {
        if HAS_DISK && let Some($own) = $on_disk {
            return $outcome;
        }
    };
}

impl<K: Value, V: Stored + Default> TimedValues<K, V> {
    /// In statistics, each value counts as `figure` entries and not as one. That must be quick.
    pub fn counting(figure: impl Fn(&V) -> usize + Send + 'static) -> Self {
        let mut own = Self::default();
        own.entries.figure = Some(Box::new(figure));
        own
    }

    #[inline(always)]
    pub fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        if_on_disk!(&mut self.on_disk, |own| own.find(key));
        let is_wanted = |slot: &Slot| K::same(self.entries.list[slot.0].0.lend(), key);
        Ok(self.slots.find(hash::<K>(&self.seed, key), is_wanted).copied())
    }

    /// Gives a new key the default value, and sets its timer.
    #[inline(never)]
    pub fn insert(&mut self, key: K::Ref<'_>, time: i64) -> Result<Slot> {
        let slot = match &mut self.on_disk {
            Some(own) if HAS_DISK => own.values.insert(key, Timed::default())?,
            _ => {
                let slot = self.entries.free.pop().unwrap_or(Slot(self.entries.list.len()));
                self.entries
                    .list
                    .resize_with(self.entries.list.len().max(slot.0 + 1), Default::default);
                self.entries.list[slot.0].0.assign(key);
                self.occupy(slot).map(|()| slot)?
            }
        };
        self.wake_by(slot, time).map(|()| slot)
    }

    /// The slot has just got its key.
    fn occupy(&mut self, slot: Slot) -> Result<()> {
        // As a `dyn`, it lets all types of keys share the code that grows the table.
        let rehash: &dyn Fn(&Slot) -> u64 =
            &|slot| hash::<K>(&self.seed, self.entries.list[slot.0].0.lend());
        self.slots.insert_unique(rehash(&slot), slot, rehash);
        self.tracker.as_mut().map_or(Ok(()), |tracker| tracker.add(&self.entries, (0, slot.0)))
    }

    fn remove(&mut self, slot: Slot) -> Result<()> {
        self.tracker
            .as_mut()
            .map_or(Ok(()), |tracker| tracker.vacate(&self.entries, (0, slot.0)))?;
        let (key, timed) = &mut self.entries.list[slot.0];
        if let Ok(found) =
            self.slots.find_entry(hash::<K>(&self.seed, key.lend()), |held| *held == slot)
        {
            found.remove();
        }
        *timed = Timed::default();
        self.entries.free.push(slot);
        Ok(())
    }

    #[inline(always)]
    fn timed(&self, slot: Slot) -> &Timed<V> {
        if_on_disk!(&self.on_disk, |own| own.values.get(slot));
        &self.entries.list[slot.0].1
    }

    #[inline(always)]
    fn entry_mut(&mut self, slot: Slot) -> Result<&mut (K, Timed<V>)> {
        match &mut self.tracker {
            None => {}
            Some(tracker) if tracker.is_metered() => tracker.change(&self.entries, (0, slot.0))?,
            Some(tracker) => tracker.mark((0, slot.0)),
        }
        Ok(&mut self.entries.list[slot.0])
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> &V {
        &self.timed(slot).value
    }

    /// The value counts as changed.
    #[inline(always)]
    #[expect(
        clippy::unnecessary_unwrap,
        reason = "`if let` would keep `self` borrowed for the other branch"
    )]
    pub fn get_mut(&mut self, slot: Slot) -> Result<&mut V> {
        if HAS_DISK && self.on_disk.is_some() {
            return Ok(&mut self
                .on_disk
                .as_mut()
                .expect("it is on disk")
                .values
                .get_mut(slot)?
                .value);
        }
        Ok(&mut self.entry_mut(slot)?.1.value)
    }

    /// Sets the key's timer, unless it is set for an earlier time.
    #[inline]
    pub fn wake_by(&mut self, slot: Slot, time: i64) -> Result<()> {
        if self.timed(slot).is_due_by(time) {
            return Ok(());
        }
        if_on_disk!(&mut self.on_disk, |own| own.wake_at(slot, time, &mut self.arrival));
        self.entry_mut(slot)?;
        if let Some(arrival) = self.entries.list[slot.0].1.wake_at(time, &mut self.arrival) {
            self.timers.push(Timer { time, arrival, item: slot });
        }
        Ok(())
    }

    /// No timer is set for an earlier time.
    #[inline]
    pub fn first_time(&self) -> Option<i64> {
        if_on_disk!(&self.on_disk, |own| own.timers.first_time());
        self.timers.first_time()
    }

    /// Calls `fire` for each timer up to `time`, in order. It returns the key's next time, or else
    /// the key is removed.
    #[inline]
    pub fn fire_until(
        &mut self,
        time: i64,
        mut fire: impl FnMut(i64, &K, &mut V) -> Result<Option<i64>>,
    ) -> Result<()> {
        if_on_disk!(&mut self.on_disk, |own| own.fire_until(time, &mut self.arrival, &mut fire));
        while let Some(Timer { time, arrival, item: slot }) = self.timers.pop_until(time) {
            // The timer may be that of an earlier key in this slot.
            if !self.entries.list[slot.0].1.ring((time, arrival)) {
                continue;
            }
            let (key, timed) = self.entry_mut(slot)?;
            if timed.due.is_none() {
                match fire(time, key, &mut timed.value)? {
                    Some(next) => self.wake_by(slot, next)?,
                    None => self.remove(slot)?,
                }
            }
        }
        Ok(())
    }

    fn total(&self, precision: Precision) -> Weight {
        let weigh =
            |at| if self.entries.holds(at) { self.entries.weigh(at) } else { Weight::default() };
        let kept =
            self.tracker.as_ref().and_then(|tracker| tracker.total(&|at| self.entries.weigh(at)));
        kept.unwrap_or_else(|| Weight::total(&[self.entries.list.len()], precision, &weigh))
    }

    fn set_tracker(&mut self, tracker: Option<Box<Tracker>>) {
        self.tracker = tracker;
        self.tracker.iter_mut().for_each(|tracker| tracker.open_table(0, Some(0)));
    }
}

impl<K: Value, V: Stored> Evictable<K, V> {
    #[inline(never)]
    fn find(&mut self, key: K::Ref<'_>) -> Result<Option<Slot>> {
        self.values.find(key)
    }

    #[inline(never)]
    fn wake_at(&mut self, slot: Slot, time: i64, last_arrival: &mut u64) -> Result<()> {
        let Some(arrival) = self.values.get_mut(slot)?.wake_at(time, last_arrival) else {
            return Ok(());
        };
        self.timers.add(Timer { time, arrival, item: K::own(self.values.key(slot)) })
    }

    #[inline(never)]
    fn fire_until(
        &mut self,
        time: i64,
        last_arrival: &mut u64,
        fire: &mut Fire<'_, K, V>,
    ) -> Result<()> {
        while let Some(Timer { time, arrival, item: key }) = self.timers.pop_timer_until(time)? {
            let Some(slot) = self.find(key.lend())? else { continue };
            let timed = self.values.get_mut(slot)?;
            if timed.ring((time, arrival)) && timed.due.is_none() {
                match fire(time, &key, &mut timed.value)? {
                    Some(next) => self.wake_at(slot, next, last_arrival)?,
                    None => drop(self.values.remove(slot)?),
                }
            }
        }
        Ok(())
    }
}

/// A record is a key, its value and its timers.
impl<K: Value, V: Stored + Default> KeyedState for TimedValues<K, V> {
    fn schema(&self) -> StateSchema {
        StateSchema {
            kind: StateKind::TimedValues,
            record: const { Shape::Struct(&[K::SHAPE, Timed::<V>::SHAPE]) },
        }
    }

    fn open(&mut self, setup: &Setup) {
        if !(HAS_DISK && setup.store.is_on_disk()) {
            return self.set_tracker(Tracker::open(setup));
        }
        let figure = self.entries.figure.take();
        let values = Values::counting(move |timed: &Timed<V>| {
            figure.as_ref().map_or(1, |own| own(&timed.value))
        });
        let own = self.on_disk.insert(OnDisk::new(Evictable { values, timers: Timers::default() }));
        own.values.open(setup);
        own.timers.open(setup);
    }

    fn clear(&mut self) {
        if_on_disk!(&mut self.on_disk, |own| {
            own.values.clear();
            own.timers.clear();
        });
        self.set_tracker(self.tracker.as_ref().and_then(|tracker| tracker.renewed()));
        (self.slots, self.entries.list, self.entries.free, self.timers) = Default::default();
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        if_on_disk!(&mut self.on_disk, |own| own.values.track(tracking));
        let tracker = self.tracker.get_or_insert_default();
        tracker.open_table(0, Some(0));
        let tracked = tracker.track(tracking, &|_| self.entries.list.len());
        self.tracker.take_if(|tracker| tracker.is_idle());
        tracked
    }

    fn chains(&self) -> Option<ChainIds> {
        if_on_disk!(&self.on_disk, |own| own.values.chains());
        self.tracker.as_ref()?.chains()
    }

    fn backlog(&self) -> u64 {
        if_on_disk!(&self.on_disk, |own| own.values.backlog());
        self.tracker.as_ref().map_or(0, |tracker| tracker.backlog())
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        if_on_disk!(&mut self.on_disk, |own| own.values.write_changes(out));
        self.tracker
            .as_mut()
            .map_or(Ok(()), |tracker| tracker.write_changes(&mut self.entries, out))
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        if_on_disk!(&mut self.on_disk, |own| {
            let (slot, keeps_id) = own.values.load_slot(id, record)?;
            for (time, arrival) in own.values.get(slot).alarms() {
                self.arrival = self.arrival.max(arrival);
                let item = K::own(own.values.key(slot));
                own.timers.add(Timer { time, arrival, item })?;
            }
            Ok(keeps_id)
        });
        let (entry, list): ((K, Timed<V>), _) = (decode(record)?, &mut self.entries.list);
        let keeps_id =
            (list.len() as u64..=(2 * self.slots.len() + EMPTY_SLOTS) as u64).contains(&id.number);
        let slot = Slot(if keeps_id { id.number as usize } else { list.len() });
        for (time, arrival) in entry.1.alarms() {
            self.arrival = self.arrival.max(arrival);
            self.timers.push(Timer { time, arrival, item: slot });
        }
        self.entries.free.extend((list.len()..slot.0).map(Slot));
        list.resize_with(slot.0, Default::default);
        list.push(entry);
        self.occupy(slot).map(|()| keeps_id)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<K>(record, mask)
    }

    fn pager(&mut self, wants_pages: bool) -> Option<Arc<Pager>> {
        if_on_disk!(&mut self.on_disk, |own| own.values.pager(wants_pages));
        let pager = Tracker::pager_for_restore(&mut self.tracker, wants_pages);
        self.tracker.iter_mut().for_each(|tracker| tracker.open_table(0, Some(0)));
        pager
    }

    fn size(&self) -> usize {
        if_on_disk!(&self.on_disk, |own| own.values.size() + own.timers.size());
        self.total(Precision::Quick).bytes
    }

    fn entries(&self, precision: Precision) -> usize {
        if_on_disk!(&self.on_disk, |own| own.values.entries(precision));
        self.total(precision).entries
    }
}

keyed_state!([K: Value, V: Stored + Default] TimedValues<K, V>);
