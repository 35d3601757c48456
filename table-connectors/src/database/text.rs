//! Between a value and its text.

use std::fmt::Write;

use table_core::decimal::digits;
use table_core::{Column, DataType, Date, Datum, Time, Timestamp, TypeKind, parse};
use table_runtime::{Error, ErrorKind, Result, excerpt};

use super::{ColumnType, lines};

/// No server keeps more digits of a second.
const MOST_DIGITS: u8 = 6;

/// It rounds no number. A time is cut to the digits that are declared, as a cast would cut it.
pub fn read(cell: Option<&str>, declared: &Column, real: &ColumnType) -> Result<Datum> {
    let value = match cell {
        Some(text) => parsed(text, &declared.data_type().kind, real),
        None => declared.data_type().nullable.then_some(Datum::Null),
    };
    value.ok_or_else(|| {
        let shown = cell.map_or("NULL".to_owned(), excerpt);
        let cause = format!("{shown} is no value of the type {}", declared.data_type());
        Error::new(ErrorKind::Data, cause)
            .with_column(declared.name())
            .with_value(cell.unwrap_or("NULL"))
    })
}

fn parsed(text: &str, declared: &TypeKind, real: &ColumnType) -> Option<Datum> {
    Some(match *declared {
        TypeKind::Boolean => Datum::Boolean(match text {
            "t" | "1" => true,
            "f" | "0" => false,
            _ => return None,
        }),
        _ if declared.is_integer() => Datum::Integer(text.parse().ok()?),
        TypeKind::Float => Datum::Float(text.parse().ok()?),
        TypeKind::Double if *real == ColumnType::Float => {
            Datum::Double(text.parse::<f32>().ok()?.into())
        }
        TypeKind::Double => Datum::Double(text.parse().ok()?),
        TypeKind::Decimal { precision, scale } => {
            let unscaled = digits::parse(text, scale.into()).ok()?;
            let fits = unscaled.unsigned_abs() < 10_u128.pow(precision.into())
                && !digits::has_places_beyond(text, scale);
            fits.then_some(Datum::Decimal { unscaled, scale })?
        }
        _ if declared.is_text() => Datum::Text(text.to_owned()),
        _ if declared.is_binary() => Datum::Bytes(bytes_of(text)?),
        TypeKind::Date => Datum::Date(parse::exact_date(text)?),
        TypeKind::Time(digits) => Datum::Time(parse::exact_time(text)?.truncate(digits)),
        TypeKind::Timestamp(digits) => Datum::Timestamp(in_utc(text)?.truncate(digits)),
        TypeKind::TimestampLtz(digits) => {
            Datum::TimestampLtz(in_utc(text)?.truncate(digits).and_utc())
        }
        TypeKind::Array(ref element) => {
            let (ColumnType::Array(real), mut rest) = (real, text) else { return None };
            array(&mut rest, element, real).filter(|_| rest.is_empty())?
        }
        _ => return None,
    })
}

/// Each session has UTC for its zone.
fn in_utc(text: &str) -> Option<Timestamp> {
    parse::exact_timestamp(text).filter(|(_, offset)| offset.unwrap_or(0) == 0).map(|(at, _)| at)
}

