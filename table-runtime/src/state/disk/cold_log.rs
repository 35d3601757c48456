//! The rows of a log that have left memory, by the hashes of their keys.
//!
//! Each hash has a head, which a point lookup finds. A key's rows stand in its head while they are few, and
//! then move to chunks, whose keys are the hash and the number of their first row.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use foldhash::fast::RandomState;
use table_core::persist::{Persist, load_bytes, store_bytes};

use super::Space;
use crate::Result;
use crate::state::{StateStore, decode, unreadable};

/// A head is rewritten whenever its key gets rows, so it stays small.
const HEAD_BYTES: usize = 900;
const CHUNK_BYTES: usize = 32 << 10;
/// What a remembered answer takes beside its rows.
const ANSWER_BYTES: usize = 64;
/// Fewer forgotten rows are not worth a scan.
const FEW_ROWS: u64 = 4096;

pub struct ColdLog {
    space: Space,
    /// For each set of rows that came together, the number after its last row, and its latest time.
    segments: VecDeque<(u64, i64)>,
    /// The rows before this number are forgotten.
    start: u64,
    /// The rows before this number are gone from the disk too.
    swept: u64,
    /// The rows of the hashes that were last looked for, unless they are many. Most have none.
    answers: HashMap<u64, Vec<u8>, RandomState>,
    answer_bytes: usize,
}

/// The number of the last row, whether a hash has chunks, and rows. Each row is its number and its record.
type Entry = (u64, bool, Vec<u8>);

type Visit<'a> = dyn FnMut(u64, &[u8]) -> Result<()> + 'a;

impl ColdLog {
    /// `start` is the number of the first row that it will get.
    pub fn open(store: &Arc<StateStore>, start: u64) -> Result<Self> {
        let (segments, answers) = Default::default();
        Ok(Self {
            space: Space::open(store)?,
            segments,
            start,
            swept: start,
            answers,
            answer_bytes: 0,
        })
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn len(&self) -> u64 {
        self.segments.back().map_or(0, |(end, _)| end - self.start)
    }

    /// Takes the next rows, each as its hash and its number. None has a time after `latest`.
    pub fn add(
        &mut self,
        mut rows: Vec<(u64, u64)>,
        latest: i64,
        store: &mut dyn FnMut(u64, &mut Vec<u8>),
    ) -> Result<()> {
        let (is_first, mut record) = (self.segments.is_empty(), Vec::new());
        self.segments.push_back((self.start + self.len() + rows.len() as u64, latest));
        self.forget_answers();
        rows.sort_unstable();
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let key = rows[0].0.to_be_bytes();
            let head = if is_first { None } else { self.space.get(&key)? };
            let mut entry: Entry = head.map(|head| decode(&head)).transpose()?.unwrap_or_default();
            for (at, &(_, number)) in rows.iter().enumerate() {
                record.clear();
                store(number, &mut record);
                number.store(&mut entry.2);
                store_bytes(&record, &mut entry.2);
                entry.0 = number;
                if entry.2.len() > if at + 1 < rows.len() { CHUNK_BYTES } else { HEAD_BYTES } {
                    let first = u64::load(&mut &entry.2[..]).ok_or_else(unreadable)?;
                    entry.1 = true;
                    self.write(&[key, first.to_be_bytes()].concat(), &entry)?;
                    entry.2.clear();
                }
            }
            self.write(&key, &entry)?;
        }
        Ok(())
    }

    fn write(&self, key: &[u8], entry: &Entry) -> Result<()> {
        let mut bytes = Vec::with_capacity(entry.2.len() + 24);
        entry.store(&mut bytes);
        self.space.write(key, Some(&bytes))
    }

    fn forget_answers(&mut self) {
        self.answers.clear();
        self.answer_bytes = 0;
    }

    /// Visits the rows of a hash in order. It remembers answers of up to `allowance` bytes in all.
    pub fn for_each(&mut self, hash: u64, allowance: usize, visit: &mut Visit<'_>) -> Result<()> {
        if let Some(rows) = self.answers.get(&hash) {
            return visit_rows(rows, self.start, visit);
        }
        let (key, mut answer) = (hash.to_be_bytes(), Some(Vec::new()));
        let mut give = |rows: &[u8]| {
            answer.take_if(|answer| answer.len() + rows.len() > allowance / 8);
            answer.iter_mut().for_each(|answer| answer.extend_from_slice(rows));
            visit_rows(rows, self.start, visit)
        };
        if let Some(head) = self.space.get(&key)? {
            let (_, has_chunks, rows): Entry = decode(&head)?;
            // The head itself comes first.
            for chunk in
                has_chunks.then(|| self.space.scan(&key)).transpose()?.into_iter().flatten().skip(1)
            {
                give(&decode::<Entry>(&chunk?.1)?.2)?;
            }
            give(&rows)?;
        }
        if self.answer_bytes > allowance {
            self.forget_answers();
        }
        if let Some(answer) = answer {
            self.answer_bytes += ANSWER_BYTES + answer.capacity();
            self.answers.insert(hash, answer);
        }
        Ok(())
    }

    /// Visits all rows, in no order.
    pub fn for_all(&self, visit: &mut Visit<'_>) -> Result<()> {
        self.space
            .scan(&[])?
            .try_for_each(|entry| visit_rows(&decode::<Entry>(&entry?.1)?.2, self.start, visit))
    }

    /// Forgets the first segments that have no later time. Returns whether there were any.
    pub fn forget_until(&mut self, time: i64) -> Result<bool> {
        let before = self.start;
        while let Some((end, _)) = self.segments.pop_front_if(|(_, latest)| *latest <= time) {
            self.start = end;
        }
        // Its owner drops a log that is empty.
        if self.len() > 0 && self.start - self.swept > self.len().max(FEW_ROWS) {
            self.sweep()?;
        }
        Ok(self.start > before)
    }

    fn sweep(&mut self) -> Result<()> {
        self.swept = self.start;
        for entry in self.space.scan(&[])? {
            let (key, entry) = entry?;
            if u64::load(&mut &entry[..]).is_some_and(|last| last < self.start) {
                self.space.write(Space::key_of(&key), None)?;
            }
        }
        Ok(())
    }
}

fn visit_rows(mut rows: &[u8], start: u64, visit: &mut Visit<'_>) -> Result<()> {
    while !rows.is_empty() {
        let (number, record) =
            u64::load(&mut rows).zip(load_bytes(&mut rows)).ok_or_else(unreadable)?;
        if number >= start {
            visit(number, record)?;
        }
    }
    Ok(())
}
