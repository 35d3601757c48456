//! Reads a text as Java's `DateTimeFormatter` does.

use super::field::{MODIFIED_JULIAN_EPOCH, Parts, day_in_week};
use super::{Field, Item, OffsetStyle, Pattern, leading_digits, number, offset};
use crate::temporal::{MILLIS_PER_DAY, NANOS_PER_MILLI, Zone};
use crate::{Date, Time, Timestamp};

/// What a text says of its time zone.
#[derive(Debug, Clone, Copy)]
pub enum WrittenZone<'a> {
    /// This many milliseconds ahead of UTC.
    Offset(i64),
    /// A name that [`Zone::named`] knows.
    Name(&'a str),
}

/// The fields that were read so far.
#[derive(Clone, Copy)]
struct Fields<'a> {
    values: [Option<(Field, i64)>; Field::COUNT],
    zone: Option<WrittenZone<'a>>,
}

impl Pattern {
    /// All of the text must fit, and its fields must agree. Those that it lacks are taken from
    /// 1970-01-01 00:00. Returns the time as it is written, and the zone that stands with it.
    pub fn read_strictly<'a>(&self, text: &'a str) -> Option<(Timestamp, Option<WrittenZone<'a>>)> {
        let mut fields = Fields { values: [None; Field::COUNT], zone: None };
        fields.read(&self.items, text).filter(|rest| rest.is_empty())?;
        Some((fields.resolve()?, fields.zone))
    }
}

impl<'a> Fields<'a> {
    fn get(&self, field: Field) -> Option<i64> {
        self.values[field as usize].map(|(_, value)| value)
    }

    /// A field that stands twice must have one value.
    fn set(&mut self, field: Field, value: i64) -> Option<()> {
        (self.values[field as usize].get_or_insert((field, value)).1 == value).then_some(())
    }

