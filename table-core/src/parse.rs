//! Text to values, by the rules of Flink's `CAST`.

use std::str::FromStr;

use crate::temporal::{MILLIS_PER_DAY, NANOS_PER_MILLI};
use crate::{Date, Time, Timestamp};

/// Java's `trim`, which also takes control characters.
#[inline]
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

pub fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_any(["true", "t", "yes", "y", "1"]) {
        Some(true)
    } else {
        is_any(["false", "f", "no", "n", "0"]).then_some(false)
    }
}

/// A fraction is dropped: `3.99` is 3.
pub fn integer<T: FromStr + Default>(text: &str) -> Option<T> {
    let text = text.trim_matches(' ');
    match text.split_once('.') {
        None => text.parse().ok(),
        Some((_, fraction)) if !fraction.bytes().all(|byte| byte.is_ascii_digit()) => None,
        Some(("" | "+" | "-", _)) => Some(T::default()),
        Some((whole, _)) => whole.parse().ok(),
    }
}

/// Java's spellings: `NaN`, `Infinity` and a suffix such as that of `1.5f`, but not `inf`.
#[inline]
pub fn float<T: FromStr>(text: &str) -> Option<T> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse().ok()
    } else {
        matches!(unsigned, "NaN" | "Infinity").then(|| text.parse().ok())?
    }
}

/// `2024-02-29`, `2024-2` or `2024`. What follows a space is ignored.
pub fn date(text: &str) -> Option<Date> {
    let text = match text.find(' ') {
        Some(space) if space > 0 => &text[..space],
        _ => text,
    };
    let mut parts = text.splitn(3, '-').map(|part| unsigned(trim(part)));
    let year = parts.next()?.filter(|year| *year <= 9999)?;
    Date::from_ymd(year as i32, parts.next().unwrap_or(Some(1))?, parts.next().unwrap_or(Some(1))?)
}

/// `13:45:10.5`, `13:45` or `13`, rounded to the millisecond.
pub fn time(text: &str) -> Option<Time> {
    let (clock, fraction) = trim(text).split_once('.').unwrap_or((trim(text), ""));
    let mut parts = clock.splitn(3, ':').map(|part| unsigned(trim(part)));
    let mut next = || parts.next().unwrap_or(Some(0));
    let time = Time::from_hms_nano(next()?, next()?, next()?, Reader(fraction).last_fraction()?)?;
    Some(Time::from_nanos(time.nanos() + NANOS_PER_MILLI / 2).truncate(3))
}

/// `2024-02-29 13:45:10.123`, or the date alone. As in Java, `24:00:00` is the next midnight.
#[inline]
pub fn timestamp(text: &str) -> Option<Timestamp> {
    let mut reader = Reader(text);
    let (year, month, day) = reader.date_parts()?;
    let date = Date::from_ymd(year, month, day)?;
    let midnight = Timestamp::new(date, Time::default());
    match reader.0 {
        "" => Some(midnight),
        " 24:00:00" => Some(midnight.add_millis(MILLIS_PER_DAY)),
        rest => Some(Timestamp::new(date, exact_time(rest.strip_prefix(' ')?)?)),
    }
}

/// `2024-02-29`, which must be a day of the calendar.
#[inline]
pub fn exact_date(text: &str) -> Option<Date> {
    let mut reader = Reader(text);
    reader.date().filter(|_| reader.0.is_empty())
}

/// `13:45:10`, with up to nine digits of a second.
#[inline]
pub fn exact_time(text: &str) -> Option<Time> {
    let mut reader = Reader(text);
    reader.time().filter(|_| reader.0.is_empty())
}

/// `2024-02-29 13:45:10.123`, or with `T` for the space, when the seconds may be left out. Also
/// returns the offset from UTC in seconds, if `Z` or `+02:00` follows.
#[inline]
pub fn exact_timestamp(text: &str) -> Option<(Timestamp, Option<i32>)> {
    let mut reader = Reader(text);
    let date = reader.date()?;
    let time = if reader.eat(b' ') {
        reader.time()?
    } else if reader.eat(b'T') {
        let (hour, minute) = (reader.number(2, 2)?, reader.after(b':', 2)?);
        reader.seconds(hour, minute).or_else(|| Time::from_hms_nano(hour, minute, 0, 0))?
    } else {
        return None;
    };
    let offset = if reader.0.is_empty() { None } else { Some(utc_offset(reader.0)?) };
    Some((Timestamp::new(date, time), offset))
}

/// `Z`, `+02`, `+0200` or `+02:00`, in seconds.
pub fn utc_offset(text: &str) -> Option<i32> {
    if text == "Z" {
        return Some(0);
    }
    let mut reader = Reader(text);
    let sign = if reader.eat(b'-') { -1 } else { reader.eat(b'+').then_some(1)? };
    let hours = reader.number(1, 2)?;
    let has_minutes = reader.eat(b':') || !reader.0.is_empty();
    let minutes = if has_minutes { reader.number(2, 2)? } else { 0 };
    (reader.0.is_empty() && hours <= 18 && minutes < 60)
        .then(|| sign * (hours * 3600 + minutes * 60) as i32)
}

fn unsigned(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.0.as_bytes().first() == Some(&byte);
        if found {
            self.0 = &self.0[1..];
        }
        found
    }

    #[inline]
    fn number(&mut self, fewest_digits: usize, most_digits: usize) -> Option<u32> {
        let (mut value, mut length) = (0, 0);
        for digit in self.0.bytes().take(most_digits).take_while(u8::is_ascii_digit) {
            (value, length) = (value * 10 + u32::from(digit - b'0'), length + 1);
        }
        self.0 = &self.0[length..];
        (length >= fewest_digits).then_some(value)
    }

    #[inline]
    fn after(&mut self, separator: u8, most_digits: usize) -> Option<u32> {
        self.eat(separator).then(|| self.number(1, most_digits))?
    }

    #[inline]
    fn date_parts(&mut self) -> Option<(i32, u32, u32)> {
        Some((self.number(4, 4)? as i32, self.after(b'-', 2)?, self.after(b'-', 2)?))
    }

    #[inline]
    fn date(&mut self) -> Option<Date> {
        let (year, month, day) = self.date_parts()?;
        Date::from_ymd(year, month, day)
    }

    #[inline]
    fn time(&mut self) -> Option<Time> {
        let (hour, minute) = (self.number(1, 2)?, self.after(b':', 2)?);
        self.seconds(hour, minute)
    }

    /// Reads nothing unless it succeeds.
    #[inline]
    fn seconds(&mut self, hour: u32, minute: u32) -> Option<Time> {
        let mut ahead = Reader(self.0);
        let second = ahead.after(b':', 2)?;
        let nano = if ahead.eat(b'.') { ahead.fraction()? } else { 0 };
        let time = Time::from_hms_nano(hour, minute, second, nano)?;
        *self = ahead;
        Some(time)
    }

    /// The digits after a point, as nanoseconds.
    #[inline]
    fn fraction(&mut self) -> Option<u32> {
        let before = self.0.len();
        let digits = self.number(0, 9)?;
        Some(digits * 10_u32.pow(9 - (before - self.0.len()) as u32))
    }

    fn last_fraction(mut self) -> Option<u32> {
        self.fraction().filter(|_| self.0.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

/// Moves `rest` past its leading characters that pass `test`, and returns them.
pub(crate) fn take_while<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
    taken
}
