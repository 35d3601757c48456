//! Where a message stands in a run on one worker.
//!
//! A stamp is a list of words, and those of one epoch are ordered as words in a dictionary are. A
//! message has the stamp of the one that has caused it, and one word more. So all consequences of one
//! message come before the next, as they do in a graph that is not cut.
//!
//! The first word is the number of an input's record, and a count of the messages that it has caused.
//! A later one is a count of the signals before it, the worker, and a count of the rows.

use std::cell::{Cell, RefCell};

const RECORD_SHIFT: u32 = 32;
/// In the first word, for a record that is part of one update with the record before.
const CONTINUES: u64 = 1 << 31;
const PHASE_SHIFT: u32 = 48;

/// The first word of a record's first message.
#[inline(always)]
pub fn of_record(record: u64, continues: bool) -> u64 {
    record << RECORD_SHIFT | if continues { CONTINUES } else { 0 }
}

#[inline(always)]
pub fn record(first_word: u64) -> u64 {
    first_word >> RECORD_SHIFT
}

pub fn continues(first_word: u64) -> bool {
    first_word & CONTINUES != 0
}

/// Stamps the messages that leave one copy of a graph.
#[derive(Default)]
pub struct Stamper {
    /// The stamp of the message on its way. It is empty for a record of an input.
    cause: RefCell<Vec<u64>>,
    next: Cell<u64>,
    pub(super) worker: Cell<usize>,
}

impl Stamper {
    /// A record, or a signal before it, is on its way.
    #[inline(always)]
    pub fn begin(&self, first_word: u64) {
        self.next.set(self.next.get().max(first_word));
    }

    #[inline(always)]
    pub(super) fn is_at_input(&self) -> bool {
        self.cause.borrow().is_empty()
    }

    pub(super) fn begin_epoch(&self) {
        self.cause.borrow_mut().clear();
        self.next.set(0);
    }

    #[inline(always)]
    pub(super) fn follow(&self, cause: &[u64]) {
        let mut own = self.cause.borrow_mut();
        own.clear();
        cause.iter().for_each(|word| own.push(*word));
        self.next.set((self.worker.get() as u64) << RECORD_SHIFT);
    }

    /// Adds a word that has `tag` and the stamp's length, and then the stamp.
    #[inline(always)]
    pub(super) fn write(&self, tag: u64, last_word: u64, out: &mut Vec<u64>) {
        let cause = self.cause.borrow();
        if cause.is_empty() {
            return out.extend_from_slice(&[tag | 1 << 8, last_word]);
        }
        out.push(tag | (cause.len() as u64 + 1) << 8);
        cause.iter().for_each(|word| out.push(*word));
        out.push(last_word);
    }

    #[inline(always)]
    pub(super) fn next_row(&self) -> u64 {
        self.next.replace(self.next.get() + 1)
    }

    /// Every worker of a stage gives the same signals, and so only the first sends them. Its stamp is
    /// after the rows that any worker has given before it.
    pub(super) fn next_signal(&self) -> Option<u64> {
        if self.is_at_input() {
            return Some(self.next_row());
        }
        let (phase, worker) = (self.next.get() >> PHASE_SHIFT, self.worker.get() as u64);
        self.next.set((phase + 2) << PHASE_SHIFT | worker << RECORD_SHIFT);
        (worker == 0).then_some((phase + 1) << PHASE_SHIFT)
    }
}
