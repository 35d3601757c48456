//! Names the input that holds the watermark back while the rows of others pile up.

use std::task::Context;

use super::InputStatus;
use super::schedule::Readiness;
use crate::flow::time::{Alarm, Now};
use crate::flow::{Watermark, warn};

/// An input is named once others have piled up this many rows, or it has stood still for this long.
const ROWS_LIMIT: u64 = 100_000;
const MILLIS_LIMIT: i64 = 10_000;

/// Inputs can fall behind and catch up with every row, so the clock is read only this often.
const MILLIS_BETWEEN_READINGS: i64 = 1000;

pub(super) struct Stalls {
    inputs: Vec<Watched>,
    clock: Now,
    alarm: Alarm,
    is_alarm_set: bool,
}

#[derive(Default, Clone)]
struct Watched {
    rows: u64,
    /// After its last turn.
    readiness: Readiness,
    stall: Option<Stall>,
}

/// A time in which an input has the lowest watermark, and another is ahead of it.
#[derive(Clone, Copy)]
struct Stall {
    watermark: Watermark,
    /// The first reading of the clock since the watermark last moved.
    since: Option<i64>,
    /// Until the input gets as far as the others were here, all their further rows wait for it.
    mark: Lead,
    is_reported: bool,
}

/// How far the other inputs have got.
#[derive(Clone, Copy)]
struct Lead {
    watermark: Watermark,
    rows: u64,
}

impl Stalls {
    pub fn new(inputs: usize, clock: Now) -> Self {
        let inputs = vec![Watched::default(); inputs];
        Self { inputs, clock, alarm: Alarm::default(), is_alarm_set: false }
    }

    /// `input` has had a turn, in which it gave `rows`.
    pub fn after_turn(
        &mut self,
        (input, rows, readiness): (usize, u32, Readiness),
        status: impl Fn(usize) -> InputStatus,
        cx: &mut Context<'_>,
    ) {
        self.inputs[input].rows += u64::from(rows);
        self.inputs[input].readiness = readiness;
        if readiness == Readiness::Ready {
            return;
        }
        // These rows may be the last before the job sleeps, so they count against all that wait.
        (0..self.inputs.len()).for_each(|input| self.update(input, &status));
        self.keep_time(cx);
        // Only this input is known to have nothing to give just now.
        self.report(input, &status);
    }

    /// The input's watermark and the lead of the others, if it holds them back.
    fn lag(
        &self,
        input: usize,
        status: impl Fn(usize) -> InputStatus,
    ) -> Option<(Watermark, Lead)> {
        let is_heeded = |input: usize, status: InputStatus| {
            !status.is_idle && self.inputs[input].readiness != Readiness::Ended
        };
        let own = status(input);
        let watermark = own.watermark.filter(|_| is_heeded(input, own))?;
        let mut lead = Lead { watermark, rows: 0 };
        for other in (0..self.inputs.len()).filter(|&other| other != input) {
            let status = status(other);
            let Some(theirs) = status.watermark else { continue };
            if theirs < watermark && is_heeded(other, status) {
                return None;
            }
            lead.watermark = lead.watermark.max(theirs);
            lead.rows += self.inputs[other].rows;
        }
        (lead.watermark > watermark).then_some((watermark, lead))
    }

    fn update(&mut self, input: usize, status: impl Fn(usize) -> InputStatus) {
        let lag = self.lag(input, status);
        let Watched { readiness, stall, .. } = &mut self.inputs[input];
        match (lag, stall.as_mut()) {
            (None, _) => *stall = None,
            (Some((watermark, lead)), Some(stall)) if watermark != stall.watermark => {
                (stall.watermark, stall.since) = (watermark, None);
                if watermark >= stall.mark.watermark {
                    stall.mark = lead;
                }
            }
            (Some((watermark, mark)), None) if *readiness == Readiness::Waiting => {
                *stall = Some(Stall { watermark, since: None, mark, is_reported: false });
            }
            _ => {}
        }
    }

    /// While a stall has still to be reported, reads the clock now and then, and has the job woken.
    fn keep_time(&mut self, cx: &mut Context<'_>) {
        while !self.is_alarm_set || self.alarm.poll(&self.clock, cx).is_ready() {
            let stalls = self.inputs.iter_mut().filter_map(|input| input.stall.as_mut());
            let mut stalls = stalls.filter(|stall| !stall.is_reported).peekable();
            self.is_alarm_set = stalls.peek().is_some();
            if !self.is_alarm_set {
                return;
            }
            self.clock.advance();
            let now = self.clock.millis();
            stalls.for_each(|stall| stall.since = stall.since.or(Some(now)));
            self.clock.wake_at(now.saturating_add(MILLIS_BETWEEN_READINGS));
        }
    }

    fn report(&mut self, input: usize, status: impl Fn(usize) -> InputStatus) {
        let Some(stall) = self.inputs[input].stall.filter(|stall| !stall.is_reported) else {
            return;
        };
        let piled = self.lag(input, &status).map_or(0, |(_, lead)| lead.rows - stall.mark.rows);
        let waiting = if piled >= ROWS_LIMIT {
            format!("{piled} rows of other inputs wait for it")
        } else if stall.since.is_some_and(|since| self.clock.millis() - since >= MILLIS_LIMIT) {
            format!("rows of other inputs have waited {} seconds for it", MILLIS_LIMIT / 1000)
        } else {
            return;
        };
        self.inputs[input].stall = Some(Stall { is_reported: true, ..stall });
        warn(format_args!(
            "the input `{}` holds the watermark back, and {waiting}; \
             to let them go on when it is quiet, write `SET 'table.exec.source.idle-timeout' = '10 s'`",
            status(input).table
        ));
    }
}
