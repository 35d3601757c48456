//! Late rows. An operator counts them, and the input that gave the row sets it aside.

mod remote;
mod row;

use std::sync::atomic::{AtomicI64, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

pub use row::{LateRow, LateRows, Origin};
use table_core::{Change, Row, Schema};

use crate::flow::time::WatermarkLog;
use crate::flow::{Place, Readers, lock};
use crate::{LossKind, Summary};

/// Joins the operators of one job to its inputs. A graph is synchronous, so a row that an operator
/// finds late is the one that an input, or a [`LateTap`](crate::operator::LateTap), is just then giving.
#[derive(Clone)]
pub struct Lateness(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The number of the row that is on its way, which all its copies share. Those of inputs count
    /// up, and those that an operator has held count down.
    row: AtomicI64,
    last_held_row: AtomicI64,
    /// How many times an operator has found a row late since the last record.
    verdicts: AtomicUsize,
    mail: Mutex<Mail>,
    readers: Readers<LateRow>,
    log: WatermarkLog,
    /// How many more rows than one the row on its way stands for.
    further_rows: AtomicU64,
}

#[derive(Default)]
struct Mail {
    /// The numbers of the counters that have found the current row late.
    verdicts: Vec<usize>,
    /// Rows whose source has still to say where they are from.
    rows: Vec<LateRow>,
    role: Role,
}

/// The part that this copy of the graph has in streaming the late rows.
#[derive(Default, PartialEq)]
enum Role {
    #[default]
    Alone,
    /// It keeps every input row until the workers have given their verdicts.
    Caller,
    /// It has no readers, and keeps its verdicts for the caller.
    Worker,
}

impl Lateness {
    pub fn new(log: &WatermarkLog) -> Self {
        Self(Arc::new(Shared { log: log.clone(), ..Shared::default() }))
    }

    pub fn counter(&self, place: Place) -> LateCounter {
        let (rows, partly_late, last_used, last_missed, is_dropped) = Default::default();
        LateCounter {
            rows,
            partly_late,
            last_used,
            last_missed,
            is_dropped,
            number: self.0.log.add_operator(place),
            job: self.clone(),
        }
    }

    /// What the operators are given from here on is no copy of an earlier row.
    #[inline(always)]
    pub(crate) fn begin_row(&self) {
        self.0.row.store(self.row() + 1, Relaxed);
    }

    #[inline(always)]
    fn row(&self) -> i64 {
        self.0.row.load(Relaxed)
    }

    pub(crate) fn readers(&self) -> Readers<LateRow> {
        self.0.readers.clone()
    }

    pub fn has_readers(&self) -> bool {
        !self.0.readers.is_empty()
    }

    fn mail(&self) -> MutexGuard<'_, Mail> {
        lock(&self.0.mail)
    }

    /// Whether there is anything for [`Lateness::keep`] or [`Lateness::send`] to do.
    #[inline(always)]
    pub(crate) fn has_verdicts(&self) -> bool {
        self.0.verdicts.load(Relaxed) > 0
    }

    /// Keeps an input's row once for each operator that has found it late, until [`Lateness::send`].
    #[cold]
    pub(crate) fn keep(&self, table: &'static str, change: &Change<Row>) {
        let Mail { verdicts, rows, role } = &mut *self.mail();
        let operators = verdicts.drain(..).map(|counter| self.0.log.operator(counter));
        let unknown = (*role == Role::Caller).then_some("");
        rows.extend(operators.chain(unknown).map(|operator| LateRow::new(operator, table, change)));
    }

    /// Sends a row that an operator has held, for the verdicts after the first `before`.
    #[cold]
    fn send_held(&self, before: usize, holder: Place, change: &Change<Row>) {
        let count = self.0.verdicts.swap(before, Relaxed) - before;
        let verdicts = &mut self.mail().verdicts;
        for counter in verdicts.drain(verdicts.len() - count..) {
            self.0.readers.send(|| LateRow::new(self.0.log.operator(counter), holder, change));
        }
    }

    /// Sends the rows that have been kept of one record. `schema` has all the table's columns.
    #[cold]
    pub(crate) fn send(&self, mut origin: Option<Origin>, schema: &'static Schema) {
        let Mail { verdicts, rows, role } = &mut *self.mail();
        let all =
            if let Some(Origin::Input { whole, .. }) = &mut origin { whole.take() } else { None };
        for late in rows.iter_mut().rev().take_while(|late| late.origin.is_none()) {
            late.origin.clone_from(&origin);
            all.iter().for_each(|all| late.change.row = Row::of_values(schema, all.clone()));
        }
        if *role != Role::Caller {
            self.0.verdicts.store(0, Relaxed);
            verdicts.clear();
            rows.drain(..).for_each(|late| self.0.readers.send(|| late.clone()));
        }
    }
}

