//! Rows that wait for a time, each of which starts with its key. Those of one time keep their order.

use std::sync::Arc;

use table_core::Value;

use super::timeline::{Timeline, Timer};
use crate::Result;
use crate::state::budget::Account;
use crate::state::disk::SortedRuns;
use crate::state::saved::{ChangeLog, Changes, RecordId};
use crate::state::{
    ChainIds, HAS_DISK, KeyGroup, KeyMask, KeyedState, Precision, Setup, StateKind, StateSchema,
    Tracking, decode, keyed_state,
};

#[derive(Default)]
pub struct Timers<R> {
    /// The timers that no checkpoint has. In a job without checkpoints, those are all that are in memory.
    unsaved: Timeline<R>,
    /// `None` in a job that has no checkpoints and no limit.
    rest: Option<Box<Rest<R>>>,
    /// That of the last timer.
    arrival: u64,
    /// The id of the last record that was loaded.
    loaded: Option<RecordId>,
    /// Whether they only serve other state, and so do not count in statistics.
    is_auxiliary: bool,
}

#[derive(Default)]
struct Rest<R> {
    saved: Timeline<R>,
    /// Those that have left memory, as records. The change log has them all.
    evicted: Option<SortedRuns<(RecordId, Vec<u8>)>>,
    log: Option<ChangeLog>,
    account: Option<Account>,
}

fn size_of_timer<R: Value>(timer: &Timer<R>) -> usize {
    size_of_val(timer) + timer.item.heap_size()
}

impl<R: Value> Timers<R> {
    pub fn auxiliary() -> Self {
        Self { is_auxiliary: true, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, time: i64, row: R) -> Result<()> {
        self.arrival += 1;
        self.add(Timer { time, arrival: self.arrival, item: row })
    }

    #[inline]
    pub(super) fn add(&mut self, timer: Timer<R>) -> Result<()> {
        if self.rest.as_ref().is_some_and(|rest| rest.account.is_some()) {
            return self.add_metered(timer);
        }
        self.unsaved.push(timer);
        Ok(())
    }

    #[inline(never)]
    fn add_metered(&mut self, timer: Timer<R>) -> Result<()> {
        let bytes = size_of_timer(&timer);
        self.unsaved.push(timer);
        let Some(Rest { saved, evicted, log, account: Some(account) }) = self.rest.as_deref_mut()
        else {
            return Ok(());
        };
        account.set(account.bytes() + bytes)?;
        if !(HAS_DISK && account.must_evict()) {
            return Ok(());
        }
        let (mut unsaved, mut saved) = (std::mem::take(&mut self.unsaved), std::mem::take(saved));
        let by_id = || Arc::new(|left: &(RecordId, _), right: &(RecordId, _)| left.0.cmp(&right.0));
        evicted.get_or_insert_with(|| SortedRuns::new(account.store().clone(), by_id())).add(
            &mut || {
                let is_saved = is_before(saved.first_id(), unsaved.first_id());
                let Some(timer) =
                    if is_saved { &mut saved } else { &mut unsaved }.pop_until(i64::MAX)
                else {
                    return Ok(None);
                };
                let mut record = Vec::new();
                timer.item.store(&mut record);
                log.as_mut()
                    .filter(|_| !is_saved)
                    .map_or(Ok(()), |log| log.hold(timer.id(), Some(&record)))?;
                Ok(Some((timer.id(), record)))
            },
        )?;
        account.set(0)
    }

    #[inline]
    pub fn first_time(&self) -> Option<i64> {
        match &self.rest {
            None => self.unsaved.first_time(),
            Some(rest) => rest
                .first_id()
                .into_iter()
                .chain(self.unsaved.first_id())
                .min()
                .map(|id| id.section),
        }
    }

    /// The first row, unless its time is after `time`.
    #[inline]
    pub fn pop_until(&mut self, time: i64) -> Result<Option<(i64, R)>> {
        Ok(self.pop_timer_until(time)?.map(|timer| (timer.time, timer.item)))
    }

    #[inline]
    pub(super) fn pop_timer_until(&mut self, time: i64) -> Result<Option<Timer<R>>> {
        match &mut self.rest {
            None => Ok(self.unsaved.pop_until(time)),
            Some(rest) => rest.pop_until(&mut self.unsaved, time),
        }
    }

    /// Fills `peers` with all rows of the first time, unless that is after `time`, and returns it.
    #[inline]
    pub fn pop_peers_until(&mut self, time: i64, peers: &mut Vec<R>) -> Result<Option<i64>> {
        peers.clear();
        let Some(first) = self.first_time().filter(|first| *first <= time) else { return Ok(None) };
        while let Some((_, row)) = self.pop_until(first)? {
            peers.push(row);
        }
        Ok(Some(first))
    }

    pub fn count(&self) -> usize {
        let of_rest =
            |rest: &Rest<R>| rest.saved.len() + rest.evicted.as_ref().map_or(0, SortedRuns::len);
        self.unsaved.len() + self.rest.as_deref().map_or(0, of_rest)
    }
}

/// `None` comes after all ids.
#[inline]
fn is_before(id: Option<RecordId>, other: Option<RecordId>) -> bool {
    id.is_some_and(|id| other.is_none_or(|other| id < other))
}

impl<R: Value> Rest<R> {
    #[inline]
    fn first_evicted(&self) -> Option<RecordId> {
        self.evicted.as_ref()?.first().map(|(id, _)| *id)
    }