    /// An offset outranks a name, since it also settles a time that the zone's clocks show twice.
    fn set_zone(&mut self, (zone, rest): (WrittenZone<'a>, &'a str)) -> &'a str {
        if !matches!(self.zone, Some(WrittenZone::Offset(_))) {
            self.zone = Some(zone);
        }
        rest
    }

    /// Returns the text that is left.
    fn read(&mut self, items: &[Item], text: &'a str) -> Option<&'a str> {
        let mut items = items.iter().enumerate().map(|(at, item)| (item, &items[at + 1..]));
        items.try_fold(text, |text, (item, later)| self.read_item(item, later, text))
    }

    fn read_item(&mut self, item: &Item, later: &[Item], text: &'a str) -> Option<&'a str> {
        let (field, (value, rest)) = match *item {
            Item::Literal(ref literal) => return text.strip_prefix(literal.as_str()),
            Item::Number { field, least, most } => {
                // In `yyyyMMdd`, the year leaves four digits for the others.
                let reserved = later.iter().map_while(fixed_width).sum();
                (field, signed_number(field, text, (least, most), reserved)?)
            }
            Item::ShortYear(field) => {
                (field, number(text, 2).map(|(year, rest)| (2000 + year, rest))?)
            }
            Item::Fraction(digits) => {
                let (value, rest) = number(text, digits)?;
                (Field::Nano, (value * 10_i64.pow(9 - digits as u32), rest))
            }
            Item::Name(field, names) => {
                let named = |(value, name)| Some((value, text.strip_prefix::<&str>(name)?));
                (field, names.of(field).find_map(named)?)
            }
            Item::Offset(style) => {
                let (offset, rest) = style.read(text)?;
                return Some(self.set_zone((WrittenZone::Offset(offset), rest)));
            }
            Item::ZoneName => return Some(self.set_zone(read_zone(text)?)),
            Item::Optional(ref items) => {
                let mut attempt = *self;
                return Some(
                    attempt.read(items, text).inspect(|_| *self = attempt).unwrap_or(text),
                );
            }
            Item::Padded(width, ref item) => {
                let (padded, rest) = text.split_at_checked(width)?;
                let left = self.read_item(item, &[], padded.trim_start_matches(' '))?;
                return left.is_empty().then_some(rest);
            }
        };
        self.set(field, value).map(|()| rest)
    }

    fn resolve(mut self) -> Option<Timestamp> {
        let (date, is_whole_date) = self.date()?;
        let (time, is_end_of_day) = self.time()?;
        let parts = Parts::new(date, time);
        let has_hour = self.get(Field::Hour).is_some();
        let agrees = |&(field, value): &(Field, i64)| {
            let is_settled = if field.is_of_date() { is_whole_date } else { has_hour };
            !is_settled || parts.get(field) == value
        };
        let next_day = i64::from(is_end_of_day && is_whole_date) * MILLIS_PER_DAY;
        self.values
            .iter()
            .flatten()
            .all(agrees)
            .then(|| Timestamp::new(date, time).add_millis(next_day))
    }

    /// The date, and whether the text settles it.
    fn date(&mut self) -> Option<(Date, bool)> {
        if let Some(year) = self.get(Field::YearOfEra) {
            let is_before_christ = self.get(Field::Era) == Some(0);
            (year > 0).then_some(())?;
            self.set(Field::Year, if is_before_christ { 1 - year } else { year })?;
        }
        let small = |field| self.get(field).map(|value| value.try_into().unwrap_or(i32::MAX));
        let (year, month, day) = (small(Field::Year), small(Field::Month), small(Field::Day));
        let new_year = |year| Date::from_ymd(year, 1, 1);
        let in_week = (small(Field::WeekYear), small(Field::WeekOfYear), self.get(Field::Weekday));
        let days = if let (Some(year), Some(month), Some(day)) = (year, month, day) {
            self.values[Field::Day as usize] = None;
            return Some((Date::from_ymd(year, month as u32, day as u32)?, true));
        } else if let (Some(year), Some(day)) = (year, small(Field::DayOfYear)) {
            i64::from(new_year(year)?.epoch_days()) + i64::from(day) - 1
        } else if let (Some(year), Some(week), Some(weekday)) = in_week {
            day_in_week(new_year(year)?, week.into(), weekday)
        } else if let Some(day) = self.get(Field::ModifiedJulianDay) {
            day.checked_sub(MODIFIED_JULIAN_EPOCH)?
        } else {
            let [month, day] = [month, day].map(|number| number.unwrap_or(1) as u32);
            return Some((Date::from_ymd(year.unwrap_or(1970), month, day)?, false));
        };
        Some((Date::from_epoch_days(days.try_into().ok()?), true))
    }

    /// The time, and whether it was written as 24:00.
    fn time(&mut self) -> Option<(Time, bool)> {
        let from_one = [
            (Field::HourFromOne, Field::Hour, 24),
            (Field::HourOfHalfFromOne, Field::HourOfHalf, 12),
        ];
        for (field, from_zero, last) in from_one {
            if let Some((_, hour)) = self.values[field as usize].take() {
                (0..=last).contains(&hour).then(|| self.set(from_zero, hour % last))??;
            }
        }
        if let Some((half, hour)) = self.get(Field::HalfOfDay).zip(self.get(Field::HourOfHalf)) {
            self.set(Field::Hour, hour.checked_add(half * 12)?)?;
        }
        let in_millis = self.get(Field::MilliOfDay).map(|ms| ms.saturating_mul(NANOS_PER_MILLI));
        if let Some(nanos) = self.get(Field::NanoOfDay).or(in_millis) {
            let time = Time::from_nanos(nanos);
            return (time.nanos() == nanos).then_some((time, false));
        }
        let clock = [Field::Hour, Field::Minute, Field::Second, Field::Nano]
            .map(|field| self.get(field).map_or(0, |value| value.try_into().unwrap_or(u32::MAX)));
        if clock == [24, 0, 0, 0] {
            self.values[Field::Hour as usize] = None;
            return Some((Time::default(), true));
        }
        Some((Time::from_hms_nano(clock[0], clock[1], clock[2], clock[3])?, false))
    }
}

fn fixed_width(item: &Item) -> Option<usize> {
    match *item {
        Item::Number { least, most, .. } => (least == most).then_some(least),
        Item::ShortYear(_) => Some(2),
        Item::Fraction(digits) => Some(digits),
        _ => None,
    }
}

fn signed_number(
    field: Field,
    text: &str,
    (least, most): (usize, usize),
    reserved: usize,
) -> Option<(i64, &str)> {
    let unsigned = text.strip_prefix(['+', '-']).filter(|_| least != most).unwrap_or(text);
    let digits = leading_digits(unsigned).saturating_sub(reserved).clamp(least, most);
    let (value, rest) = number(unsigned, digits)?;
    if text.starts_with('-') {
        return Some((-value, rest));
    }
    // A year has a `+` exactly if it is longer than its four or more letters.
    let needs_plus = field.is_year() && least >= 4 && digits > least;
    (text.starts_with('+') == needs_plus).then_some((value, rest))
}

/// A zone's name or offset, and what follows it. `CET` is an abbreviation here, with no summer time.
fn read_zone(text: &str) -> Option<(WrittenZone<'_>, &str)> {
    let named = |signs: &str| {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || signs.contains(c));
        let name = &text[..text.len() - rest.len()];
        Zone::has_name(name).then_some((WrittenZone::Name(name), rest))
    };
    let offset = OffsetStyle::iso(3, true).read(text).or_else(|| offset::read_general(text));
    let offset = offset.map(|(offset, rest)| (WrittenZone::Offset(offset), rest));
    // Few names have digits, such as `Etc/GMT+5`, and a digit may also belong to the next field.
    let readings = [offset, named("/_-"), named("/_-+0123456789")];
    readings.into_iter().flatten().min_by_key(|(_, rest)| rest.len())
}
