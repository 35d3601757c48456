//! Turns a table's `WATERMARK` expression into signals.

use std::marker::PhantomData;

use table_core::persist::Persist;
use table_core::temporal::Zone;
use table_core::{ChangeKind, Ref, Value};

use crate::flow::time::{EVENT_TIMES, Logbook, Mover};
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::state::{StateKind, StateSchema, UnkeyedState, decode, operator_state, save_record};
use crate::{Error, ErrorKind, Result};

/// Takes `(row, event time, watermark)` and gives the row, then the watermark if it is the highest
/// so far. No watermark passes the time of its own row, so the next row may be just as new.
pub struct Watermarks<R> {
    pub event_time: EventTime,
    /// How many rows have been too far ahead of the clock.
    future_rows: u64,
    row: PhantomData<R>,
}

/// How far the rows of one input have gone.
pub struct EventTime {
    current: Watermark,
    /// `Some` if the source decides when a row's watermark takes effect.
    proposals: Option<Proposals>,
    /// The number of the last row. It is negative if the rows cannot be numbered.
    rows: i64,
    /// Up to this time, a row is known not to be too far ahead of the clock. The clock is read only
    /// for a row that passes it.
    horizon: i64,
    has_ended: bool,
    /// The zone whose wall clock the event times may be those of.
    zone: Zone,
    logbook: Logbook,
}

/// A count that stays negative, however many rows are added.
const UNNUMBERED: i64 = i64::MIN;

struct Proposals {
    highest: Watermark,
    delay: Delay,
}

/// How far the proposals lie behind their rows. It leads from a watermark back to its row.
#[derive(Clone, Copy, PartialEq)]
enum Delay {
    Unknown,
    Steady(i64),
    Varying,
}

impl EventTime {
    /// The end of the input does not move it.
    #[inline]
    pub fn current(&self) -> Watermark {
        self.current
    }

    /// The latest event time that a row of this moment can have, be it in UTC or in local time.
    pub(crate) fn present(&self) -> i64 {
        let now = self.logbook.read_clock().min(EVENT_TIMES.end);
        now + self.zone.offset_at(now).max(0)
    }

    /// The current watermark comes from the clock, and not from the input.
    pub(crate) fn credit_clock(&mut self) {
        self.logbook.note_move(self.current, Mover::Clock);
    }

    pub(crate) fn only_propose(&mut self) {
        self.proposals = Some(Proposals { highest: Watermark::START, delay: Delay::Unknown });
        self.stop_numbering();
    }

    pub(crate) fn take_proposal(&mut self) -> Watermark {
        let take = |own: &mut Proposals| std::mem::replace(&mut own.highest, Watermark::START);
        self.proposals.as_mut().map_or(Watermark::START, take)
    }

    /// For an input whose rows do not all come by here in their order.
    pub(crate) fn stop_numbering(&mut self) {
        self.rows = UNNUMBERED;
    }

    /// Whether a row that lies beyond the horizon may move the watermark after all.
    #[cold]
    fn is_plausible(&mut self, time: i64, future_rows: &mut u64) -> Result<bool> {
        if !EVENT_TIMES.contains(&time) {
            return Err(out_of_range(self.logbook.column(), time));
        }
        self.horizon = self.logbook.horizon();
        if time > self.horizon {
            *future_rows += 1;
            self.logbook.note_future(Mover::row(self.rows, time));
        }
        Ok(time <= self.horizon)
    }

    /// The same for a watermark that the input sends. One beyond the calendar is no slip in a date,
    /// but a way to say that all windows are to close.
    #[cold]
    fn is_plausible_watermark(&mut self, millis: i64) -> bool {
        self.horizon = self.logbook.horizon();
        let is_future = millis > self.horizon && EVENT_TIMES.contains(&millis);
        if is_future {
            self.logbook.note_future(Mover::Sent { millis });
        }
        !is_future
    }

