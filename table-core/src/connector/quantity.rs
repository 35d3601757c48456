//! Lengths of time, sizes and characters, as Flink's options spell them.

use crate::temporal::{MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND};

/// Reads a length of time such as `5 s` or `10min`, in milliseconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let (count, unit) = count_and_unit(text)?;
    count.checked_mul(match unit.as_str() {
        "" | "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1,
        "s" | "sec" | "secs" | "second" | "seconds" => MILLIS_PER_SECOND,
        "m" | "min" | "minute" | "minutes" => MILLIS_PER_MINUTE,
        "h" | "hour" | "hours" => MILLIS_PER_HOUR,
        "d" | "day" | "days" => MILLIS_PER_DAY,
        _ => return None,
    })
}

/// Reads a size such as `128 MB`, in bytes.
pub fn parse_size(text: &str) -> Option<i64> {
    let (count, unit) = count_and_unit(text)?;
    count.checked_mul(match unit.as_str() {
        "" | "b" | "bytes" => 1,
        "k" | "kb" | "kibibytes" => 1 << 10,
        "m" | "mb" | "mebibytes" => 1 << 20,
        "g" | "gb" | "gibibytes" => 1 << 30,
        "t" | "tb" | "tebibytes" => 1 << 40,
        _ => return None,
    })
}

fn count_and_unit(text: &str) -> Option<(i64, String)> {
    let unit = text.trim().trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text.trim().strip_suffix(unit)?.parse().ok()?, unit.trim().to_lowercase()))
}

pub(super) fn parse_character(text: &str) -> Option<u8> {
    let byte = match text.as_bytes() {
        [only] => *only,
        br"\t" => b'\t',
        br"\\" => b'\\',
        _ => u8::from_str_radix(text.strip_prefix(r"\u").filter(|hex| hex.len() == 4)?, 16).ok()?,
    };
    (byte.is_ascii() && byte != b'\n' && byte != b'\r').then_some(byte)
}
