//! The receiving end of the exchanges into one level, where batches are merged by their stamps.

use table_core::persist::Persist;
use table_core::{ChangeKind, Lend, Value};

use super::batch::{self, Batch, KINDS};
use super::combiner::Summed;
use super::{Exchanges, Layout, failure, stamp};
use crate::Result;
use crate::flow::late::Lateness;
use crate::flow::{Receiver, Signal, Then, Watermark};
use crate::operator::Combine;

/// What a subtask, or the caller, knows of the messages that it has taken.
pub struct InputGate {
    layout: &'static Layout,
    /// The highest of each exchange. A subsplit's watermarks can be behind those of an earlier subsplit.
    watermarks: Vec<Watermark>,
    /// Whether its messages cause others. The caller's do not, and must not disturb the stamps of the
    /// epoch that the caller is reading.
    sends_on: bool,
    lateness: Option<Lateness>,
    /// Whether the caller is told of each late row.
    is_exact: bool,
    /// The record that caused the last message.
    pub record: u64,
    /// The late records, each with the counter that has found it late.
    pub late_records: Vec<(u64, usize)>,
}

impl InputGate {
    pub fn new(layout: &'static Layout, lateness: Option<Lateness>, is_exact: bool) -> Self {
        let watermarks = vec![Watermark::START; layout.exchanges.len()];
        Self {
            layout,
            watermarks,
            sends_on: true,
            lateness,
            is_exact,
            record: u64::MAX,
            late_records: Vec::new(),
        }
    }

    pub fn for_caller(layout: &'static Layout) -> Self {
        Self { sends_on: false, ..Self::new(layout, None, false) }
    }

    /// The next message is of this record, and counts as a row of its own if it is late.
    #[inline(always)]
    pub fn turn_to(&mut self, record: u64) {
        if let Some(lateness) = &self.lateness {
            if lateness.has_verdicts() {
                let counters = lateness.take_verdicts().into_iter();
                self.late_records.extend(counters.map(|counter| (self.record, counter)));
            }
            lateness.begin_row();
        }
        self.record = record;
    }
}

struct Cursor {
    batch: Batch,
    head: usize,
    row: usize,
    text: usize,
}

/// The stamp of the message that starts these heads.
#[inline(always)]
fn stamp_at(heads: &[u64]) -> Option<&[u64]> {
    let (first, rest) = heads.split_first()?;
    rest.get(..(first >> 8) as usize)
}

impl Cursor {
    fn stamp(&self) -> Option<&[u64]> {
        stamp_at(self.batch.heads.get(self.head..)?)
    }
}

#[derive(Default)]
pub struct Merge {
    cursors: Vec<Cursor>,
    /// Messages beyond this stamp wait, since earlier ones may still arrive.
    bound: Vec<u64>,
    /// The cursor with the first message, and the stamp at which another's turn comes.
    first: usize,
    limit: Vec<u64>,
}

impl Merge {
    pub fn add(&mut self, batch: Batch) {
        self.cursors.push(Cursor { batch, head: 0, row: 0, text: 0 });
    }

    /// All messages up to this stamp have been added, or all of the epoch if there is none.
    pub fn open_until(&mut self, bound: Option<&[u64]>) {
        bound.unwrap_or(&[u64::MAX]).clone_into(&mut self.bound);
    }

    /// Frees the batches that have no message left of a record before `end`.
    pub fn discard_from(&mut self, end: u64) {
        self.cursors
            .retain(|cursor| cursor.stamp().is_some_and(|next| stamp::record(next[0]) < end));
    }

    /// The first word of the next message's stamp, if there is one.
    pub fn seek(&mut self) -> Option<u64> {
        let (mut first, mut second) = (None, &self.bound[..]);
        let is_open = |stamp: &&[u64]| stamp[0] < self.bound[0] || **stamp < *self.bound;
        for (number, cursor) in self.cursors.iter().enumerate() {
            let Some(stamp) = cursor.stamp().filter(is_open) else { continue };
            match first {
                Some((_, lowest)) if lowest <= stamp => second = second.min(stamp),
                _ => second = first.replace((number, stamp)).map_or(second, |(_, lowest)| lowest),
            }
        }
        let (number, stamp) = first?;
        self.first = number;
        second.clone_into(&mut self.limit);
        stamp.first().copied()
    }

