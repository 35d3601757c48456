//! The encoder of another crate's format.

use table_core::connector::{FORMAT, Options};
use table_core::{ChangeKind, Datum, Field};
use table_runtime::flow::BoxError;
use table_runtime::{Error, ErrorKind, Result, excerpt};

use super::{FormatCode, TableContext, failed};
use crate::codec::{Codec, RecordEncoder};

/// Writes a format of your own.
///
/// An encoder writes one file or one message. For a text format, each call adds one line
/// without its end, and a message is only what `encode` adds. For a binary format, a message is a
/// whole file of one row. It runs on the job's thread, so it must not block.
///
/// An error from any method ends the job.
pub trait Encoder: Sized + Send + 'static {
    /// The struct that derives `FormatDescriptor`.
    type Format;

    /// Is also called when the job starts, so that it can refuse a column or an option.
    fn new(format: &Self::Format, table: &TableContext) -> Result<Self, BoxError>;

    /// Adds what comes before the first row, such as a header.
    fn begin(&mut self, _out: &mut Vec<u8>) -> Result<(), BoxError> {
        Ok(())
    }

    /// Adds a row, which has a value for each of [the columns](TableContext::columns). A binary
    /// format may hold the row back until it has a block of them.
    fn encode(
        &mut self,
        kind: ChangeKind,
        row: &[&Datum],
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError>;

    /// Adds the rows that it holds, and what comes after the last, such as a footer. A file is not
    /// complete or committed before this.
    fn finish(self, _out: &mut Vec<u8>) -> Result<(), BoxError> {
        Ok(())
    }
}

/// An [`Encoder`] as a trait object.
pub(super) trait AnyEncoder: Send {
    fn begin(&mut self, out: &mut Vec<u8>) -> Result<(), BoxError>;
    fn encode(
        &mut self,
        kind: ChangeKind,
        row: &[&Datum],
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError>;
    fn finish(self: Box<Self>, out: &mut Vec<u8>) -> Result<(), BoxError>;
}

impl<E: Encoder> AnyEncoder for E {
    fn begin(&mut self, out: &mut Vec<u8>) -> Result<(), BoxError> {
        Encoder::begin(self, out)
    }

    fn encode(
        &mut self,
        kind: ChangeKind,
        row: &[&Datum],
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        Encoder::encode(self, kind, row, out)
    }

    fn finish(self: Box<Self>, out: &mut Vec<u8>) -> Result<(), BoxError> {
        Encoder::finish(*self, out)
    }
}

/// Makes an [`Encoder`] for each file or message.
pub struct FrameEncoder<const IS_BINARY: bool> {
    code: &'static FormatCode,
    options: Options,
    table: TableContext,
    /// `None` between files.
    current: Option<Box<dyn AnyEncoder>>,
}

impl<const IS_BINARY: bool> FrameEncoder<IS_BINARY> {
    fn fresh(&self) -> Result<Box<dyn AnyEncoder>> {
        (self.code.encoder)(&self.options, &self.table)
    }

    /// One step of an encoder. It gets a buffer of its own, so it cannot change what was written before.
    fn step(
        out: &mut Vec<u8>,
        step: impl FnOnce(&mut Vec<u8>) -> Result<(), BoxError>,
    ) -> Result<()> {
        let mut added = Vec::new();
        step(&mut added).map_err(failed(ErrorKind::Data))?;
        if !IS_BINARY && !added.is_empty() {
            if !str::from_utf8(&added).is_ok_and(|line| !line.contains(['\n', '\r'])) {
                let line = excerpt(&String::from_utf8_lossy(&added));
                let cause =
                    format!("the encoder has written {line}, which is not one line of UTF-8");
                return Err(Error::new(ErrorKind::Data, cause));
            }
            added.push(b'\n');
        }
        out.append(&mut added);
        Ok(())
    }
}

impl<const IS_BINARY: bool> RecordEncoder for FrameEncoder<IS_BINARY> {
    fn new(options: &Options, _: Vec<Field>) -> Result<Self> {
        let encoder = Self {
            code: FormatCode::of(Codec::of(options)?),
            options: options.clone(),
            table: TableContext::new(options, FORMAT),
            current: None,
        };
        encoder.fresh().map(|_| encoder)
    }

    fn begin(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let encoder = self.fresh()?;
        let encoder = self.current.insert(encoder);
        Self::step(out, |out| encoder.begin(out))
    }

    fn encode(&mut self, kind: ChangeKind, row: &[&Datum], out: &mut Vec<u8>) -> Result<()> {
        let (encoder, start) = (self.current.as_mut().expect("a file has begun"), out.len());
        Self::step(out, |out| encoder.encode(kind, row, out))?;
        // The framing adds a record's line end.
        if !IS_BINARY && out.len() > start {
            out.pop();
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.current.take().map_or(Ok(()), |encoder| Self::step(out, |out| encoder.finish(out)))
    }

    fn encode_message(&mut self, kind: ChangeKind, row: &[&Datum]) -> Result<Option<Vec<u8>>> {
        let mut out = Vec::new();
        if IS_BINARY {
            self.begin(&mut out)?;
            self.encode(kind, row, &mut out)?;
            self.finish(&mut out)?;
        } else {
            self.fresh()?.encode(kind, row, &mut out).map_err(failed(ErrorKind::Data))?;
        }
        Ok(Some(out))
    }
}
