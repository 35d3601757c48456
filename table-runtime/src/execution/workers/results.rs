//! The caller's side of the last exchanges: it puts the workers' results in the order of one worker.

use super::copies::Copies;
use super::dataflow::Chunk;
use super::merge::{InputGate, Merge};
use super::packet::Payload;
use super::position::Position;
use super::{Layout, Run, stamp};
use crate::execution::JobContext;
use crate::flow::late::{LateRow, Lateness};
use crate::{Error, Result};

/// Stands for the records of earlier epochs, and for no record at all.
const NO_RECORD: u64 = u64::MAX;

/// What the caller remembers of an epoch until all its results have arrived.
pub struct SentEpoch {
    /// Whether it ends with no half of an update.
    pub is_whole: bool,
    pub has_rows: bool,
    /// Its rows by their records' numbers, if late rows are streamed.
    pub rows: Vec<(u64, LateRow)>,
}

/// What comes next of the chunk that is being delivered.
pub enum Next {
    /// Results of this record.
    Run(u64),
    /// The results so far hold no half of an update.
    Whole,
}

/// The results of the oldest epoch that has not been delivered in full.
pub struct Results {
    gate: InputGate,
    merge: Merge,
    /// The chunk that is being delivered, without its payloads.
    chunk: Option<Chunk>,
    /// Whether that chunk ends the epoch, and the epoch ends with no half of an update.
    ends_whole: bool,
    /// The last record that has had results, until it is known to be whole.
    open_record: Option<u64>,
    /// The first record that has failed.
    failure: Option<(u64, Error)>,
    /// Records, each with the counter that has found it late.
    late: Vec<(u64, usize)>,
    pub delivered: Position,
}

impl Results {
    pub fn new(layout: &'static Layout) -> Self {
        Self {
            gate: InputGate::for_caller(layout),
            merge: Merge::default(),
            chunk: None,
            ends_whole: false,
            open_record: None,
            failure: None,
            late: Vec::new(),
            delivered: Position::default(),
        }
    }

    pub fn has_chunk(&self) -> bool {
        self.chunk.is_some()
    }

    /// `ended` is the epoch that the chunk ends, if it ends one.
    pub fn add(
        &mut self,
        mut chunk: Chunk,
        ended: Option<SentEpoch>,
        context: &JobContext,
        copies: &mut Copies,
    ) {
        if self.delivered.bound().is_none() {
            // The second half of an update may have had no results.
            self.open_record = Some(NO_RECORD);
        }
        let mut news = Vec::new();
        for payload in std::mem::take(&mut chunk.payloads) {
            match payload {
                Payload::Batch(batch) => self.merge.add(batch),
                Payload::Report(report) => copies.note(report),
                Payload::Wake(millis) => context.processing_time.wake_at(millis),
                Payload::Late(records) => self.late.extend(records),
                Payload::News(own) => news.push(own),
                // Beyond the limit, the job fails after the results of this epoch.
                Payload::SetAside(rows) => {
                    let add = |row| context.failure_log.add(row);
                    if let Err(error) = rows.into_iter().try_for_each(add) {
                        self.failure.get_or_insert((NO_RECORD, error));
                    }
                }
                Payload::Failure(record, error) => self.note_failure(record, error),
                Payload::Subsplit(..)
                | Payload::State(..)
                | Payload::Request(_)
                | Payload::Marker => {}
            }
        }
        context.watermark_log.add_news(news);
        self.ends_whole = ended.as_ref().is_some_and(|epoch| epoch.is_whole);
        ended.inspect(|epoch| self.send_late_rows(epoch, &context.lateness));
        self.merge.open_until(chunk.end.bound());
        self.chunk = Some(chunk);
    }

    fn note_failure(&mut self, record: u64, error: Error) {
        if self.failure.as_ref().is_none_or(|(first, _)| record < *first) {
            self.failure = Some((record, error));
            // A large record may have had some of its results, and will never be whole.
            self.open_record.take_if(|open| *open == record);
        }
    }

    fn send_late_rows(&mut self, SentEpoch { rows, .. }: &SentEpoch, lateness: &Lateness) {
        self.late.sort_unstable();
        self.late.dedup();
        for (record, counter) in self.late.drain(..) {
            if let Ok(at) = rows.binary_search_by_key(&record, |(number, _)| *number) {
                lateness.send_kept(&rows[at].1, counter);
            }
        }
    }

    /// `None` if no chunk is being delivered, or all of it has been.
    #[inline]
    pub fn next(&mut self) -> Option<Next> {
        self.chunk.as_ref()?;
        let failed = self.failed_record();
        let word = self.merge.seek().filter(|word| stamp::record(*word) < failed);
        let is_whole = word.map_or(self.ends_whole, |word| !stamp::continues(word));
        let record = word.map(stamp::record);
        if self.open_record.take_if(|open| is_whole && Some(*open) != record).is_some() {
            return Some(Next::Whole);
        }
        record.map(|record| Next::Run(*self.open_record.insert(record)))
    }

    #[inline]
    fn failed_record(&self) -> u64 {
        self.failure.as_ref().map_or(NO_RECORD, |(record, _)| *record)
    }

    /// Takes the chunk that has been delivered. An epoch's error comes with its last chunk, and so after
    /// the results of the records before it.
    pub fn end_chunk(&mut self) -> Result<Option<Chunk>> {
        let Some(chunk) = self.chunk.take() else { return Ok(None) };
        self.merge.discard_from(self.failed_record());
        self.delivered.clone_from(&chunk.end);
        match self.failure.take_if(|_| chunk.end.bound().is_none()) {
            Some((_, error)) => Err(error),
            None => Ok(Some(chunk)),
        }
    }

    /// The results that [`Next::Run`] has announced.
    #[inline]
    pub fn run(&mut self, record: u64) -> Run<'_> {
        self.merge.run(record + 1, &mut self.gate)
    }
}
