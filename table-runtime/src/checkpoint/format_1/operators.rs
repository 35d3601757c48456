//! Turns the bytes of an operator in format 1 into a snapshot.
//!
//! Format 1 has an operator's fields end to end, mostly in the order of today's states, and after
//! them those of its copy on the next worker. It has neither schemas nor key groups.

use std::collections::HashMap;

use table_core::persist::{Persist, Shape};
use table_core::sort::sort_by_key;
use table_core::temporal::Zone;
use table_core::{ChangeKind, Timestamp};

use super::decimals::Rescaling;
use super::values::ValueReader;
use crate::Result;
use crate::flow::Watermark;
use crate::flow::time::Mover;
use crate::state::saved::{RecordId, RunWriter, Snapshot};
use crate::state::{StateKind, StateSchema, unreadable};

/// How an operator's fields in format 1 differ from its states. The planner says which applies.
#[derive(Clone, Copy)]
pub enum OperatorLayout {
    Plain,
    /// Release 0.1 ignored its `STATE_TTL` hint, so its entries have no stamps.
    Unstamped,
    /// A lookup join, or the numbering of rows. It did not remember what it had emitted.
    WithoutEmitted,
    AppendJoin,
    BatchAggregate,
    BatchSetOperation,
    Hop,
    /// An inner, outer, semi or anti join of rows that can change.
    RegularJoin,
    /// Session windows had the times of this zone's wall clock, and have instants now.
    Sessions {
        gap: i64,
        zone: &'static str,
    },
    TemporalJoin,
    Watermarks,
    /// The aggregate, join or Top-N of tumbling windows.
    Windows,
}

/// `now` is the processing time, at which a new time to live starts.
pub(super) fn convert(
    bytes: &[u8],
    (layout, rescaling): (OperatorLayout, Option<&'static Rescaling>),
    schemas: &[StateSchema],
    now: i64,
) -> Result<Snapshot> {
    let missing_stamp = matches!(layout, OperatorLayout::Unstamped).then_some(now);
    let input = ValueReader { bytes, rescaling, missing_stamp };
    let mut converter = Converter {
        input,
        schemas,
        state: 0,
        snapshot: Snapshot::empty(schemas),
        writers: schemas.iter().map(|_| RunWriter::default()).collect(),
        records: 0,
    };
    loop {
        converter.state = 0;
        converter.one_copy(layout)?;
        if converter.input.bytes.is_empty() {
            break;
        }
    }
    for (state, writer) in
        converter.writers.into_iter().enumerate().filter(|(_, writer)| writer.records() > 0)
    {
        converter.snapshot.add_records(state, writer)?;
    }
    Ok(converter.snapshot)
}

struct Converter<'a> {
    input: ValueReader<'a>,
    schemas: &'a [StateSchema],
    /// The state that is being filled.
    state: usize,
    snapshot: Snapshot,
    /// For each state, its keyed records.
    writers: Vec<RunWriter>,
    /// How many there have been, which is the number in the next id.
    records: u64,
}

/// A key and its value, and the time for which its timer is set.
type TimedEntry = (Vec<u8>, Vec<u8>, Option<i64>);

/// A time, and the slot that it is set for.
type Timer = (i64, usize);

