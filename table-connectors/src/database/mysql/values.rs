//! The values of a row in MySQL's binary log, as the texts that a query gives for them.

use std::fmt::Write;

use mysql::consts::ColumnType as WireType;
use mysql_common::binlog::decimal::decimal_bin_size;
use table_core::Timestamp;

use super::{catalog, json};
use crate::database::capture::StoredColumn;
use crate::database::text;

#[derive(Clone, Copy)]
pub enum Charset {
    Utf8,
    /// MySQL's `latin1`.
    Windows1252,
}

impl Charset {
    /// JSON has none, and is UTF-8.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "" | "ascii" | "utf8" | "utf8mb3" | "utf8mb4" => Some(Self::Utf8),
            "latin1" => Some(Self::Windows1252),
            _ => None,
        }
    }
}

/// How many bytes a value has. The log says that for each column of a table.
#[derive(Clone, Copy)]
pub enum Size {
    Fixed(usize),
    /// So many bytes before it say.
    Counted(usize),
}

impl Size {
    /// `None` for a type that the log has not had since MySQL 5.6.
    pub fn of(kind: WireType, metadata: &[u8]) -> Option<Self> {
        use WireType::*;
        let byte = |at: usize| metadata.get(at).map_or(0, |byte| usize::from(*byte));
        let counted = |most: usize| Self::Counted(if most < 256 { 1 } else { 2 });
        Some(match kind {
            MYSQL_TYPE_TINY | MYSQL_TYPE_YEAR => Self::Fixed(1),
            MYSQL_TYPE_SHORT => Self::Fixed(2),
            MYSQL_TYPE_INT24 | MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => Self::Fixed(3),
            MYSQL_TYPE_LONG | MYSQL_TYPE_FLOAT => Self::Fixed(4),
            MYSQL_TYPE_LONGLONG | MYSQL_TYPE_DOUBLE => Self::Fixed(8),
            MYSQL_TYPE_TIME2 => Self::Fixed(3 + byte(0).div_ceil(2)),
            MYSQL_TYPE_TIMESTAMP2 => Self::Fixed(4 + byte(0).div_ceil(2)),
            MYSQL_TYPE_DATETIME2 => Self::Fixed(5 + byte(0).div_ceil(2)),
            MYSQL_TYPE_NEWDECIMAL if byte(0) >= byte(1) => {
                Self::Fixed(decimal_bin_size(byte(0), byte(1)))
            }
            MYSQL_TYPE_BIT => Self::Fixed(byte(1) + byte(0).div_ceil(8)),
            MYSQL_TYPE_VARCHAR | MYSQL_TYPE_VAR_STRING => counted(byte(0) | byte(1) << 8),
            MYSQL_TYPE_BLOB | MYSQL_TYPE_JSON | MYSQL_TYPE_GEOMETRY | MYSQL_TYPE_VECTOR => {
                Self::Counted(byte(0))
            }
            // The first byte is the real type, and for a long `CHAR` it has two bits of the length too.
            MYSQL_TYPE_STRING
                if [MYSQL_TYPE_ENUM as usize, MYSQL_TYPE_SET as usize].contains(&byte(0)) =>
            {
                Self::Fixed(byte(1))
            }
            MYSQL_TYPE_STRING => counted(byte(1) | (byte(0) & 0x30 ^ 0x30) << 4),
            _ => return None,
        })
    }

    pub fn take<'a>(self, rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        match self {
            Self::Fixed(length) => rest.split_off(..length),
            Self::Counted(bytes) => {
                let length = little_endian(rest.split_off(..bytes)?);
                rest.split_off(..length as usize)
            }
        }
    }
}

/// What a value means. Only the table's definition says that.
#[derive(Clone)]
pub enum Meaning {
    Signed,
    Unsigned,
    Bits,
    Year,
    Float,
    Double,
    Decimal {
        precision: usize,
        scale: usize,
    },
    Date,
    Time,
    Datetime,
    Timestamp,
    Text(Charset),
    /// The log leaves out the zeros at the end of a `BINARY`, which has at least this many bytes.
    Bytes(usize),
    Uuid,
    Enum(Vec<String>),
    Set(Vec<String>),
    Json,
}

