//! How values without parts are written as text.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use table_core::decimal::digits;
use table_core::{Datum, Time, Timestamp};

#[derive(Clone, Copy)]
pub struct Notation {
    pub has_plain_decimals: bool,
    /// A space, or ISO 8601's `T`.
    pub before_time: char,
}

impl Notation {
    pub fn write(self, value: &Datum, out: &mut String) {
        // Writing to a `String` cannot fail.
        let _ = match *value {
            Datum::Decimal { unscaled, scale } => self.decimal(unscaled, scale, out),
            Datum::Bytes(ref bytes) => return BASE64_STANDARD.encode_string(bytes, out),
            Datum::Time(time) => write_time(time, out),
            Datum::Timestamp(at) => self.timestamp(at, out),
            Datum::TimestampLtz(at) => {
                self.timestamp(at.to_utc(), out).and_then(|()| out.write_char('Z'))
            }
            Datum::IntervalMonths(months) => write!(out, "{}", months.0),
            Datum::IntervalMillis(millis) => write!(out, "{}", millis.0),
            _ => write!(out, "{value}"),
        };
    }

    fn timestamp(self, at: Timestamp, out: &mut String) -> std::fmt::Result {
        at.date().write(out)?;
        out.push(self.before_time);
        write_time(at.time(), out)
    }

    /// Flink drops a decimal's last zeros, even before the point: 100 is `1E+2`.
    fn decimal(self, mut unscaled: i128, scale: u8, out: &mut String) -> std::fmt::Result {
        let mut scale = i32::from(scale);
        while unscaled % 10 == 0 && (scale > 0 || (unscaled != 0 && !self.has_plain_decimals)) {
            (unscaled, scale) = (unscaled / 10, scale - 1);
        }
        let (sign, magnitude) = (if unscaled < 0 { "-" } else { "" }, unscaled.unsigned_abs());
        match u8::try_from(scale) {
            Ok(scale) if !self.has_plain_decimals => digits::write_as_java(unscaled, scale, out),
            Ok(scale) => {
                out.write_str(sign).and_then(|()| digits::write_plain(magnitude, scale, out))
            }
            Err(_) => {
                let after_first = magnitude.ilog10() as u8;
                out.push_str(sign);
                digits::write_plain(magnitude, after_first, out)?;
                write!(out, "E+{}", i32::from(after_first) - scale)
            }
        }
    }
}

fn write_time(time: Time, out: &mut String) -> std::fmt::Result {
    time.write_sql((0..9).find(|&digits| time.truncate(digits) == time).unwrap_or(9), out)
}
