//! Where a message stands in a run on one worker.
//!
//! A stamp is a list of words, and the stamps of one epoch are compared word by word. A message's
//! stamp is that of the message that caused it, with one more word. So all consequences of one message
//! come before the next message, as they do in a graph that is not cut.
//!
//! The first word holds the number of an input's record, and counts the messages that it has caused.
//! Each later word holds a count of the signals before the message, the worker, and a count of the rows.

use std::cell::{Cell, RefCell};

const RECORD_SHIFT: u32 = 32;
/// In the first word, for a record that is part of one update with the record before.
const CONTINUES: u64 = 1 << 31;
const PHASE_SHIFT: u32 = 48;
/// A first word that is greater than that of any record.
const END_OF_EPOCH: u64 = (u32::MAX as u64 - 1) << RECORD_SHIFT;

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
    /// The stamp of the message that is being processed. It is empty for a record of an input.
    cause: RefCell<Vec<u64>>,
    next: Cell<u64>,
    pub(super) worker: Cell<usize>,
}

impl Stamper {
    #[inline(always)]
    pub(super) fn begin(&self, first_word: u64) {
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

    /// Stamps what follows as later than every message of the epoch, some of which other workers may
    /// have had. At the input, one sender has the whole epoch.
    pub(super) fn move_to_end_of_epoch(&self) {
        if !self.is_at_input() {
            self.cause.borrow_mut().insert(0, END_OF_EPOCH);
        }
    }

    /// No message so far has a greater stamp, and all later ones will.
    pub(super) fn last_stamp(&self) -> Vec<u64> {
        [&self.cause.borrow()[..], &[self.next.get() - 1]].concat()
    }

    #[inline(always)]
    pub(super) fn follow(&self, cause: &[u64]) {
        let mut own = self.cause.borrow_mut();
        own.clear();
        cause.iter().for_each(|word| own.push(*word));
        self.next.set((self.worker.get() as u64) << RECORD_SHIFT);
    }

    /// Adds a word that has `tag` and the stamp's length, and then the stamp. Returns how many words that is.
    #[inline(always)]
    pub(super) fn write(&self, tag: u64, last_word: u64, out: &mut Vec<u64>) -> usize {
        let cause = self.cause.borrow();
        if cause.is_empty() {
            out.extend_from_slice(&[tag | 1 << 8, last_word]);
            return 2;
        }
        out.push(tag | (cause.len() as u64 + 1) << 8);
        cause.iter().for_each(|word| out.push(*word));
        out.push(last_word);
        cause.len() + 2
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
