//! Formats turn lines of text into typed rows.

mod cell;
mod csv;
mod json;
mod lines;
mod record;
mod scalar;
mod spelling;

pub use csv::Csv;
pub use json::{Debezium, Json};
pub use lines::Lines;
pub use record::FromRecord;
use table_core::connector::Options;
use table_runtime::source::{Feed, Scan};
use table_runtime::{LossKind, Result};

pub trait Format: Send {
    fn new(options: &Options, scan: Scan) -> Self;

    /// Takes one record from `lines`, and gives its rows to `feed`.
    fn decode<R: FromRecord>(
        &mut self,
        lines: &mut Lines,
        scratch: &mut R,
        feed: &mut impl Feed<R>,
    ) -> Result<Decoded>;

    fn start_file(&mut self) {}

    /// How many records it has not used in full, by reason.
    fn losses(&self) -> Vec<(LossKind, u64)>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoded {
    Record,
    /// The lines hold no whole record.
    NeedsMore,
}
