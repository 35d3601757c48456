//! Dates and times to text and back, by Java's patterns.

use std::ops::Range;
use std::sync::LazyLock;

pub use table_core::parse::{date as to_date, timestamp as to_timestamp};
use table_core::temporal::pattern::{Dialect, Parsed, Pattern, PatternError, WrittenZone};
use table_core::temporal::{MILLIS_PER_DAY, MILLIS_PER_SECOND, Zone};
use table_core::{Date, Timestamp, TimestampLtz, parse};

use crate::flow::time::system_time;
use crate::kernel::Fault;
use crate::kernel::cache::Cache;

/// The patterns that one call has met.
#[derive(Default)]
pub struct Patterns {
    compiled: Cache<Result<Pattern, PatternError>>,
    /// The last pattern of [`format`], and the times for which its buffer holds the text already.
    written: (String, Range<i64>),
}
/// The zones that one call has met. There is room for all that exist.
pub type Zones = Cache<Option<Zone>, 1024>;

static SQL_PATTERN: LazyLock<Option<Pattern>> =
    LazyLock::new(|| Pattern::new("yyyy-MM-dd HH:mm:ss", Dialect::Lenient).ok());

fn compiled<'a>(
    patterns: &'a mut Patterns,
    pattern: &str,
    dialect: Dialect,
) -> Result<&'a Pattern, Fault> {
    let compiled =
        patterns.compiled.get(pattern, |pattern| Pattern::new(pattern, dialect)).as_ref();
    compiled.map_err(|error| Fault::of_text(pattern, format_args!("is no date pattern: {error}")))
}

fn read_sql_time(text: &str) -> Option<Parsed> {
    SQL_PATTERN.as_ref()?.read_leniently(text, system_time)?.existing()
}

fn write_in<'a>(
    buffer: &'a mut String,
    pattern: &Pattern,
    zone: &Zone,
    at: TimestampLtz,
) -> &'a str {
    buffer.clear();
    pattern.write_in(zone, at, buffer);
    buffer
}

/// Times mostly come in order, and so most rows have the text of the row before.
#[inline]
pub fn format<'a>(
    buffer: &'a mut String,
    patterns: &mut Patterns,
    at: Timestamp,
    pattern: &str,
) -> Result<&'a str, Fault> {
    if !patterns.written.1.contains(&at.epoch_millis()) || patterns.written.0 != pattern {
        format_anew(buffer, patterns, at, pattern)?;
    }
    Ok(buffer)
}

fn format_anew(
    buffer: &mut String,
    patterns: &mut Patterns,
    at: Timestamp,
    pattern: &str,
) -> Result<(), Fault> {
    let compiled = compiled(patterns, pattern, Dialect::Strict)?;
    if compiled.needs_zone() {
        return Err(Fault::of_text(pattern, "has a time zone, which `DATE_FORMAT` cannot write"));
    }
    buffer.clear();
    compiled.write(at, buffer);
    let millis = at.epoch_millis();
    patterns.written.1 = compiled.period().map_or(0..0, |period| {
        let passed = millis.rem_euclid(period);
        millis.saturating_sub(passed)..millis.saturating_add(period - passed)
    });
    pattern.clone_into(&mut patterns.written.0);
    Ok(())
}

pub fn reformat<'a>(
    buffer: &'a mut String,
    patterns: &mut Patterns,
    text: &str,
    pattern: &str,
) -> Result<Option<&'a str>, Fault> {
    let pattern = compiled(patterns, pattern, Dialect::Lenient)?;
    let at = read_sql_time(text).map(|parsed| parsed.instant_in(&Zone::UTC));
    Ok(at.map(|at| write_in(buffer, pattern, &Zone::UTC, at)))
}

/// NULL beyond the calendar, which spans 11 million years.
pub fn from_unix_time<'a>(
    buffer: &'a mut String,
    patterns: &mut Patterns,
    zone: &Zone,
    seconds: i64,
    pattern: &str,
) -> Result<Option<&'a str>, Fault> {
    let pattern = compiled(patterns, pattern, Dialect::Lenient)?;
    let millis = seconds.saturating_mul(MILLIS_PER_SECOND);
    let is_in_calendar = (millis / MILLIS_PER_DAY).abs() < (i32::MAX - 7).into();
    let at = is_in_calendar.then(|| TimestampLtz::from_epoch_millis(millis));
    Ok(at.map(|at| write_in(buffer, pattern, zone, at)))
}