/// Takes `{1,NULL,"a \"b\""}` from the start of `rest`.
fn array(rest: &mut &str, element: &DataType, real: &ColumnType) -> Option<Datum> {
    *rest = rest.strip_prefix('{')?;
    let mut elements = Vec::new();
    while !rest.starts_with('}') {
        elements.push(match &element.kind {
            TypeKind::Array(inner) => array(rest, inner, real)?,
            kind if rest.starts_with('"') => parsed(&quoted(rest)?, kind, real)?,
            kind => {
                let bare;
                (bare, *rest) =
                    rest.split_at(rest.find([',', '}']).filter(|_| !rest.starts_with('{'))?);
                if bare == "NULL" {
                    element.nullable.then_some(Datum::Null)?
                } else {
                    parsed(bare, kind, real)?
                }
            }
        });
        *rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    *rest = &rest[1..];
    Some(Datum::Array(elements))
}

fn quoted(rest: &mut &str) -> Option<String> {
    let (mut letters, mut text) = (rest[1..].chars(), String::new());
    loop {
        match letters.next()? {
            '"' => break *rest = letters.as_str(),
            '\\' => text.push(letters.next()?),
            letter => text.push(letter),
        }
    }
    Some(text)
}

pub fn bytes_of(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, []) = text.strip_prefix("\\x")?.as_bytes().as_chunks() else { return None };
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

pub fn write_bytes(bytes: &[u8], out: &mut String) {
    out.push_str("\\x");
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    out.extend(digits.filter_map(|digit| char::from_digit(digit.into(), 16)));
}

/// Writes the values as one of [`lines`], without its end.
pub fn write_line<'a>(values: impl Iterator<Item = &'a Datum>, out: &mut String) {
    for (at, value) in values.enumerate() {
        out.extend((at > 0).then_some('\t'));
        match value {
            Datum::Null => out.push_str(lines::NULL),
            Datum::Text(text) => lines::write_cell(text, out),
            Datum::Bytes(_) | Datum::Array(_) => {
                let mut text = String::new();
                write(value, &mut text);
                lines::write_cell(&text, out);
            }
            _ => write(value, out),
        }
    }
}

/// Writing to a `String` cannot fail.
fn write(value: &Datum, out: &mut String) {
    match value {
        Datum::Boolean(flag) => out.push(if *flag { '1' } else { '0' }),
        Datum::Integer(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Datum::Float(number) => _ = write!(out, "{:?}", f64::from(*number)),
        Datum::Double(number) => _ = write!(out, "{number:?}"),
        Datum::Decimal { unscaled, scale } => {
            out.extend((*unscaled < 0).then_some('-'));
            let _ = digits::write_plain(unscaled.unsigned_abs(), *scale, out);
        }
        Datum::Text(text) => out.push_str(text),
        Datum::Bytes(bytes) => write_bytes(bytes, out),
        Datum::Date(date) => _ = date.write(out),
        Datum::Time(time) => write_time(*time, out),
        Datum::Timestamp(at) => write_timestamp(at.date(), at.time(), out),
        Datum::TimestampLtz(at) => write_timestamp(at.to_utc().date(), at.to_utc().time(), out),
        Datum::Array(elements) => write_array(elements, out),
        // No column takes the other types.
        _ => out.push_str("NULL"),
    }
}

fn write_timestamp(date: Date, time: Time, out: &mut String) {
    let _ = date.write(out);
    out.push(' ');
    write_time(time, out);
}

fn write_time(time: Time, out: &mut String) {
    let _ = time.truncate(MOST_DIGITS).write_with_seconds(out);
}

fn write_array(elements: &[Datum], out: &mut String) {
    out.push('{');
    for (at, element) in elements.iter().enumerate() {
        out.extend((at > 0).then_some(','));
        let mut text = String::new();
        write(element, &mut text);
        match element {
            Datum::Null | Datum::Array(_) => out.push_str(&text),
            _ => _ = write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        }
    }
    out.push('}');
}

/// Whether it has a time with more digits than any server keeps.
pub fn is_too_fine(value: &Datum) -> bool {
    let time = match value {
        Datum::Time(time) => *time,
        Datum::Timestamp(at) => at.time(),
        Datum::TimestampLtz(at) => at.to_utc().time(),
        Datum::Array(elements) => return elements.iter().any(is_too_fine),
        _ => return false,
    };
    time.truncate(MOST_DIGITS) != time
}

/// Whether a column would round this text of a time.
pub fn is_rounded(text: &str, real: &ColumnType) -> bool {
    let kept = match real {
        ColumnType::Time(kept) | ColumnType::Timestamp(kept) | ColumnType::Instant(kept) => kept,
        ColumnType::Array(element) => return text.split('"').any(|own| is_rounded(own, element)),
        _ => return false,
    };
    text.split_once('.')
        .is_some_and(|(_, digits)| digits.trim_end_matches('0').len() > usize::from(*kept))
}