/// The late rows of one operator. The copies of a row, as for its windows or grouping sets, count as
/// one row: late if none of them is used, and else partly late.
pub struct LateCounter {
    rows: u64,
    partly_late: u64,
    /// The numbers of the last rows of which a copy was used, and of which one was too late.
    last_used: i64,
    last_missed: i64,
    /// Whether `last_missed` is counted among `rows`.
    is_dropped: bool,
    /// Its number in the job's log, which is the same in each copy of the graph.
    number: usize,
    job: Lateness,
}

impl LateCounter {
    /// The operator uses the row that it has just been given.
    #[inline(always)]
    pub fn note_used(&mut self) {
        self.last_used = self.job.row();
        if self.is_dropped {
            self.revise();
        }
    }

    /// Takes the last verdict back if it was on another copy of the row that has been used.
    #[cold]
    fn revise(&mut self) {
        self.is_dropped = false;
        if self.last_missed != self.last_used {
            return;
        }
        self.rows -= 1;
        self.partly_late += 1;
        let verdicts = &mut self.job.mail().verdicts;
        if let Some(own) = verdicts.iter().rposition(|counter| *counter == self.number) {
            verdicts.remove(own);
            self.job.0.verdicts.fetch_sub(1, Relaxed);
        }
    }

    /// The operator drops the row that it has just been given.
    #[cold]
    pub fn count(&mut self) {
        let row = self.job.row();
        if std::mem::replace(&mut self.last_missed, row) == row {
            return;
        }
        self.is_dropped = self.last_used != row;
        let rows = 1 + self.job.0.further_rows.load(Relaxed);
        self.job.0.log.note_late(self.number, rows);
        if !self.is_dropped {
            self.partly_late += rows;
            return;
        }
        self.rows += rows;
        let mut mail = self.job.mail();
        if mail.role == Role::Worker || self.job.has_readers() {
            mail.verdicts.push(self.number);
            self.job.0.verdicts.fetch_add(1, Relaxed);
        }
    }

    /// It uses the row, but has already emitted or dropped something that the row belongs to.
    #[cold]
    pub fn count_partly_late(&mut self) {
        self.note_used();
        self.count();
    }

    /// The late rows and the partly late ones, for a checkpoint.
    pub(crate) fn counts_mut(&mut self) -> [&mut u64; 2] {
        [&mut self.rows, &mut self.partly_late]
    }

    pub fn place(&self) -> Place {
        self.job.0.log.operator(self.number)
    }

    /// `deliver` gives a row of its own. If an operator finds it late, sends `change` as that row.
    #[inline(always)]
    pub(crate) fn watch<T>(
        &self,
        deliver: impl FnOnce() -> T,
        change: impl FnOnce() -> Change<Row>,
    ) -> T {
        let before = self.job.0.verdicts.load(Relaxed);
        let (outer, own) = (self.job.row(), self.job.0.last_held_row.load(Relaxed) - 1);
        self.job.0.last_held_row.store(own, Relaxed);
        self.job.0.row.store(own, Relaxed);
        let outcome = deliver();
        self.job.0.row.store(outer, Relaxed);
        if self.job.0.verdicts.load(Relaxed) > before {
            self.job.send_held(before, self.place(), &change());
        }
        outcome
    }

    pub fn report(&self, summary: &mut Summary) {
        summary.add_loss(LossKind::Late, self.place(), self.rows);
        summary.add_loss(LossKind::PartlyLate, self.place(), self.partly_late);
    }
}