impl Converter<'_> {
    fn one_copy(&mut self, layout: OperatorLayout) -> Result<()> {
        match layout {
            OperatorLayout::Plain | OperatorLayout::Unstamped => {}
            OperatorLayout::WithoutEmitted => self.state += 2,
            OperatorLayout::AppendJoin => {
                for side in 0..2 {
                    self.list(0, Some(side))?;
                    self.state += 1;
                }
            }
            OperatorLayout::BatchAggregate => {
                // A global aggregate had its one group until its input ended.
                let has_ended = self.input.bytes.first() == Some(&0);
                self.plain()?;
                self.unkeyed(&has_ended);
            }
            OperatorLayout::BatchSetOperation => {
                // It counted neither expired rows, which come after its rows, nor unmatched retractions, which come last.
                self.plain()?;
                self.state += 1;
                (0..4).try_for_each(|_watermark| self.plain())?;
                self.state += 1;
            }
            OperatorLayout::Hop => self.slices()?,
            OperatorLayout::RegularJoin => {
                let _is_indexed: bool = self.input.read()?;
                self.plain()?;
                for _side in 0..2 {
                    self.plain()?;
                    let _entries: usize = self.input.read()?;
                    self.plain()?;
                    self.plain()?;
                }
            }
            OperatorLayout::Sessions { gap, zone } => self.sessions(gap, &Zone::checked(zone))?,
            OperatorLayout::TemporalJoin => self.temporal_join()?,
            OperatorLayout::Watermarks => {
                let watermark: Watermark = self.input.read()?;
                // The rows were not numbered, and none was counted as too far ahead.
                self.unkeyed(&(watermark, Mover::Checkpoint, i64::MIN));
                self.state += 1;
            }
            OperatorLayout::Windows => self.windows()?,
        }
        while self.state < self.schemas.len() {
            self.plain()?;
        }
        Ok(())
    }

    fn schema(&self) -> Result<StateSchema> {
        self.schemas.get(self.state).copied().ok_or_else(unreadable)
    }

    /// The fields of the current state's records.
    fn fields<const N: usize>(&self) -> Result<[Shape; N]> {
        self.schema()?.record.parts().try_into().map_err(|_| unreadable())
    }

    fn value(&mut self, shape: Shape) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.input.copy(shape, None, &mut bytes).map(|()| bytes)
    }

    fn push(&mut self, section: i64, record: &[u8]) {
        self.writers[self.state].copy(RecordId { section, number: self.records }, Some(record));
        self.records += 1;
    }

    fn unkeyed(&mut self, value: &impl Persist) {
        self.snapshot.add_unkeyed(self.state, bytes_of(value));
        self.state += 1;
    }

    /// Converts the next state, whose layout depends only on its kind.
    fn plain(&mut self) -> Result<()> {
        let StateSchema { kind, record } = self.schema()?;
        match kind {
            StateKind::Counter | StateKind::Broadcast => {
                let record = self.value(record)?;
                self.snapshot.add_unkeyed(self.state, record);
            }
            StateKind::Values | StateKind::Log | StateKind::SortBuffer => self.list(0, None)?,
            StateKind::Timers => {
                self.timers(|own| own.value(record))?;
            }
            StateKind::TimedValues => {
                let (entries, timers) = self.timed_values()?;
                self.push_timed(&entries, &timers)?;
            }
            StateKind::Windows => return Err(unreadable()),
        }
        self.state += 1;
        Ok(())
    }

    /// Makes a record of each item.
    fn list(&mut self, section: i64, side: Option<usize>) -> Result<()> {
        for _ in 0..self.input.read::<usize>()? {
            let mut record = Vec::new();
            self.input.copy(self.schema()?.record, side, &mut record)?;
            self.push(section, &record);
        }
        Ok(())
    }

    /// Two lists of a time, an arrival and an item, and then the last arrival. Returns them by their arrival.
    fn timeline<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<(i64, T)>> {
        let mut timers = Vec::new();
        for _list in 0..2 {
            for _ in 0..self.input.read::<usize>()? {
                timers.push((self.input.read::<(i64, u64)>()?, item(self)?));
            }
        }
        self.input.read::<u64>()?;
        sort_by_key(&mut timers, |((_, arrival), _)| *arrival);
        Ok(timers.into_iter().map(|((time, _), item)| (time, item)).collect())
    }

    fn timers(&mut self, row: impl Fn(&mut Self) -> Result<Vec<u8>>) -> Result<()> {
        for (time, row) in self.timeline(row)? {
            self.push(time, &row);
        }
        Ok(())
    }

    /// The entries of all slots, the free slots, and timers that each name a slot.
    fn timed_values(&mut self) -> Result<(Vec<TimedEntry>, Vec<Timer>)> {
        let [key, Shape::Struct(&[value, ..])] = self.fields()? else { return Err(unreadable()) };
        let entries = (0..self.input.read::<usize>()?)
            .map(|_| Ok((self.value(key)?, self.value(value)?, self.input.read()?)))
            .collect::<Result<_>>()?;
        self.input.read::<Vec<usize>>()?;
        Ok((entries, self.timeline(|own| own.input.read())?))
    }

    fn push_timed(&mut self, entries: &[TimedEntry], timers: &[(i64, usize)]) -> Result<()> {
        // A key keeps its first timer of each time, from the latest time to the earliest.
        let mut alarms = vec![Vec::new(); entries.len()];
        for (&(time, slot), arrival) in timers.iter().zip(self.records + 1..) {
            alarms.get_mut(slot).ok_or_else(unreadable)?.push((time, arrival));
        }
        self.records += timers.len() as u64;
        for ((key, value, due), mut alarms) in entries.iter().zip(alarms) {
            sort_by_key(&mut alarms, |(time, _)| std::cmp::Reverse(*time));
            alarms.dedup_by_key(|(time, _)| *time);
            // A free slot has no time.
            if let Some(due) = due {
                let at = alarms.iter().position(|(time, _)| time == due).ok_or_else(unreadable)?;
                self.push(
                    0,
                    &[&key[..], value, &bytes_of(&(Some(alarms.remove(at)), alarms))].concat(),
                );
            }
        }
        Ok(())
    }

    /// After the progress: the slot of each window, the keys of each slot, the free slots and the first window.
    fn windows(&mut self) -> Result<()> {
        self.plain()?;
        let windows: Vec<(i64, usize)> = self.input.read()?;
        let windows: HashMap<_, _> =
            windows.into_iter().map(|(window, slot)| (slot, window)).collect();
        for slot in 0..self.input.read()? {
            self.list(windows.get(&slot).copied().unwrap_or_default(), None)?;
        }
        self.input.read::<(Vec<usize>, Option<i64>)>()?;
        self.state += 1;
        Ok(())
    }

    /// The slices by their starts, and then the slice of the last row with its range.
    fn slices(&mut self) -> Result<()> {
        for _ in 0..self.input.read::<usize>()? {
            let start = self.input.read()?;
            self.list(start, None)?;
        }
        let (start, _end): (i64, i64) = self.input.read()?;
        self.list(start, None)?;
        self.state += 1;
        Ok(())
    }

    /// It did not remember partners, a waiting row came after its kind, and deletions were a list.
    fn temporal_join(&mut self) -> Result<()> {
        self.state += 2;
        let [row, _] = self.fields()?;
        self.timers(|own| {
            let kind = own.input.read::<ChangeKind>()? as i8;
            Ok([own.value(row)?, bytes_of(&kind)].concat())
        })?;
        self.state += 1;
        // The versions, their count of expired keys, and their changes.
        (0..3).try_for_each(|_| self.plain())?;
        for _ in 0..self.input.read::<usize>()? {
            let (time, key) = (self.input.read()?, self.value(self.schema()?.record)?);
            self.push(time, &key);
        }
        self.state += 1;
        Ok(())
    }

    /// The sessions of each key, and the time that they have reached.
    fn sessions(&mut self, gap: i64, zone: &Zone) -> Result<()> {
        let (mut entries, mut timers) = self.timed_values()?;
        let mut reached: i64 = self.input.read()?;
        if !matches!(zone, Zone::Fixed(0)) {
            if reached != i64::MIN && reached != i64::MAX {
                reached =
                    zone.to_later_instant(Timestamp::from_epoch_millis(reached)).epoch_millis();
            }
            let [_, Shape::Struct(&[Shape::List(&Shape::Struct(&[_, _, value])), ..])] =
                self.fields()?
            else {
                return Err(unreadable());
            };
            // Only the timer for which each key is due stays, and they keep the order in which they would fire.
            timers.retain(|(time, slot)| {
                entries.get(*slot).is_some_and(|entry| entry.2 == Some(*time))
            });
            sort_by_key(&mut timers, |(time, _)| *time);
            let mut is_converted = vec![false; entries.len()];
            timers.retain(|(_, slot)| !std::mem::replace(&mut is_converted[*slot], true));
            for (time, slot) in &mut timers {
                let (_, sessions, due) = &mut entries[*slot];
                (*sessions, *time) = leave_wall_clock(sessions, value, (gap, zone), reached)?;
                *due = Some(*time);
            }
        }
        self.push_timed(&entries, &timers)?;
        self.state += 1;
        self.unkeyed(&reached);
        Ok(())
    }
}

