//! The `raw` format: a line or a message is the value of the one column.

pub mod builder;
pub mod descriptor;

use self::descriptor as raw;
use table_core::charset::Charset;
use table_core::connector::Options;
use table_core::{ChangeKind, Datum, Field, TypeKind};
use table_runtime::Result;
use table_runtime::io::source::Scan;

use crate::codec::cell::{Cell, Misfit};
use crate::codec::encoder::{RecordEncoder, unwritable};
use crate::codec::plain::Plain;
use crate::codec::scalar::Scalar;
use crate::codec::{Codec, Damage, Decoded, Decoder, Rows};
use crate::framing::{Framing, Sequel, Window};

pub static CODEC: &Codec =
    &Codec::new::<RawDecoder, RawEncoder>(&descriptor::DESCRIPTOR).with_lines_as_bytes(takes_bytes);

#[derive(Clone, Copy)]
struct Encoding {
    charset: Charset,
    is_little_endian: bool,
}

impl Encoding {
    fn new(options: &Options) -> Self {
        Self {
            charset: options.text(raw::CHARSET).and_then(Charset::named).unwrap_or(Charset::Utf8),
            is_little_endian: options.is(raw::ENDIANNESS, "little-endian"),
        }
    }

    /// The text of a value that is not bytes. That of a number reads as the same number.
    fn text<'a>(
        self,
        bytes: &'a [u8],
        kind: &TypeKind,
        scratch: &'a mut String,
    ) -> Result<&'a str, Misfit> {
        scratch.clear();
        match width(kind) {
            None if self.charset == Charset::Utf8 => {
                return str::from_utf8(bytes).map_err(|_| {
                    Misfit::Because("is not UTF-8; set its charset, or read it as BYTES")
                });
            }
            None => self.charset.decode(bytes, scratch),
            Some(width) if width != bytes.len() => {
                return Err(Misfit::Because("has the wrong number of bytes for its type"));
            }
            Some(width) => {
                let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
                let bits = if self.is_little_endian {
                    bytes.iter().rev().fold(0, append)
                } else {
                    bytes.iter().fold(0, append)
                };
                let unused = 64 - 8 * width;
                *scratch = match kind {
                    TypeKind::Boolean => Datum::Boolean(bits != 0),
                    TypeKind::Float => Datum::Float(f32::from_bits(bits as u32)),
                    TypeKind::Double => Datum::Double(f64::from_bits(bits)),
                    _ => Datum::Integer((bits << unused).cast_signed() >> unused),
                }
                .to_string();
            }
        }
        Ok(scratch)
    }
}

fn takes_bytes(options: &Options, scan: &Scan) -> Option<&'static str> {
    let is_text = scan.split()[0].iter().all(|(_, column)| column.data_type().kind.is_text());
    (options.is_set(raw::CHARSET) || !is_text)
        .then_some("needs a column of text, and no 'raw.charset'")
}

/// How many bytes a number or a truth takes.
fn width(kind: &TypeKind) -> Option<usize> {
    match kind {
        TypeKind::Boolean | TypeKind::TinyInt => Some(1),
        TypeKind::SmallInt => Some(2),
        TypeKind::Int | TypeKind::Float => Some(4),
        TypeKind::BigInt | TypeKind::Double => Some(8),
        _ => None,
    }
}

pub struct RawDecoder {
    scan: Scan,
    encoding: Encoding,
    damage: Damage,
}

impl Decoder for RawDecoder {
    /// A carriage return alone is part of its line.
    const FRAMING: Framing = Framing::Lines(*b"\n\n");

    fn new(options: &Options, scan: Scan) -> Result<Self> {
        Ok(Self { scan, encoding: Encoding::new(options), damage: Damage::new(false) })
    }

    #[inline]
    fn decode(&mut self, window: &mut Window, rows: &mut impl Rows) -> Result<Decoded> {
        let lines = &mut window.lines;
        let (rest, is_last) = (lines.rest(), lines.sequel == Sequel::End);
        let length = rest
            .find('\n')
            .map(|end| end + 1)
            .or((is_last && !rest.is_empty()).then_some(rest.len()));
        let Some(line) = length.map(|length| lines.take(length, 1)) else {
            return Ok(Decoded::NeedsMore);
        };
        let line = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        self.decode_other(line.as_bytes(), rows).map(|()| Decoded::Record)
    }

    fn decode_other(&mut self, line: &[u8], rows: &mut impl Rows) -> Result<()> {
        self.decode_message(Some(line), rows)
    }

