//! The casts that are more than a method of their value.

use std::fmt::{Display, Write};
use std::str::FromStr;

use table_core::temporal::{MILLIS_PER_DAY, NANOS_PER_MILLI};
use table_core::{
    Date, Decimal, IntervalMillis, IntervalMonths, Map, Time, Timestamp, Value, parse,
};

use super::integer::Integer;
use super::{Fault, fill};

#[inline]
fn read<T>(text: &str, value: Option<T>, target: &str) -> Result<T, Fault> {
    value.ok_or_else(|| Fault::of_text(text, format_args!("is no valid {target}")))
}

pub fn parse_boolean(text: &str) -> Result<bool, Fault> {
    read(text, parse::boolean(text), "BOOLEAN")
}

#[inline]
pub fn parse_integer<T: Integer>(text: &str) -> Result<T, Fault> {
    parse::integer(text).ok_or_else(|| no_integer(text, T::NAME))
}

#[cold]
fn no_integer(text: &str, target: &str) -> Fault {
    match parse::integer::<i128>(text) {
        Some(number) => super::checked::misfit(number, target),
        None => Fault::of_text(text, format_args!("is no valid {target}")),
    }
}

#[inline]
pub fn parse_float<T: FromStr>(text: &str) -> Result<T, Fault> {
    read(text, parse::float(text), "number")
}

#[inline]
pub fn parse_decimal<const P: u8, const S: u8>(text: &str) -> Result<Decimal<P, S>, Fault> {
    let parsed: Result<_, table_core::BridgeError> = parse::trim(text).parse();
    parsed.map_err(|error| Fault::of_text(text, error.reason()))
}

pub fn parse_date(text: &str) -> Result<Date, Fault> {
    read(text, parse::date(text), "DATE, such as 2024-02-29")
}

pub fn parse_time(text: &str) -> Result<Time, Fault> {
    read(text, parse::time(text), "TIME, such as 13:45:10")
}

#[inline]
pub fn parse_timestamp(text: &str) -> Result<Timestamp, Fault> {
    read(text, parse::timestamp(text), "TIMESTAMP, such as 2024-02-29 13:45:10.123")
}

#[inline]
pub fn boolean_text(value: bool) -> &'static str {
    if value { "TRUE" } else { "FALSE" }
}

/// For integers and dates, and for decimals, which have no exponent here.
#[inline]
pub fn plain_text(buffer: &mut String, value: impl Display) -> &str {
    fill(buffer, |out| write!(out, "{value}"))
}

/// As the print connector writes it.
pub fn printed<V: Value>(buffer: &mut String, value: V) -> &str {
    fill(buffer, |out| V::print(value.lend(), out))
}

pub fn time_text(buffer: &mut String, time: Time, precision: u8) -> &str {
    fill(buffer, |out| time.write_sql(precision, out))
}

pub fn timestamp_text(buffer: &mut String, at: Timestamp, precision: u8) -> &str {
    fill(buffer, |out| at.write_sql(precision, out))
}

/// `+1-02`.
pub fn months_text(buffer: &mut String, IntervalMonths(months): IntervalMonths) -> &str {
    let (sign, months) = (if months < 0 { '-' } else { '+' }, months.unsigned_abs());
    fill(buffer, |out| write!(out, "{sign}{}-{:02}", months / 12, months % 12))
}

/// `+1 02:03:04.500`.
pub fn millis_text(buffer: &mut String, IntervalMillis(millis): IntervalMillis) -> &str {
    let sign = if millis < 0 { '-' } else { '+' };
    fill(buffer, |out| {
        write!(out, "{sign}{} ", (millis / MILLIS_PER_DAY).abs())?;
        Time::from_nanos((millis % MILLIS_PER_DAY).abs() * NANOS_PER_MILLI).write_sql(3, out)
    })
}

/// Bytes that are not UTF-8 become U+FFFD, as in Java.
pub fn bytes_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// At most `length` characters.
#[inline]
pub fn varchar(text: &str, length: usize) -> &str {
    if text.len() <= length {
        return text;
    }
    text.char_indices().nth(length).map_or(text, |(end, _)| &text[..end])
}

/// Exactly `length` characters.
pub fn char<'a>(buffer: &'a mut String, text: &str, length: usize) -> &'a str {
    let text = varchar(text, length);
    buffer.clear();
    buffer.push_str(text);
    buffer.extend(std::iter::repeat_n(' ', length - text.chars().count()));
    buffer
}

#[inline]
pub fn varbinary(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..length.min(bytes.len())]
}

pub fn binary(bytes: &[u8], length: usize) -> Vec<u8> {
    let mut padded = varbinary(bytes, length).to_vec();
    padded.resize(length, 0);
    padded
}

#[inline]
pub fn midnight(date: Date) -> Timestamp {
    Timestamp::new(date, Time::default())
}

#[inline]
pub fn on_first_day(time: Time) -> Timestamp {
    Timestamp::new(Date::default(), time)
}

#[inline]
pub fn is_not_zero<T: Default + PartialEq>(number: T) -> bool {
    number != T::default()
}

/// Marks the end of a `TRY_CAST`, below which an overflow is NULL.
#[inline(always)]
pub fn attempted<T>(value: Option<T>) -> Option<T> {
    value
}

/// Runs a conversion as a whole, so that its error can be caught.
#[inline]
pub fn apply<In: Value, Out>(
    value: In::Ref<'_>,
    convert: impl FnOnce(In::Ref<'_>) -> crate::Result<Out>,
) -> crate::Result<Out> {
    convert(value)
}

pub fn elements<In: Value, Out>(
    array: &[In],
    mut convert: impl FnMut(In::Ref<'_>) -> crate::Result<Out>,
) -> crate::Result<Vec<Out>> {
    array.iter().map(|element| convert(element.lend())).collect()
}

pub fn entries<K: Value, V: Value, NewK: Value, NewV: Value>(
    map: &Map<K, V>,
    mut convert_key: impl FnMut(K::Ref<'_>) -> crate::Result<NewK>,
    mut convert_value: impl FnMut(V::Ref<'_>) -> crate::Result<NewV>,
) -> crate::Result<Map<NewK, NewV>> {
    let entries = map.entries().iter();
    entries
        .map(|(key, value)| Ok((convert_key(key.lend())?, convert_value(value.lend())?)))
        .collect()
}

pub fn array_text<'a>(buffer: &'a mut String, elements: &[String]) -> &'a str {
    fill(buffer, |out| write!(out, "[{}]", elements.join(", ")))
}

pub fn map_text<'a>(buffer: &'a mut String, map: &Map<String, String>) -> &'a str {
    let entries: Vec<_> =
        map.entries().iter().map(|(key, value)| format!("{key}={value}")).collect();
    fill(buffer, |out| write!(out, "{{{}}}", entries.join(", ")))
}

pub fn row_text<'a>(buffer: &'a mut String, fields: &[&str]) -> &'a str {
    fill(buffer, |out| write!(out, "({})", fields.join(", ")))
}