    #[inline]
    fn first_id(&self) -> Option<RecordId> {
        self.saved.first_id().into_iter().chain(self.first_evicted()).min()
    }

    #[inline(never)]
    fn pop_until(&mut self, unsaved: &mut Timeline<R>, time: i64) -> Result<Option<Timer<R>>> {
        let timer = match self.first_id().filter(|id| is_before(Some(*id), unsaved.first_id())) {
            None => unsaved.pop_until(time),
            Some(id) if id.section > time => None,
            Some(id) => {
                // Timers leave in the order of their ids, so all that are saved before this one have left.
                self.log.as_mut().map_or(Ok(()), |log| log.remove_before(id.next()))?;
                if HAS_DISK
                    && self.first_evicted() == Some(id)
                    && let Some(evicted) = &mut self.evicted
                    && let Some((_, record)) = evicted.pop()?
                {
                    return Ok(Some(Timer {
                        time: id.section,
                        arrival: id.number,
                        item: decode(&record)?,
                    }));
                }
                self.saved.pop_until(time)
            }
        };
        if let Some((account, timer)) = self.account.as_mut().zip(timer.as_ref()) {
            account.set(account.bytes() - size_of_timer(timer))?;
        }
        Ok(timer)
    }
}

/// A record is a row. Its id has its time and its arrival.
impl<R: Value> KeyedState for Timers<R> {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Timers, record: R::SHAPE }
    }

    fn open(&mut self, setup: &Setup) {
        self.rest = setup
            .account()
            .map(|account| Box::new(Rest { account: Some(account), ..Rest::default() }));
    }

    fn clear(&mut self) {
        (self.unsaved, self.loaded) = Default::default();
        if let Some(Rest { saved, evicted, log, account }) = self.rest.as_deref_mut() {
            (*saved, *evicted) = Default::default();
            super::reset(log, account);
        }
    }

    fn track(&mut self, tracking: Tracking) -> Result<()> {
        let Rest { saved, evicted, log, account } = &mut **self.rest.get_or_insert_default();
        *log = super::change_log(tracking, account.as_ref());
        match tracking {
            Tracking::After(_) => saved.append(&mut self.unsaved),
            Tracking::Off | Tracking::Anew | Tracking::Once => self.unsaved.append(saved),
        }
        if HAS_DISK && let (true, Some(evicted), Some(log)) = (tracking.is_anew(), evicted, log) {
            evicted.for_each(&mut |(id, record)| log.hold(*id, Some(record)))?;
        }
        self.rest.take_if(|rest| rest.log.is_none() && rest.account.is_none());
        Ok(())
    }

    fn chains(&self) -> Option<ChainIds> {
        super::chains(&self.rest.as_ref()?.log)
    }

    fn backlog(&self) -> u64 {
        self.rest
            .as_ref()
            .and_then(|rest| rest.log.as_ref())
            .map_or(0, |log| log.backlog() + self.unsaved.len() as u64)
    }

    fn write_changes(&mut self, out: &mut Changes) -> Result<()> {
        let count = self.count() as u64;
        let Some(Rest { saved, log: Some(log), .. }) = self.rest.as_deref_mut() else {
            return Ok(());
        };
        log.begin(out)?;
        while log.has_room(out)
            && let Some(timer) = self.unsaved.pop_until(i64::MAX)
        {
            log.writer.write(timer.id(), &mut |bytes| timer.item.store(bytes));
            saved.push(timer);
        }
        log.end(out, Some(count), self.unsaved.len() as u64);
        Ok(())
    }

    fn load(&mut self, id: RecordId, record: &[u8]) -> Result<bool> {
        // The timers of several copies can have the same id.
        let own = id.max(self.loaded.map_or(id, RecordId::next));
        (self.loaded, self.arrival) = (Some(own), self.arrival.max(own.number));
        self.add(Timer { time: own.section, arrival: own.number, item: decode(record)? })
            .map(|()| own == id)
    }

    fn key_group(&self, record: &[u8], mask: KeyMask) -> Option<KeyGroup> {
        super::key_group::<R>(record, mask)
    }

    fn size(&self) -> usize {
        match self.rest.as_deref() {
            Some(Rest { account: Some(account), .. }) => account.bytes(),
            rest => self.unsaved.heap_size() + rest.map_or(0, |rest| rest.saved.heap_size()),
        }
    }

    fn entries(&self, _: Precision) -> usize {
        if self.is_auxiliary { 0 } else { self.count() }
    }
}

keyed_state!([R: Value] Timers<R>);
