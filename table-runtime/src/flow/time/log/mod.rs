//! The warnings of a running job about its event time: of rows that are late, and of rows that are
//! dated in the future.

mod logbook;
mod mover;
mod remote;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub use logbook::Logbook;
use logbook::Table;
pub(crate) use mover::{Mover, shown};
pub use remote::News;
use table_core::temporal::MILLIS_PER_DAY;

use super::Now;
use crate::flow::{Place, Watermark, lock};
use crate::warn;

/// The years 0 to 9999, with a day more on each side for the time zones.
pub(crate) const EVENT_TIMES: Range<i64> =
    -62_167_219_200_000 - MILLIS_PER_DAY..253_402_300_800_000 + MILLIS_PER_DAY;

/// The pause after a warning doubles from the first of these to the last, in milliseconds.
const FIRST_PAUSE: i64 = 10_000;
const LONGEST_PAUSE: i64 = 600_000;

/// Knows the watermark of each of a job's tables, and what has set it.
#[derive(Clone, Default)]
pub struct WatermarkLog {
    /// Times the warnings. Unlike the processing time, no row sets it. If it is a manual one, no row is
    /// in the future.
    pub(crate) clock: Now,
    entries: Arc<Mutex<Entries>>,
}

#[derive(Default)]
struct Entries {
    tables: Vec<Arc<Table>>,
    /// Those that can find a row late.
    operators: Vec<Place>,
    tallies: BTreeMap<Subject, Tally>,
    /// A worker leaves the warnings to the caller. These are the watermarks that it has told of.
    told: Option<Vec<Watermark>>,
}

/// What a series of warnings is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// The late rows of the operator with this number.
    Late(usize),
    /// What is dated in the future in the table with this number.
    Future(usize),
}

#[derive(Default)]
struct Tally {
    count: u64,
    /// For [`Subject::Future`].
    last: Option<Mover>,
    /// When the last warning was given, and how long the next waits.
    pause: Option<(i64, i64)>,
}

impl WatermarkLog {
    /// A row may be `tolerance` milliseconds ahead of the system's clock.
    pub fn logbook(&self, name: &'static str, column: &'static str, tolerance: i64) -> Logbook {
        let table = Arc::new(Table::new(name, column, tolerance));
        let tables = &mut lock(&self.entries).tables;
        let number = tables.iter().all(|known| known.name != name).then_some(tables.len());
        tables.extend(number.map(|_| table.clone()));
        Logbook { log: self.clone(), table, number }
    }

    /// Returns the number by which [`WatermarkLog::note_late`] knows the operator.
    pub(crate) fn add_operator(&self, place: Place) -> usize {
        let operators = &mut lock(&self.entries).operators;
        operators.push(place);
        operators.len() - 1
    }

    pub(crate) fn operator(&self, number: usize) -> Place {
        lock(&self.entries).operators[number]
    }

    pub(crate) fn note_late(&self, operator: usize, rows: u64) {
        self.note(Subject::Late(operator), rows, None);
    }

    fn horizon(&self, table: &Table) -> i64 {
        match self.clock.manual() {
            Some(_) => i64::MAX,
            None => self.clock.read_clock().saturating_add(table.tolerance),
        }
    }

    fn note(&self, subject: Subject, count: u64, last: Option<Mover>) {
        let mut entries = lock(&self.entries);
        let is_worker = entries.told.is_some();
        let tally = entries.tallies.entry(subject).or_default();
        (tally.count, tally.last) = (tally.count + count, last);
        if is_worker || !tally.is_due(self.clock.read_clock()) {
            return;
        }
        let count = tally.count;
        let message = match subject {
            Subject::Late(operator) => self.late_warning(&entries, operator, count),
            Subject::Future(table) => future_warning(&entries.tables[table], count, last),
        };
        drop(entries);
        warn(message);
    }

    fn late_warning(&self, entries: &Entries, operator: usize, rows: u64) -> String {
        let (place, s) = (entries.operators[operator], if rows == 1 { "" } else { "s" });
        let mut message = format!("{place} has had {rows} late row{s} since the job started");
        let mut is_ahead = false;
        for table in &entries.tables {
            let (watermark, mover) = table.last_move();
            if watermark != Watermark::START {
                is_ahead |= watermark.millis() > self.horizon(table);
                let (name, time) = (table.name, shown(watermark.millis()));
                let mover = mover.describe(table.column);
                let _ = write!(message, "; the watermark of `{name}` is {time}, set by {mover}");
            }
        }
        let cure = match is_ahead {
            true => "; that is in the future, so",
            false => "; a longer watermark delay waits for such rows, and if that time is wrong,",
        };
        message
            + cure
            + " restart with 'execution.state-recovery.watermark' set to a time before it"
    }
}

fn future_warning(table: &Table, count: u64, last: Option<Mover>) -> String {
    let last = last.map(|last| format!(", the last being {}", last.describe(table.column)));
    format!(
        "the table `{}` has had {count} event time{} in the future{}; such a row is used, but does \
         not move the watermark; if the time is right, raise 'table.exec.source.future-tolerance'",
        table.name,
        if count == 1 { "" } else { "s" },
        last.unwrap_or_default(),
    )
}

impl Tally {
    /// Whether it is time for a warning. If so, the next pause begins.
    fn is_due(&mut self, now: i64) -> bool {
        let pause = match self.pause {
            None => FIRST_PAUSE,
            Some((since, pause)) if now.saturating_sub(since) < pause => return false,
            Some((_, pause)) => (pause * 2).min(LONGEST_PAUSE),
        };
        self.pause = Some((now, pause));
        true
    }
}