impl Meaning {
    pub fn of(StoredColumn { definition, variant: charset, .. }: &StoredColumn) -> Option<Self> {
        let (name, within) = catalog::split(definition);
        let number = |at: usize| within.split(',').nth(at)?.parse().ok();
        Some(match name {
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint"
                if definition.contains("unsigned") =>
            {
                Self::Unsigned
            }
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint" => Self::Signed,
            "bit" => Self::Bits,
            "year" => Self::Year,
            "float" => Self::Float,
            "double" => Self::Double,
            "decimal" => Self::Decimal { precision: number(0)?, scale: number(1)? },
            "date" => Self::Date,
            "time" => Self::Time,
            "datetime" => Self::Datetime,
            "timestamp" => Self::Timestamp,
            "binary" => Self::Bytes(number(0)?),
            "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob" => Self::Bytes(0),
            "uuid" => Self::Uuid,
            "enum" => Self::Enum(catalog::labels(definition)),
            "set" => Self::Set(catalog::labels(definition)),
            "json" => Self::Json,
            _ => Self::Text(Charset::named(charset)?),
        })
    }

    /// `None` if the bytes are no such value.
    pub fn write(&self, bytes: &[u8], out: &mut String) -> Option<()> {
        let padded = |length: usize| [bytes, &vec![0; length.saturating_sub(bytes.len())]].concat();
        match self {
            Self::Signed => {
                let unused = 64_u32.checked_sub(8 * bytes.len() as u32)?;
                let number = little_endian(bytes).checked_shl(unused)?.cast_signed() >> unused;
                out.push_str(itoa::Buffer::new().format(number));
            }
            Self::Unsigned => out.push_str(itoa::Buffer::new().format(little_endian(bytes))),
            Self::Bits => write!(out, "{}", big_endian(bytes)).ok()?,
            Self::Year => {
                write!(out, "{}", if bytes == [0] { 0 } else { 1900 + little_endian(bytes) })
                    .ok()?
            }
            Self::Float => write!(out, "{:?}", f32::from_le_bytes(bytes.try_into().ok()?)).ok()?,
            Self::Double => write!(out, "{:?}", f64::from_le_bytes(bytes.try_into().ok()?)).ok()?,
            Self::Decimal { precision, scale } => {
                write_packed_decimal(bytes, precision.checked_sub(*scale)?, *scale, out)?
            }
            Self::Date => {
                let packed = little_endian(bytes);
                write_date([packed >> 9, packed >> 5 & 15, packed & 31], out);
            }
            Self::Time => {
                // It is signed, with its highest bit flipped.
                let signed =
                    big_endian(bytes).cast_signed() - (1 << (8 * bytes.len().clamp(1, 7) - 1));
                let (packed, micros) =
                    with_micros(&signed.unsigned_abs().to_be_bytes()[8 - bytes.len().min(8)..], 3)?;
                out.extend((signed < 0).then_some('-'));
                write_time([packed >> 12 & 1023, packed >> 6 & 63, packed & 63, micros], out);
            }
            Self::Datetime => {
                let (packed, micros) = with_micros(bytes, 5)?;
                let months = packed >> 22 & 0x1_ffff;
                write_date([months / 13, months % 13, packed >> 17 & 31], out);
                out.push(' ');
                write_time([packed >> 12 & 31, packed >> 6 & 63, packed & 63, micros], out);
            }
            Self::Timestamp => {
                let (seconds, micros) = with_micros(bytes, 4)?;
                let (year, month, day) =
                    Timestamp::from_epoch_millis(seconds.cast_signed() * 1000).date().ymd();
                let date = [year.cast_unsigned(), month, day].map(u64::from);
                write_date(if seconds == 0 { [0; 3] } else { date }, out);
                out.push(' ');
                write_time([seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, micros], out);
            }
            Self::Text(Charset::Utf8) => out.push_str(str::from_utf8(bytes).ok()?),
            Self::Text(Charset::Windows1252) => {
                let mut decoder = encoding_rs::WINDOWS_1252.new_decoder_without_bom_handling();
                let mut text = vec![0; decoder.max_utf8_buffer_length(bytes.len())?];
                let (.., length, _) = decoder.decode_to_utf8(bytes, &mut text, true);
                out.push_str(str::from_utf8(&text[..length]).ok()?);
            }
            Self::Bytes(length) => text::write_bytes(&padded(*length), out),
            Self::Uuid => {
                for (at, byte) in padded(16).iter().enumerate() {
                    write!(out, "{}{byte:02x}", if [4, 6, 8, 10].contains(&at) { "-" } else { "" })
                        .ok()?;
                }
            }
            // A value that was not of the enum has been stored as 0, and is empty.
            Self::Enum(_) if little_endian(bytes) == 0 => {}
            Self::Enum(labels) => out.push_str(labels.get(little_endian(bytes) as usize - 1)?),
            Self::Set(labels) => {
                let members =
                    labels.iter().enumerate().filter(|(at, _)| little_endian(bytes) >> at & 1 == 1);
                out.push_str(&Vec::from_iter(members.map(|(_, label)| label.as_str())).join(","));
            }
            Self::Json => json::write(bytes, out)?,
        }
        Some(())
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// After so many bytes, each byte stands for two more digits of a second.
fn with_micros(bytes: &[u8], whole: usize) -> Option<(u64, u64)> {
    let (packed, fraction) = bytes.split_at_checked(whole)?;
    Some((
        big_endian(packed),
        big_endian(fraction) * 100_u64.pow(3_u32.checked_sub(fraction.len() as u32)?),
    ))
}

pub fn write_date([year, month, day]: [u64; 3], out: &mut String) {
    write_padded(year, 4, out);
    for part in [month, day] {
        out.push('-');
        write_padded(part, 2, out);
    }
}

pub fn write_time([hour, minute, second, micros]: [u64; 4], out: &mut String) {
    for (part, separator) in [(hour, ':'), (minute, ':'), (second, '.')] {
        write_padded(part, 2, out);
        out.push(separator);
    }
    write_padded(micros, 6, out);
}

/// It takes a fraction of the time of `write!`.
fn write_padded(number: u64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    (digits.len()..width).for_each(|_| out.push('0'));
    out.push_str(digits);
}

/// Writes what [`write_decimal`] would. Nine digits take four bytes, and those that are left over at either end fewer.
/// The first bit is flipped, and a negative number has all its bits flipped too.
fn write_packed_decimal(
    mut bytes: &[u8],
    whole: usize,
    scale: usize,
    out: &mut String,
) -> Option<()> {
    let is_negative = bytes.first()? & 0x80 == 0;
    let mut sign_bit = 0x80;
    let mut group = |digits: usize| {
        let own = bytes.split_off(..[0, 1, 1, 2, 2, 3, 3, 4, 4, 4][digits])?;
        let plain =
            |byte: u8| byte ^ std::mem::take(&mut sign_bit) ^ if is_negative { 0xff } else { 0 };
        Some(own.iter().copied().map(plain).fold(0, |number, byte| number << 8 | u64::from(byte)))
    };
    out.extend(is_negative.then_some('-'));
    let start = out.len();
    for digits in std::iter::once(whole % 9).chain(std::iter::repeat_n(9, whole / 9)) {
        match group(digits)? {
            0 if out.len() == start => {}
            number => write_padded(number, if out.len() == start { 0 } else { digits }, out),
        }
    }
    out.push_str(if out.len() == start { "0." } else { "." });
    for digits in (0..scale).step_by(9).map(|done| 9.min(scale - done)) {
        write_padded(group(digits)?, digits, out);
    }
    out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
    Some(())
}

/// Without the zeros of `ZEROFILL`, or those at the end.
pub fn write_decimal(digits: &str, out: &mut String) {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (whole, fraction) = (whole.trim_start_matches(['-', '0']), fraction.trim_end_matches('0'));
    out.extend(digits.starts_with('-').then_some('-'));
    out.push_str(if whole.is_empty() { "0" } else { whole });
    out.extend((!fraction.is_empty()).then_some('.'));
    out.push_str(fraction);
}