/// As in Flink, a text that does not fit gives the least `BIGINT`.
pub fn unix_time(
    patterns: &mut Patterns,
    zone: &Zone,
    text: &str,
    pattern: &str,
) -> Result<i64, Fault> {
    let parsed = compiled(patterns, pattern, Dialect::Lenient)?.read_leniently(text, system_time);
    let at = parsed.map(|parsed| parsed.with_trailing_offset().instant_in(zone));
    Ok(at.map_or(i64::MIN, |at| at.epoch_millis() / MILLIS_PER_SECOND))
}

pub fn read_date(
    patterns: &mut Patterns,
    text: &str,
    pattern: &str,
) -> Result<Option<Date>, Fault> {
    let parsed = compiled(patterns, pattern, Dialect::Lenient)?.read_leniently(text, system_time);
    Ok(parsed.and_then(Parsed::existing).map(|at| at.instant_in(&Zone::UTC).to_utc().date()))
}

/// The time as it is written, since a `TIMESTAMP` has no zone.
pub fn read_timestamp(patterns: &mut Patterns, text: &str, pattern: &str) -> Option<Timestamp> {
    read_with_zone(patterns, text, pattern).map(|(local, _)| local)
}

/// `zone` is for a text that names no offset or zone of its own.
pub fn read_instant(
    patterns: &mut Patterns,
    zones: &mut Zones,
    text: &str,
    pattern: &str,
    zone: &str,
) -> Option<TimestampLtz> {
    match read_with_zone(patterns, text, pattern)? {
        (local, Some(WrittenZone::Offset(millis))) => Some(local.add_millis(-millis).and_utc()),
        (local, Some(WrittenZone::Name(name))) => in_zone(zones, local, name),
        (local, None) => in_zone(zones, local, zone),
    }
}

/// As in Flink, a text that does not fit gets a second try in SQL's notation, and a pattern that is
/// none gives NULL.
fn read_with_zone<'a>(
    patterns: &mut Patterns,
    text: &'a str,
    pattern: &str,
) -> Option<(Timestamp, Option<WrittenZone<'a>>)> {
    let pattern = patterns.compiled.get(pattern, |pattern| Pattern::new(pattern, Dialect::Strict));
    let read = pattern.as_ref().ok()?.read_strictly(text);
    read.or_else(|| Some((read_as_jdbc(parse::trim(text))?, None)))
}

/// As `java.sql.Timestamp.valueOf`, but February 30 and the hour 25 are none.
fn read_as_jdbc(text: &str) -> Option<Timestamp> {
    fn three(text: &str, separator: char) -> Option<[u32; 3]> {
        let mut parts = text.splitn(3, separator).map(|part| part.parse().ok());
        Some([parts.next()??, parts.next()??, parts.next()??])
    }
    let (date, clock) = text.split_once(' ').unwrap_or((text, "0:0:0"));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let ([year, month, day], [hour, minute, second]) = (three(date, '-')?, three(clock, ':')?);
    let is_date = date.find('-') == Some(4) && date.len() <= 10;
    let date = Date::from_ymd(year as i32, month, day).filter(|_| is_date)?;
    let padding = 10_u32.pow(9_usize.checked_sub(fraction.len())? as u32);
    let nanos = fraction.parse::<u32>().ok()?.checked_mul(padding)?;
    Some(Timestamp::new(date, table_core::Time::from_hms_nano(hour, minute, second, nanos)?))
}

/// NULL for a zone that is unknown.
pub fn in_zone(zones: &mut Zones, local: Timestamp, zone: &str) -> Option<TimestampLtz> {
    Some(zones.get(zone, Zone::named).as_ref()?.to_instant(local))
}

/// NULL for a zone that is unknown, which Flink takes for UTC.
pub fn convert_zone<'a>(
    buffer: &'a mut String,
    zones: &mut Zones,
    text: &str,
    from: &str,
    to: &str,
) -> Option<&'a str> {
    let any_zone = |name: &str| Zone::named_as_legacy(name).or_else(|| Zone::named(name));
    let from = zones.get(from, any_zone).as_ref()?;
    let at = read_sql_time(text)?.with_trailing_offset().instant_in(from);
    let to = zones.get(to, any_zone).as_ref()?;
    Some(write_in(buffer, SQL_PATTERN.as_ref()?, to, at))
}
