//! The changes of one table, on their way from the thread to the job.

use std::collections::VecDeque;

use table_core::Datum;

use super::Change;
use super::change::Upsert;

/// A longer text keeps its own allocation.
const LONGEST_COPIED: usize = 1024;

/// It packs them into a few buffers, since memory that one thread allocates and another frees is slow for both.
#[derive(Default)]
pub struct Queue {
    entries: VecDeque<Entry>,
    values: VecDeque<Packed>,
    /// The keys and the texts, end to end.
    texts: String,
    taken_bytes: usize,
}

/// A key is given by its length.
enum Entry {
    Upsert { key: usize, part: u32, width: usize },
    Delete { key: usize },
    Rare(Box<Change>),
}

enum Packed {
    Text { length: usize },
    Other(Option<Datum>),
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn push(&mut self, change: Change) {
        let entry = match change {
            Change::Upsert(Upsert { key, old_key: None, part, values }) => {
                let entry = Entry::Upsert { key: self.put(&key), part, width: values.len() };
                for value in values {
                    let packed = match value {
                        Some(Datum::Text(text)) if text.len() <= LONGEST_COPIED => {
                            Packed::Text { length: self.put(&text) }
                        }
                        other => Packed::Other(other),
                    };
                    self.values.push_back(packed);
                }
                entry
            }
            Change::Delete(key) => Entry::Delete { key: self.put(&key) },
            other => Entry::Rare(other.into()),
        };
        self.entries.push_back(entry);
    }

    pub fn pop(&mut self) -> Option<Change> {
        Some(match self.entries.pop_front()? {
            Entry::Upsert { key, part, width } => {
                let (key, mut values) = (self.take(key), Vec::with_capacity(width));
                for _ in 0..width {
                    values.push(match self.values.pop_front()? {
                        Packed::Text { length } => Some(Datum::Text(self.take(length))),
                        Packed::Other(value) => value,
                    });
                }
                Change::Upsert(Upsert { key, old_key: None, part, values })
            }
            Entry::Delete { key } => Change::Delete(self.take(key)),
            Entry::Rare(change) => *change,
        })
    }

    pub fn append(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.values.extend(other.values);
        self.texts.push_str(&other.texts[other.taken_bytes..]);
    }

    fn put(&mut self, text: &str) -> usize {
        self.texts.push_str(text);
        text.len()
    }

    fn take(&mut self, length: usize) -> String {
        self.taken_bytes += length;
        self.texts[self.taken_bytes - length..self.taken_bytes].to_owned()
    }
}
