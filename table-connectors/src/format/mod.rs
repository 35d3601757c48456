//! Formats turn lines and messages into typed rows, and rows into bytes.

mod cell;
mod conventions;
mod csv;
mod damage;
mod dynamic;
mod encoder;
mod json;
mod lines;
mod marks;
mod names;
mod notation;
mod plain;
mod raw;
mod record;
mod rows;
mod scalar;
mod spelling;

pub use csv::CsvDecoder;
pub use damage::{Damage, Fault};
#[cfg(feature = "kafka")]
pub use dynamic::DynamicDecoder;
pub use encoder::Encoder;
#[cfg(feature = "kafka")]
pub use json::debezium_metadata;
pub use json::{DebeziumDecoder, JsonDecoder};
pub use lines::{Lines, Sequel};
pub use raw::RawDecoder;
pub use record::FromRecord;
pub use rows::{Rows, Typed};
use table_core::Field;
use table_core::connector::{FormatKind, Options};
use table_core::persist::State;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, LossKind, Result};

/// Its state is what it knows of the file that it is in, and its counts.
pub trait Decoder: State + Send + 'static {
    /// The bytes that can end a line.
    const LINE_ENDS: [u8; 2] = *b"\n\r";

    /// `scan` has only the columns that records hold.
    fn new(options: &Options, scan: Scan) -> Self;

    /// Takes one record from `lines`, and gives its rows to `rows`.
    fn decode(&mut self, lines: &mut Lines, rows: &mut impl Rows) -> Result<Decoded>;

    /// Takes a record whose bytes are not UTF-8.
    fn decode_other(&mut self, _line: &[u8], _rows: &mut impl Rows) -> Result<()> {
        self.damage().skip(not_utf8())
    }

    /// Takes the key or the value of a message, which may have none.
    fn decode_message(&mut self, message: Option<&[u8]>, rows: &mut impl Rows) -> Result<()>;

    fn damage(&mut self) -> &mut Damage;

    /// The next lines are those of another file. It may be called again before they come.
    fn end_file(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether these lines, which come next, are whole records that another decoder with this one's
    /// state would read as this one does.
    fn can_hand_over(&self, _lines: &[u8]) -> bool {
        false
    }

    /// How many undamaged lines or messages it has not used, by reason.
    fn losses(&self) -> Vec<(LossKind, u64)> {
        Vec::new()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoded {
    Record,
    /// The lines hold no whole record.
    NeedsMore,
}

/// The format that the options name. The planner checks this for a script, but not for a builder.
pub fn checked(options: &Options, columns: &[Field]) -> Result<FormatKind> {
    let missing = || Error::new(ErrorKind::InvalidOption, "this table needs a format");
    let format = FormatKind::of(options).ok_or_else(missing)?;
    // A query that reads no column has nothing to decode.
    if !columns.is_empty() {
        format.check(options, columns)?;
    }
    Ok(format)
}

pub fn fields(columns: &[(usize, table_core::Column)]) -> Vec<Field> {
    let field = |(_, column): &(usize, table_core::Column)| {
        Field::new(column.name(), column.data_type().clone())
    };
    columns.iter().map(field).collect()
}

fn not_utf8() -> Error {
    Error::new(
        ErrorKind::Data,
        "this line is not UTF-8; name the file's character set with 'source.charset' or `.charset(…)`, \
         or save it as UTF-8, and compress it only as `.gz`",
    )
}
