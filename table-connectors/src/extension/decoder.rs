//! The decoder of another crate's format.

use table_core::connector::{FORMAT, Options};
use table_core::persist::{Persist, State};
use table_core::{ChangeKind, Datum};
use table_runtime::flow::BoxError;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use super::{FormatCode, TableContext, failed, values};
use crate::codec::{self, Codec, Damage, Decoded, Rows};
use crate::framing::{Framing, Sequel, Window, check_size};

/// Reads a format of your own.
///
/// A decoder reads one file or connection, or for a binary format one message, frame by frame. A frame
/// of a text format is a line without its end, or a whole message. It runs on the job's thread, so it
/// must not block.
///
/// An error from any method ends the job, with the file and the place added.
pub trait Decoder: Sized + Send + 'static {
    /// The struct that derives `FormatDescriptor`.
    type Format;

    /// Is also called when the job starts, so that it can refuse a column or an option.
    fn new(format: &Self::Format, table: &TableContext) -> Result<Self, BoxError>;

    /// For a binary format, the length of the frame that `bytes` start with, or `None` if they are too
    /// few to tell. The length may be more than there is so far, up to 16 MiB. `is_last` says that no
    /// bytes follow. By default, the whole input is one frame.
    fn frame_length(&self, bytes: &[u8], is_last: bool) -> Result<Option<usize>, BoxError> {
        Ok(is_last.then_some(bytes.len()))
    }

    /// Adds the rows of a frame, each with a value for each of [the columns](TableContext::columns).
    fn decode(
        &mut self,
        frame: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError>;

    /// The input has ended after at least one frame. It fails here if a footer is missing.
    fn finish(self) -> Result<(), BoxError> {
        Ok(())
    }

    /// What the frames so far mean for the next, such as a header's contents. A checkpoint stores it.
    /// Only a decoder that remembers nothing can leave it out.
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Has a new decoder go on from where one was [saved](Self::save).
    fn restore(&mut self, _saved: &[u8]) -> Result<(), BoxError> {
        Ok(())
    }
}

/// A [`Decoder`] as a trait object.
pub(super) trait AnyDecoder: Send {
    fn frame_length(&self, bytes: &[u8], is_last: bool) -> Result<Option<usize>, BoxError>;
    fn decode(
        &mut self,
        frame: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError>;
    fn finish(self: Box<Self>) -> Result<(), BoxError>;
    fn save(&self) -> Vec<u8>;
    fn restore(&mut self, saved: &[u8]) -> Result<(), BoxError>;
}

impl<D: Decoder> AnyDecoder for D {
    fn frame_length(&self, bytes: &[u8], is_last: bool) -> Result<Option<usize>, BoxError> {
        Decoder::frame_length(self, bytes, is_last)
    }

    fn decode(
        &mut self,
        frame: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError> {
        Decoder::decode(self, frame, rows)
    }

    fn finish(self: Box<Self>) -> Result<(), BoxError> {
        Decoder::finish(*self)
    }

    fn save(&self) -> Vec<u8> {
        Decoder::save(self)
    }

    fn restore(&mut self, saved: &[u8]) -> Result<(), BoxError> {
        Decoder::restore(self, saved)
    }
}

pub type LineDecoder = FrameDecoder<false>;
pub type BinaryDecoder = FrameDecoder<true>;

/// Cuts the frames for a [`Decoder`], and checks its rows.
pub struct FrameDecoder<const IS_BINARY: bool> {
    codec: &'static Codec,
    options: Options,
    table: TableContext,
    scan: Scan,
    /// `None` between inputs.
    current: Option<Box<dyn AnyDecoder>>,
    damage: Damage,
}

impl<const IS_BINARY: bool> FrameDecoder<IS_BINARY> {
    fn fresh(&self) -> Result<Box<dyn AnyDecoder>> {
        (FormatCode::of(self.codec).decoder)(&self.options, &self.table)
    }

    fn current(&mut self) -> Result<&mut dyn AnyDecoder> {
        let current = self.current.take().map_or_else(|| self.fresh(), Ok)?;
        Ok(&mut **self.current.insert(current))
    }

