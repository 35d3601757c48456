//! Writes a date and time by a pattern.

use super::field::Parts;
use super::{Dialect, Item, OffsetStyle, Pattern};
use crate::temporal::Zone;
use crate::{Timestamp, TimestampLtz};

struct Writer<'a> {
    parts: Parts,
    dialect: Dialect,
    /// The offset in milliseconds, and the zone's abbreviation if it has one.
    zone: Option<(i64, Option<&'a str>)>,
}

impl Pattern {
    /// Appends a wall-clock time. What [needs a zone](Pattern::needs_zone) is left out.
    pub fn write(&self, at: Timestamp, out: &mut String) {
        self.write_with(at, None, out);
    }

    /// Appends what the zone's clocks show at an instant.
    pub fn write_in(&self, zone: &Zone, instant: TimestampLtz, out: &mut String) {
        let (offset, name) = zone.offset_and_name_at(instant.epoch_millis());
        self.write_with(instant.to_utc().add_millis(offset), Some((offset, name)), out);
    }

    fn write_with(&self, at: Timestamp, zone: Option<(i64, Option<&str>)>, out: &mut String) {
        let writer =
            Writer { parts: Parts::new(at.date(), at.time()), dialect: self.dialect, zone };
        self.items.iter().for_each(|item| writer.write(item, out));
    }
}

impl Writer<'_> {
    fn write(&self, item: &Item, out: &mut String) {
        match (item, self.zone) {
            (Item::Literal(text), _) => out.push_str(text),
            (&Item::Number { field, least, .. }, _) => {
                let value = self.parts.get(field);
                let is_long_year = || field.is_year() && least >= 4 && digit_count(value) > least;
                if self.dialect == Dialect::Strict && value > 0 && is_long_year() {
                    out.push('+');
                }
                push_number(value, least, out);
            }
            (&Item::ShortYear(field), _) => push_number(self.parts.get(field).abs() % 100, 2, out),
            (&Item::Name(field, names), _) => {
                let value = self.parts.get(field);
                out.extend(names.of(field).find(|(own, _)| *own == value).map(|(_, name)| name));
            }
            (&Item::Fraction(digits), _) => {
                let nanos = self.parts.get(super::Field::Nano);
                push_number(nanos / 10_i64.pow(9 - digits as u32), digits, out);
            }
            (Item::Offset(style), Some((offset, _))) => style.write(offset, out),
            (Item::ZoneName, Some((_, Some(name)))) => out.push_str(name),
            (Item::ZoneName, Some((offset, None))) => OffsetStyle::GMT.write(offset, out),
            (Item::Offset(_) | Item::ZoneName, None) => {}
            (Item::Optional(items), None) if items.iter().any(Item::needs_zone) => {}
            (Item::Optional(items), _) => items.iter().for_each(|item| self.write(item, out)),
            (Item::Padded(width, item), _) => {
                let start = out.len();
                self.write(item, out);
                for _ in out.len() - start..*width {
                    out.insert(start, ' ');
                }
            }
        }
    }
}

fn digit_count(value: i64) -> usize {
    value.unsigned_abs().checked_ilog10().map_or(1, |log| log as usize + 1)
}

/// Appends at least `width` digits. It takes a fraction of the time of `write!`.
pub(super) fn push_number(value: i64, width: usize, out: &mut String) {
    if value < 0 {
        out.push('-');
    }
    let (mut digits, mut rest, count) = ([0; 20], value.unsigned_abs(), digit_count(value));
    for digit in digits[..count].iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend(std::iter::repeat_n('0', width.saturating_sub(count)));
    out.extend(digits[..count].iter().map(|&digit| char::from(digit)));
}
