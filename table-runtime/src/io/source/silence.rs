//! Measures for how long a live input has had nothing to give, and moves its event time on by that.
//!
//! Event time goes on from where the rows have left it, and never jumps to the clock's time. So only
//! silence that the job has witnessed can make a row late, and an outage or a backlog cannot.

use std::task::Context;

use table_core::temporal::MILLIS_PER_DAY;

use super::SplitEvent;
use crate::flow::time::{Alarm, EVENT_TIMES, Now};
use crate::flow::{Signal, Watermark};

/// A silent input is asked again this often, in milliseconds.
const CHECK_INTERVAL: i64 = 250;

/// A job that has not asked for longer than this was held up, by a sink or by its machine. The rest
/// of such a pause does not count, since an input that is not polled may be unable to fetch its rows.
const LONGEST_PAUSE: i64 = 1000;

/// The time since an input's last row. All lengths are in milliseconds.
pub(crate) struct Silence {
    /// Event time stands still for this much of it.
    grace: i64,
    length: i64,
    /// The clock's time at the last check. `None` if a row has come since.
    checked_at: Option<i64>,
    /// The input's watermark before the silence moved it.
    origin: Option<Watermark>,
    /// Whether an input that has never had a row has been declared idle.
    is_idle: bool,
}

/// An input's event time, as a silence finds it.
#[derive(Clone, Copy)]
pub(crate) struct TimeOfInput {
    pub watermark: Watermark,
    /// The clock's time, as the input's rows would state it.
    pub present: i64,
}

impl Silence {
    pub fn new(grace: i64) -> Self {
        Self { grace, length: 0, checked_at: None, origin: None, is_idle: false }
    }

    /// The input has given a row. Returns the signal that ends its idleness, if it was idle.
    pub fn end(&mut self) -> Option<Signal> {
        let ended = std::mem::replace(self, Self::new(self.grace));
        ended.is_idle.then_some(Signal::Active)
    }

    /// Starts the count, unless it is running.
    pub fn begin(&mut self, now: i64) {
        self.checked_at.get_or_insert(now);
    }

    /// The input still has nothing. Returns the length so far.
    pub fn extend(&mut self, now: i64, longest_pause: i64) -> i64 {
        let pause = self.checked_at.replace(now).map_or(0, |last| now.saturating_sub(last));
        self.length = self.length.saturating_add(pause.clamp(0, longest_pause));
        self.length
    }

    /// What the operators are told after a silence of this length.
    pub fn signal(&mut self, length: i64, time: TimeOfInput) -> Option<Signal> {
        let advance = Some(length.saturating_sub(self.grace)).filter(|advance| *advance >= 0)?;
        let origin = *self.origin.get_or_insert(time.watermark);
        // With no row there is no time to go on from, and the first rows may be of any age.
        if origin == Watermark::START {
            return (!std::mem::replace(&mut self.is_idle, true)).then_some(Signal::Idle);
        }
        // A sender whose clock is fast must not keep the watermark ahead for as long as the silence
        // lasts. Rows that are days ahead are those of a simulation, to which the clock says nothing.
        let is_simulated = origin.millis() > time.present.saturating_add(MILLIS_PER_DAY);
        let limit = if is_simulated { i64::MAX } else { time.present.saturating_sub(self.grace) };
        let millis = origin.complete_until().saturating_add(advance).min(limit);
        Some(Signal::Watermark(Watermark::through(millis.min(EVENT_TIMES.end - 1)).max(origin)))
    }
}

/// How much of a silence a thread has confirmed, by reports that it has nothing left to read.
#[derive(Default, Clone, Copy)]
struct Confirmation {
    /// The length at the last report. That may have waited in a queue, so only the next confirms it.
    reported: i64,
    confirmed: i64,
}

impl Confirmation {
    fn report(&mut self, length: i64) {
        self.confirmed = std::mem::replace(&mut self.reported, length);
    }
}