    /// Returns whether a watermark from the source is to be passed on.
    fn follow_source(&mut self, watermark: Watermark) -> bool {
        let millis = watermark.millis();
        if watermark <= self.current || self.has_ended {
            return false;
        } else if watermark == Watermark::END {
            self.has_ended = true;
            return true;
        } else if millis > self.horizon && !self.is_plausible_watermark(millis) {
            return false;
        }
        let mover = match self.proposals {
            Some(Proposals { delay: Delay::Steady(delay), .. }) => {
                Mover::row(UNNUMBERED, millis.saturating_add(delay))
            }
            _ => Mover::Sent { millis },
        };
        self.move_to(watermark, mover);
        true
    }

    #[inline(always)]
    fn move_to(&mut self, watermark: Watermark, mover: Mover) {
        self.current = watermark;
        self.logbook.note_move(watermark, mover);
    }
}

impl Proposals {
    #[inline]
    fn add(&mut self, watermark: Watermark, time: i64) {
        self.highest = self.highest.max(watermark);
        let delay = Delay::Steady(time.saturating_sub(watermark.millis()));
        if self.delay != delay {
            self.delay = if self.delay == Delay::Unknown { delay } else { Delay::Varying };
        }
    }
}

#[cold]
fn out_of_range(column: &str, time: i64) -> Error {
    let cause = format!(
        "the event time `{column}` is {time}, which is outside the years 0 to 9999; \
         milliseconds since 1970 are expected"
    );
    Error::new(ErrorKind::Data, cause).with_value(time.to_string())
}

impl<R> Watermarks<R> {
    pub fn new(logbook: Logbook, zone: Zone) -> Self {
        let event_time = EventTime {
            current: Watermark::START,
            proposals: None,
            rows: 0,
            horizon: i64::MIN,
            has_ended: false,
            zone,
            logbook,
        };
        Self { event_time, future_rows: 0, row: PhantomData }
    }
}

impl<R: Value> Operator for Watermarks<R> {
    type In = (R, i64, i64);
    type Out = R;

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (row, time, watermark): Ref<'_, Self::In>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        let own = &mut self.event_time;
        own.rows += 1;
        let is_plausible = (EVENT_TIMES.start..=own.horizon).contains(&time)
            || own.is_plausible(time, &mut self.future_rows)?;
        next.row(kind, row)?;
        // Most rows do not move the watermark, and that is quicker to see than what theirs is.
        if !is_plausible || (own.current.covers(watermark) && own.proposals.is_none()) {
            return Ok(());
        }
        let watermark = Watermark::through(watermark).min(Watermark::admitting_ties_at(time));
        if let Some(proposals) = &mut own.proposals {
            proposals.add(watermark, time);
        } else if watermark > own.current && !own.has_ended {
            own.move_to(watermark, Mover::row(own.rows, time));
            return next.signal(Signal::Watermark(watermark));
        }
        Ok(())
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<R>) -> Result<()> {
        match signal {
            Signal::Watermark(watermark) if !self.event_time.follow_source(watermark) => Ok(()),
            _ => next.signal(signal),
        }
    }
}

operator_state! {
    [R] Watermarks<R> { event_time, future_rows } but { row }
    on_report |own, summary| own.event_time.logbook.report(own.future_rows, summary);
}

/// The watermark, what has set it, and the number of the last row.
type Record = (Watermark, Mover, i64);

/// The end is not saved. An input that had ended says so again, for the operators that are new.
impl UnkeyedState for EventTime {
    fn schema(&self) -> StateSchema {
        StateSchema { kind: StateKind::Broadcast, record: Record::SHAPE }
    }

    fn save(&self, out: &mut Vec<Vec<u8>>) {
        save_record(&(self.current, self.logbook.mover(), self.rows), out);
    }

    /// The first record is the caller's, which alone sees the rows in order and can number them.
    fn restore(&mut self, records: &[Vec<u8>]) -> Result<()> {
        for (copy, record) in records.iter().enumerate() {
            let (watermark, mover, rows) = decode::<Record>(record)?;
            if copy == 0 {
                self.rows = rows;
                self.move_to(watermark, mover);
            } else if watermark > self.current {
                self.move_to(watermark, mover.unnumbered());
            }
        }
        Ok(())
    }

    fn watermark(&self) -> Option<i64> {
        Some(self.current.millis())
    }

    fn reset_watermark(&mut self, millis: i64) {
        if Watermark::through(millis) < self.current {
            self.move_to(Watermark::through(millis), Mover::Reset);
        }
    }
}