    fn decode_message(&mut self, bytes: Option<&[u8]>, rows: &mut impl Rows) -> Result<()> {
        let (columns, cells) = (&self.scan.columns, cells(bytes, &self.scan, self.encoding));
        rows.take(Some(ChangeKind::Insert), columns, |_| Plain::Other, cells, &mut self.damage)
            .map(drop)
    }

    fn damage(&mut self) -> &mut Damage {
        &mut self.damage
    }
}

/// It is not generic, so that all queries share the code that takes these cells.
#[inline]
fn cells<'a>(
    bytes: Option<&'a [u8]>,
    scan: &'a Scan,
    encoding: Encoding,
) -> impl Fn(usize) -> RawCell<'a> {
    move |column| RawCell { bytes, kind: &scan.columns[column].1.data_type().kind, encoding }
}

#[derive(Clone, Copy)]
struct RawCell<'a> {
    bytes: Option<&'a [u8]>,
    kind: &'a TypeKind,
    encoding: Encoding,
}

impl<'a> Cell<'a> for RawCell<'a> {
    fn format(self) -> &'static str {
        descriptor::DESCRIPTOR.name
    }

    fn kind(self) -> &'a TypeKind {
        self.kind
    }

    fn is_null(self) -> bool {
        self.bytes.is_none()
    }

    /// As far as it is UTF-8.
    fn written(self) -> &'a str {
        self.bytes.unwrap_or_default().utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    fn scalar<T: Scalar>(self) -> Result<T, Misfit> {
        T::read_bare(self.text(&mut String::new())?)
    }

    #[inline]
    fn text<'s>(self, scratch: &'s mut String) -> Result<&'s str, Misfit>
    where
        'a: 's,
    {
        self.encoding.text(self.bytes.unwrap_or_default(), self.kind, scratch)
    }

    fn bytes<'s>(self, _: &'s mut Vec<u8>) -> Result<&'s [u8], Misfit>
    where
        'a: 's,
    {
        Ok(self.bytes.unwrap_or_default())
    }

    fn parts(self) -> Result<Vec<Self>, Misfit> {
        Err(Misfit::Invalid)
    }
}

pub struct RawEncoder {
    /// There is one.
    columns: Vec<Field>,
    encoding: Encoding,
}

impl RecordEncoder for RawEncoder {
    fn new(options: &Options, columns: Vec<Field>) -> Result<Self> {
        Ok(Self { columns, encoding: Encoding::new(options) })
    }

    fn encode(&mut self, _: ChangeKind, row: &[&Datum], out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        self.value(row, out)?;
        if out[start..].contains(&b'\n') || out[start..].ends_with(b"\r") {
            let cause = "has a line end, which a raw line cannot hold; use csv or json";
            return Err(unwritable(&self.columns[0].name, row[0], cause));
        }
        Ok(())
    }

    fn encode_message(&mut self, _: ChangeKind, row: &[&Datum]) -> Result<Option<Vec<u8>>> {
        let mut out = Vec::new();
        if row[0].is_null() { Ok(None) } else { self.value(row, &mut out).map(|()| Some(out)) }
    }
}

impl RawEncoder {
    fn value(&self, row: &[&Datum], out: &mut Vec<u8>) -> Result<()> {
        let (Field { name, data_type, .. }, start) = (&self.columns[0], out.len());
        let bits = match *row[0] {
            Datum::Boolean(value) => value.into(),
            Datum::Integer(value) => value.cast_unsigned(),
            Datum::Float(value) => value.to_bits().into(),
            Datum::Double(value) => value.to_bits(),
            Datum::Bytes(ref bytes) => {
                out.extend(bytes);
                return Ok(());
            }
            Datum::Text(ref text) => {
                self.encoding.charset.encode(text, out);
                let is_kept =
                    self.encoding.text(&out[start..], &data_type.kind, &mut String::new())
                        == Ok(text);
                return is_kept.then_some(()).ok_or_else(|| {
                    unwritable(name, text, "has a character that its charset lacks")
                });
            }
            _ => return Err(unwritable(name, row[0], "cannot be a raw line")),
        };
        out.extend(&bits.to_le_bytes()[..width(&data_type.kind).unwrap_or(8)]);
        if !self.encoding.is_little_endian {
            out[start..].reverse();
        }
        Ok(())
    }
}

table_core::state! {
    [] RawDecoder {} but { scan, encoding, damage }
}