/// What a source that has returned `Pending` knows of its unread rows.
#[derive(Default, Clone, Copy)]
pub enum Backlog {
    /// It has some, or may have.
    Possible,
    /// What it reads has not been asked since the last call.
    #[default]
    NotAsked,
    /// It has had none for at most this many milliseconds.
    NoneFor(i64),
    /// Its enumerator's thread reports when it has none, and has or has not since the last call.
    AskEnumerator { has_reported: bool },
    /// Each of this many independent splits reports when it is [quiet](SplitEvent::Quiet).
    AskSplits(usize),
}

/// The [`Silence`] of a source. It counts only as far as the source is known to have no backlog.
pub(crate) struct SilenceWatch {
    pub silence: Silence,
    /// `None` while the source may have a backlog.
    known_length: Option<i64>,
    enumerator: Confirmation,
    /// In the order of the reader's splits. `None` for one that has finished.
    splits: Vec<Option<Confirmation>>,
    alarm: Alarm,
    next_check: i64,
}

impl SilenceWatch {
    pub fn new(grace: i64) -> Self {
        Self {
            silence: Silence::new(grace),
            known_length: None,
            enumerator: Confirmation::default(),
            splits: Vec::new(),
            alarm: Alarm::default(),
            next_check: i64::MIN,
        }
    }

    pub fn known_length(&self) -> Option<i64> {
        self.known_length
    }

    /// See [`Silence::end`].
    pub fn end(&mut self) -> Option<Signal> {
        self.forget_confirmations();
        self.silence.end()
    }

    fn forget_confirmations(&mut self) {
        (self.known_length, self.enumerator) = Default::default();
        self.splits.iter_mut().flatten().for_each(|split| *split = Confirmation::default());
    }

    pub fn note_split(&mut self, at: usize, event: SplitEvent) {
        self.add_splits(at + 1);
        match (event, &mut self.splits[at]) {
            (SplitEvent::Quiet(_), Some(split)) => split.report(self.silence.length),
            (SplitEvent::Finished, split) => *split = None,
            _ => {}
        }
    }

    fn add_splits(&mut self, count: usize) {
        self.splits.resize(count.max(self.splits.len()), Some(Confirmation::default()));
    }

    /// The reader's splits are finished, and others will take their places.
    pub(super) fn forget_splits(&mut self) {
        self.splits.clear();
    }

    /// The source has nothing to give. Returns for how long it is known to have been silent, and has
    /// the job woken for the next check.
    pub fn check(&mut self, backlog: Backlog, clock: &Now, cx: &mut Context<'_>) -> Option<i64> {
        let limit = match backlog {
            Backlog::Possible => None,
            Backlog::NotAsked => self.known_length.or(Some(0)),
            Backlog::NoneFor(length) => Some(length),
            Backlog::AskEnumerator { has_reported } => {
                if has_reported {
                    self.enumerator.report(self.silence.length);
                }
                Some(self.enumerator.confirmed)
            }
            Backlog::AskSplits(count) => {
                self.add_splits(count);
                self.splits.iter().flatten().map(|split| split.confirmed).min()
            }
        };
        if limit.is_none() {
            self.forget_confirmations();
            self.silence =
                Silence { is_idle: self.silence.is_idle, ..Silence::new(self.silence.grace) };
        }
        // A manual clock jumps, and all the time that it skips is meant to have passed.
        let longest_pause = if clock.is_manual() { i64::MAX } else { LONGEST_PAUSE };
        let now = clock.read_clock();
        let length = self.silence.extend(now, longest_pause);
        self.known_length = limit.map(|limit| limit.min(length));
        if now >= self.next_check {
            self.next_check = now.saturating_add(CHECK_INTERVAL);
        }
        if self.alarm.poll_until(self.next_check, clock, cx).is_ready() {
            cx.waker().wake_by_ref();
        }
        self.known_length
    }
}

#[cfg(test)]
mod tests {
    use super::{LONGEST_PAUSE, Silence};

    /// A job under a manual clock has no pauses, so no test of the public API gets here without sleeping.
    #[test]
    fn the_time_in_which_a_job_is_held_up_is_no_silence() {
        let mut silence = Silence::new(60_000);
        let lengths = [0, 250, 3_600_000, 3_600_250].map(|now| silence.extend(now, LONGEST_PAUSE));
        assert_eq!(lengths, [0, 250, 1250, 1500]);
    }
}