    fn decode_frame(&mut self, frame: &[u8], rows: &mut impl Rows) -> Result<()> {
        let mut decoded = Vec::new();
        self.current()?.decode(frame, &mut decoded).map_err(failed(ErrorKind::Data))?;
        decoded.into_iter().try_for_each(|(kind, row)| {
            values::check_kind(kind, self.codec.descriptor.changelog)?;
            rows.take_values(kind, values::project(row, self.table.columns(), &self.scan.columns)?)
        })
    }

    /// `None` until the whole frame is there.
    fn whole_frame<'a>(&mut self, bytes: &'a [u8], is_last: bool) -> Result<Option<&'a [u8]>> {
        let length =
            self.current()?.frame_length(bytes, is_last).map_err(failed(ErrorKind::Data))?;
        check_size(length.unwrap_or_default(), "; its length may be damaged")?;
        match length.and_then(|length| bytes.get(..length)) {
            Some([]) => {
                Err(Error::new(ErrorKind::Data, "the decoder has found a frame of no bytes"))
            }
            None if is_last => Err(Error::new(
                ErrorKind::Data,
                "the input ends within this frame, so it has been cut short",
            )),
            frame => Ok(frame),
        }
    }

    /// Decodes the frame that `bytes`, which are at `offset`, start with. Returns its length.
    fn decode_binary(
        &mut self,
        (offset, bytes): (u64, &[u8]),
        is_last: bool,
        rows: &mut impl Rows,
    ) -> Result<Option<usize>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let located = |error: Error| error.prefixed(&format!("at byte {offset}"));
        let Some(frame) = self.whole_frame(bytes, is_last).map_err(located)? else {
            return Ok(None);
        };
        self.decode_frame(frame, rows).map_err(located).map(|()| Some(frame.len()))
    }
}

impl<const IS_BINARY: bool> codec::Decoder for FrameDecoder<IS_BINARY> {
    const FRAMING: Framing = if IS_BINARY { Framing::Binary } else { Framing::LINES };

    fn new(options: &Options, scan: Scan) -> Result<Self> {
        let decoder = Self {
            codec: Codec::of(options)?,
            options: options.clone(),
            table: TableContext::new(options, FORMAT),
            scan,
            current: None,
            damage: Damage::new(false),
        };
        decoder.fresh().map(|_| decoder)
    }

    fn decode(&mut self, window: &mut Window, rows: &mut impl Rows) -> Result<Decoded> {
        let decoded = if IS_BINARY {
            let length =
                self.decode_binary(window.bytes(), window.lines.sequel == Sequel::End, rows)?;
            length.map(|length| window.pass_frame(length))
        } else {
            window
                .lines
                .take_line()
                .map(|line| self.decode_frame(line.as_bytes(), rows))
                .transpose()?
        };
        Ok(decoded.map_or(Decoded::NeedsMore, |()| Decoded::Record))
    }

    fn decode_message(&mut self, message: Option<&[u8]>, rows: &mut impl Rows) -> Result<()> {
        let Some(message) = message else { return Ok(()) };
        // Messages come in no fixed order, so none says anything of another.
        self.current = None;
        if !IS_BINARY {
            let text = self.damage.text(message)?;
            return text.map_or(Ok(()), |text| self.decode_frame(text.as_bytes(), rows));
        }
        let mut offset = 0;
        while let Some(length) =
            self.decode_binary((offset as u64, &message[offset..]), true, rows)?
        {
            offset += length;
        }
        self.end_file()
    }

    fn damage(&mut self) -> &mut Damage {
        &mut self.damage
    }

    fn end_file(&mut self) -> Result<()> {
        self.current.take().map_or(Ok(()), AnyDecoder::finish).map_err(failed(ErrorKind::Data))
    }
}

impl<const IS_BINARY: bool> State for FrameDecoder<IS_BINARY> {
    fn save(&self, out: &mut Vec<u8>) {
        self.codec.descriptor.name.to_owned().store(out);
        self.current.as_ref().map(|current| current.save()).store(out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        String::load(saved).filter(|format| format == self.codec.descriptor.name)?;
        self.current = None;
        match Option::<Vec<u8>>::load(saved)? {
            Some(state) => self.current().ok()?.restore(&state).ok(),
            None => Some(()),
        }
    }
}
