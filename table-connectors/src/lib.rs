//! The formats and connectors of typed-table, behind the runtime's source and sink traits.

mod blackhole;
mod file;
mod format;
mod print;

pub use blackhole::Blackhole;
pub use file::{CsvFile, FileSource};
pub use format::{Csv, Debezium, Json};
pub use print::Print;

/// A longer record is refused, so that a file without line ends cannot fill the memory.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