/// Turns the times of one key's sessions into instants, and returns them with the key's timer. A time
/// that the clocks show twice is the first, unless its session would then have closed.
fn leave_wall_clock(
    bytes: &[u8],
    value: Shape,
    (gap, zone): (i64, &Zone),
    reached: i64,
) -> Result<(Vec<u8>, i64)> {
    let (mut input, mut sessions) =
        (ValueReader { bytes, rescaling: None, missing_stamp: None }, Vec::new());
    for _ in 0..input.read::<usize>()? {
        let (start, end): (i64, i64) = input.read()?;
        let rows = [start, end - gap].map(Timestamp::from_epoch_millis);
        let [mut first, mut last] = rows.map(|row| zone.to_instant(row).epoch_millis());
        if last + gap - 1 <= reached {
            [first, last] = rows.map(|row| zone.to_later_instant(row).epoch_millis());
        }
        let mut session = bytes_of(&(first, last + gap));
        input.copy(value, None, &mut session)?;
        sessions.push((first, last + gap, session));
    }
    sort_by_key(&mut sessions, |(start, ..)| *start);
    let (mut bytes, (_, end, _)) =
        (bytes_of(&sessions.len()), sessions.first().ok_or_else(unreadable)?);
    sessions.iter().for_each(|(.., session)| bytes.extend(session));
    Ok((bytes, end - 1))
}

fn bytes_of(value: &impl Persist) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.store(&mut bytes);
    bytes
}
