//! The `packed` format: blocks of rows in binary, and a footer that counts them.
//!
//! ```text
//! file    frame…                        the last is the footer
//! frame   tag, length in 4 bytes, body
//! 'B'     rows, value after value       a value is 0 for NULL, or 1 and its bytes
//! 'F'     the number of rows in 8 bytes
//! ```

use typed_table::connector::{BoxError, Decoder, Encoder, FormatDescriptor, TableContext};
use typed_table::{ChangeKind, Datum, TypeKind};

const BLOCK: u8 = b'B';
const FOOTER: u8 = b'F';
/// The length of a frame's tag and length.
const HEAD: usize = 5;

/// Rows of integers, doubles and text in binary. A file that has lost its end is refused.
#[derive(FormatDescriptor)]
#[format(name = "packed", binary, decoder = PackedDecoder, encoder = PackedEncoder)]
pub struct Packed {
    /// How many rows are written as one frame.
    #[option(default = "1000", min = 1)]
    block_rows: u64,
}

#[derive(Clone, Copy)]
enum Cell {
    Integer,
    Double,
    Text,
}

fn cells(table: &TableContext) -> Result<Vec<Cell>, BoxError> {
    let cells = table.columns().iter().map(|column| match column.data_type().kind {
        TypeKind::Int | TypeKind::BigInt => Ok(Cell::Integer),
        TypeKind::Double => Ok(Cell::Double),
        TypeKind::VarChar(_) => Ok(Cell::Text),
        _ => {
            Err(format!("it holds INT, BIGINT, DOUBLE and STRING, and not the column {column}")
                .into())
        }
    });
    cells.collect()
}

struct PackedEncoder {
    block_rows: u64,
    block: Vec<u8>,
    rows: u64,
}

impl Encoder for PackedEncoder {
    type Format = Packed;

    fn new(format: &Packed, table: &TableContext) -> Result<Self, BoxError> {
        cells(table).map(|_| Self { block_rows: format.block_rows, block: Vec::new(), rows: 0 })
    }

    fn encode(&mut self, _: ChangeKind, row: &[&Datum], out: &mut Vec<u8>) -> Result<(), BoxError> {
        for value in row {
            self.block.push(u8::from(!value.is_null()));
            match value {
                Datum::Integer(number) => self.block.extend(number.to_le_bytes()),
                Datum::Double(number) => self.block.extend(number.to_le_bytes()),
                Datum::Text(text) => {
                    self.block.extend(u32::try_from(text.len())?.to_le_bytes());
                    self.block.extend(text.bytes());
                }
                _ => {}
            }
        }
        self.rows += 1;
        if self.rows.is_multiple_of(self.block_rows) {
            write_frame(BLOCK, &std::mem::take(&mut self.block), out)?;
        }
        Ok(())
    }

    fn finish(self, out: &mut Vec<u8>) -> Result<(), BoxError> {
        if !self.block.is_empty() {
            write_frame(BLOCK, &self.block, out)?;
        }
        write_frame(FOOTER, &self.rows.to_le_bytes(), out)
    }
}

fn write_frame(tag: u8, body: &[u8], out: &mut Vec<u8>) -> Result<(), BoxError> {
    out.push(tag);
    out.extend(u32::try_from(body.len())?.to_le_bytes());
    out.extend(body);
    Ok(())
}

struct PackedDecoder {
    cells: Vec<Cell>,
    rows: u64,
    has_ended: bool,
}

impl Decoder for PackedDecoder {
    type Format = Packed;

    fn new(_: &Packed, table: &TableContext) -> Result<Self, BoxError> {
        Ok(Self { cells: cells(table)?, rows: 0, has_ended: false })
    }

    fn frame_length(&self, bytes: &[u8], _: bool) -> Result<Option<usize>, BoxError> {
        match *bytes {
            _ if self.has_ended => Err("there are bytes after the footer".into()),
            [BLOCK | FOOTER, a, b, c, d, ..] => {
                Ok(Some(HEAD.saturating_add(u32::from_le_bytes([a, b, c, d]) as usize)))
            }
            [] | [BLOCK | FOOTER, ..] => Ok(None),
            _ => Err("this is no frame of the packed format".into()),
        }
    }

    fn decode(
        &mut self,
        frame: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError> {
        let mut body = &frame[HEAD..];
        if frame[0] == FOOTER {
            let counted = u64::from_le_bytes(take(&mut body)?);
            if counted != self.rows {
                return Err(format!(
                    "the footer counts {counted} rows, and there are {}",
                    self.rows
                )
                .into());
            }
            self.has_ended = true;
            return Ok(());
        }
        while !body.is_empty() {
            let row = self.cells.iter().map(|cell| read_value(*cell, &mut body));
            rows.push((ChangeKind::Insert, row.collect::<Result<_, _>>()?));
            self.rows += 1;
        }
        Ok(())
    }

    fn finish(self) -> Result<(), BoxError> {
        if self.has_ended {
            Ok(())
        } else {
            Err("the footer is missing, so rows may be too".into())
        }
    }

    fn save(&self) -> Vec<u8> {
        [&self.rows.to_le_bytes()[..], &[self.has_ended.into()]].concat()
    }

    fn restore(&mut self, mut saved: &[u8]) -> Result<(), BoxError> {
        self.rows = u64::from_le_bytes(take(&mut saved)?);
        self.has_ended = take(&mut saved)? == [1];
        Ok(())
    }
}

const CUT_SHORT: &str = "the frame ends within a value";

fn read_value(cell: Cell, bytes: &mut &[u8]) -> Result<Datum, BoxError> {
    Ok(match (take(bytes)?, cell) {
        ([0], _) => Datum::Null,
        ([1], Cell::Integer) => Datum::Integer(i64::from_le_bytes(take(bytes)?)),
        ([1], Cell::Double) => Datum::Double(f64::from_le_bytes(take(bytes)?)),
        ([1], Cell::Text) => {
            let length = u32::from_le_bytes(take(bytes)?) as usize;
            Datum::Text(str::from_utf8(bytes.split_off(..length).ok_or(CUT_SHORT)?)?.to_owned())
        }
        _ => return Err("a value starts with neither 0 nor 1".into()),
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], BoxError> {
    Ok(bytes.split_off(..N).ok_or(CUT_SHORT)?.try_into()?)
}
