//! Offsets from UTC and names of zones, as they stand in a text.

use super::write::push_number;
use super::{leading_digits, number, strip_any_case};
use crate::temporal::{MILLIS_PER_HOUR, MILLIS_PER_MINUTE};

/// How an offset is spelt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct OffsetStyle {
    prefix: &'static str,
    /// What stands before the minutes. `None` if they are left out.
    separator: Option<&'static str>,
    /// What stands for no offset, unless that is digits too.
    zero: Option<&'static str>,
}

/// The abbreviations that are read in any session, with their offsets in minutes.
const ABBREVIATIONS: &[(&str, i64)] = &[
    ("UTC", 0),
    ("WET", 0),
    ("WEST", 60),
    ("BST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("MSK", 180),
    ("SGT", 480),
    ("HKT", 480),
    ("JST", 540),
    ("KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("HST", -600),
    ("AKST", -540),
    ("AKDT", -480),
    ("PST", -480),
    ("PDT", -420),
    ("MST", -420),
    ("MDT", -360),
    ("CST", -360),
    ("CDT", -300),
    ("EST", -300),
    ("EDT", -240),
];

impl OffsetStyle {
    /// `+0800`.
    pub const RFC_822: Self = Self { prefix: "", separator: Some(""), zero: None };
    /// `GMT+08:00`.
    pub const GMT: Self = Self { prefix: "GMT", separator: Some(":"), zero: Some("GMT") };

    /// `+08`, `+0800` or `+08:00`, by the count of the pattern's letters.
    pub fn iso(count: usize, zero_is_z: bool) -> Self {
        let separator = (count > 1).then_some(if count.is_multiple_of(2) { "" } else { ":" });
        Self { prefix: "", separator, zero: zero_is_z.then_some("Z") }
    }

    pub fn write(self, offset_millis: i64, out: &mut String) {
        let minutes = offset_millis.abs() / MILLIS_PER_MINUTE;
        if let Some(zero) = self.zero.filter(|_| offset_millis == 0) {
            return out.push_str(zero);
        }
        out.extend([self.prefix, if offset_millis < 0 { "-" } else { "+" }]);
        push_number(minutes / 60, 2, out);
        if let Some(separator) = self.separator {
            out.push_str(separator);
            push_number(minutes % 60, 2, out);
        }
    }

    /// The offset in milliseconds, and the text after it.
    pub fn read(self, text: &str) -> Option<(i64, &str)> {
        let digits = || self.read_digits(strip_any_case(text, self.prefix)?);
        digits().or_else(|| Some((0, text.strip_prefix(self.zero?)?)))
    }

    fn read_digits(self, text: &str) -> Option<(i64, &str)> {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let text = text.strip_prefix(['+', '-'])?;
        let is_short = self == Self::GMT && leading_digits(text) == 1;
        let (hours, text) = number_below(24, if is_short { 1 } else { 2 }, text)?;
        let minutes = text
            .strip_prefix(self.separator.unwrap_or(""))
            .and_then(|text| number_below(60, 2, text));
        let minutes_are_optional = self.separator.is_none() || is_short;
        let (minutes, text) = minutes.or(minutes_are_optional.then_some((0, text)))?;
        Some((sign * (hours * MILLIS_PER_HOUR + minutes * MILLIS_PER_MINUTE), text))
    }
}

fn number_below(limit: i64, digits: usize, text: &str) -> Option<(i64, &str)> {
    number(text, digits).filter(|(number, _)| *number < limit)
}

/// Reads `+0800`, `GMT+08:00` or `PST`, as the offset in milliseconds and the text after it.
pub(super) fn read_general(text: &str) -> Option<(i64, &str)> {
    OffsetStyle::RFC_822.read(text).or_else(|| OffsetStyle::GMT.read(text)).or_else(|| {
        ABBREVIATIONS.iter().find_map(|(name, minutes)| {
            Some((minutes * MILLIS_PER_MINUTE, strip_any_case(text, name)?))
        })
    })
}
