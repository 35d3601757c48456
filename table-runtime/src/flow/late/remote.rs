//! Late rows in a job with workers: a worker finds a row late, and the caller has kept it.

use std::sync::atomic::Ordering::Relaxed;

use super::{LateRow, Lateness, Role};

/// With the caller.
impl Lateness {
    /// From now on, every input row is kept.
    pub fn defer(&self) {
        self.mail().role = Role::Caller;
        self.0.verdicts.store(1, Relaxed);
    }

    pub fn take_kept(&self) -> Vec<LateRow> {
        std::mem::take(&mut self.mail().rows)
    }

    /// `counter` is the number of the one that has found the row late.
    pub fn send_kept(&self, row: &LateRow, counter: usize) {
        self.0.readers.send(|| LateRow { operator: self.0.log.operator(counter), ..row.clone() });
    }
}

/// On a worker.
impl Lateness {
    pub fn give_verdicts(&self) {
        self.mail().role = Role::Worker;
    }

    /// The numbers of the counters that have found the last row late.
    #[cold]
    pub fn take_verdicts(&self) -> Vec<usize> {
        self.0.verdicts.store(0, Relaxed);
        std::mem::take(&mut self.mail().verdicts)
    }

    /// `deliver` gives the sum of this many rows.
    pub fn weigh<T>(&self, rows: u64, deliver: impl FnOnce() -> T) -> T {
        self.begin_row();
        self.0.further_rows.store(rows - 1, Relaxed);
        let outcome = deliver();
        self.0.further_rows.store(0, Relaxed);
        outcome
    }
}