    /// The messages from the one that [`Merge::seek`] has found, for as long as they are of one batch
    /// and of records before `end`.
    pub fn run<'a>(&'a mut self, end: u64, gate: &'a mut InputGate) -> Run<'a> {
        Run { cursor: &mut self.cursors[self.first], limit: &self.limit, end, gate }
    }
}

/// Messages of one exchange that follow each other.
pub struct Run<'a> {
    cursor: &'a mut Cursor,
    limit: &'a [u64],
    end: u64,
    gate: &'a mut InputGate,
}

enum Message<'a, 't, T> {
    Row(ChangeKind, &'a T, &'t mut &'a str),
    Signal(Signal),
}

impl Run<'_> {
    #[inline]
    pub fn exchange(&self) -> usize {
        self.cursor.batch.exchange
    }

    #[inline]
    pub fn deliver<R: Value>(
        self,
        exchanges: &Exchanges,
        mut next: impl Receiver<R>,
    ) -> Result<()> {
        self.each::<R::Slim>(exchanges, |message, _| match message {
            Message::Row(kind, slim, texts) => next.row(kind, R::unpack(slim, texts)),
            Message::Signal(signal) => next.signal(signal),
        })
    }

    #[inline]
    pub fn deliver_sums<O: Combine, N: Receiver<O::Out>>(
        self,
        exchanges: &Exchanges,
        mut next: Then<'_, O, N>,
    ) -> Result<()> {
        self.each::<Summed<O>>(exchanges, |message, gate| match message {
            Message::Row(_, ((key, time), (rows, sum)), _) => {
                let mut add = || next.operator().add_sum(key.lend(), *time, *rows, sum);
                match gate.lateness.as_ref().filter(|_| !gate.is_exact) {
                    Some(lateness) => lateness.weigh(rows.unsigned_abs(), add),
                    None => add(),
                }
            }
            Message::Signal(signal) => next.signal(signal),
        })
    }

    #[inline(never)]
    fn each<T: Persist + Send + 'static>(
        self,
        exchanges: &Exchanges,
        mut take: impl FnMut(Message<'_, '_, T>, &InputGate) -> Result<()>,
    ) -> Result<()> {
        let Self { cursor: Cursor { batch, head, row, text }, limit, end, gate } = self;
        let damaged =
            || failure("a batch of rows has been damaged on its way from another process");
        let (rows, mut texts) =
            (batch.rows.typed::<T>().ok_or_else(damaged)?, &batch.texts[*text..]);
        let has_held_rows = gate.layout.exchanges[batch.exchange].has_held_rows;
        let sends_on = gate.sends_on;
        let (mut heads, mut rows) =
            (&batch.heads[*head..], rows.get(*row..).ok_or_else(damaged)?.iter());
        let rows_before = rows.len();
        while let Some(stamp) = stamp_at(heads).filter(|stamp| {
            (stamp[0] < limit[0] || *stamp <= limit) && stamp::record(stamp[0]) < end
        }) {
            let (tag, record) = (heads[0] as u8, stamp::record(stamp[0]));
            heads = &heads[1 + stamp.len()..];
            if record != gate.record || has_held_rows {
                gate.turn_to(record);
            }
            if sends_on {
                exchanges.stamper.follow(stamp);
            }
            let message = if let Some(&kind) = KINDS.get(usize::from(tag)) {
                Message::Row(kind, rows.next().ok_or_else(damaged)?, &mut texts)
            } else {
                let signal = batch::decode(tag, *heads.split_off_first().ok_or_else(damaged)?);
                let highest = &mut gate.watermarks[batch.exchange];
                match signal {
                    Signal::Watermark(watermark) if watermark <= *highest => continue,
                    Signal::Watermark(watermark) => *highest = watermark,
                    _ => {}
                }
                Message::Signal(signal)
            };
            take(message, gate)?;
        }
        (*head, *row) = (batch.heads.len() - heads.len(), *row + rows_before - rows.len());
        *text = batch.texts.len() - texts.len();
        Ok(())
    }
}
