//! The backend that holds all state in memory, as typed values.

mod changes;
mod journal;
mod log;
mod sort_buffer;
mod timed_values;
mod timeline;
mod timers;
mod values;
mod windows;

use table_core::Value;

use super::{Backend, Stored};

pub struct Memory;

impl Backend for Memory {
    type Values<K: Value, V: Stored> = values::MemoryValues<K, V>;
    type Windows<K: Value, V: Stored + Default> = windows::MemoryWindows<K, V>;
    type Log<K: Value, R: Value> = log::MemoryLog<K, R>;
    type SortBuffer<R: Value> = sort_buffer::MemorySortBuffer<R>;
    type Timers<R: Value> = timers::MemoryTimers<R>;
    type TimedValues<K: Value, V: Stored + Default> = timed_values::MemoryTimedValues<K, V>;
}
