//! Reads a text as Java's `SimpleDateFormat` does.

use super::field::day_in_week;
use super::{Field, Item, Names, OffsetStyle, Pattern, leading_digits, offset, strip_any_case};
use crate::temporal::{
    MILLIS_PER_DAY, MILLIS_PER_HOUR, MILLIS_PER_MINUTE, MILLIS_PER_SECOND, Zone,
};
use crate::{Date, Timestamp, TimestampLtz, parse};

/// What a text says.
#[derive(Debug, Clone, Copy)]
pub struct Parsed {
    local: Timestamp,
    /// In milliseconds, if the text has one.
    offset: Option<i64>,
    /// An offset right after the time of day, where the pattern has already ended.
    trailing_offset: Option<i64>,
    /// Whether each field was in its range.
    exists: bool,
}

impl Parsed {
    /// `None` for a date or a time that does not exist, such as February 30.
    pub fn existing(self) -> Option<Self> {
        self.exists.then_some(self)
    }

    /// For a function whose result is an instant, which would be wrong without that offset.
    #[must_use]
    pub fn with_trailing_offset(self) -> Self {
        Self { offset: self.offset.or(self.trailing_offset), ..self }
    }

    /// A text without an offset is a time in `zone`. One that occurs twice there is the later.
    pub fn instant_in(self, zone: &Zone) -> TimestampLtz {
        match self.offset {
            Some(offset) => self.local.add_millis(-offset).and_utc(),
            None => zone.to_later_instant(self.local),
        }
    }
}

/// The fields that were read. Where two disagree, the later one counts.
#[derive(Default)]
struct Fields {
    values: [i32; Field::COUNT],
    /// When each field was set, from 1. It is 0 for those that were not.
    turns: [usize; Field::COUNT],
    offset: Option<i64>,
    has_short_year: bool,
}

impl Pattern {
    /// The text must start as the pattern says. A field that is out of its range carries over into
    /// the next. A year of two digits is at most 80 years before `now`, and 20 after.
    pub fn read_leniently(&self, text: &str, now: fn() -> TimestampLtz) -> Option<Parsed> {
        let (mut fields, mut rest) = (Fields::default(), text);
        for (at, item) in self.items.iter().enumerate() {
            let abuts =
                matches!(self.items.get(at + 1), Some(Item::Number { .. } | Item::ShortYear(_)));
            rest = fields.read(item, abuts, rest, at + 1)?;
        }
        (rest.len() < text.len()).then_some(())?;
        let local = if fields.has_short_year {
            let earliest = now().to_utc().add_months(-80 * 12);
            let century = earliest.date().ymd().0 / 100 * 100;
            let in_century = fields.resolve(century).filter(|(at, _)| *at >= earliest);
            in_century.or_else(|| fields.resolve(century + 100))
        } else {
            fields.resolve(0)
        };
        let trailing_offset = trailing_offset(rest).filter(|_| fields.turn(Field::Minute) > 0);
        let (local, exists) = local?;
        Some(Parsed { local, offset: fields.offset, trailing_offset, exists })
    }
}

/// The offset in milliseconds, if `rest` is one, perhaps after the fraction of a second.
fn trailing_offset(rest: &str) -> Option<i64> {
    let rest = rest.strip_prefix('.').map_or(rest, |digits| &digits[leading_digits(digits)..]);
    parse::utc_offset(rest.trim()).map(|seconds| i64::from(seconds) * MILLIS_PER_SECOND)
}

impl Fields {
    /// Returns the text that is left. A number that `abuts` the next has only its own width.
    fn read<'a>(
        &mut self,
        item: &Item,
        abuts: bool,
        text: &'a str,
        turn: usize,
    ) -> Option<&'a str> {
        let unspaced = text.trim_start_matches([' ', '\t']);
        let (field, width) = match *item {
            Item::Literal(ref literal) => return text.strip_prefix(literal.as_str()),
            Item::Number { field, least, .. } => (field, least),
            Item::ShortYear(field) => (field, 2),
            Item::Name(field, _) => {
                let mut names = Names::Full.of(field).chain(Names::Short.of(field));
                let (value, rest) =
                    names.find_map(|(value, name)| Some((value, strip_any_case(text, name)?)))?;
                self.set(field, value as i32, turn);
                return Some(rest);
            }
            // `X` has only hours, and would take `+05:30` for `+05`.
            Item::Offset(style) if style == OffsetStyle::iso(1, true) => {
                let with_minutes = OffsetStyle::iso(3, true).read(unspaced);
                return self.set_offset(with_minutes.or_else(|| style.read(unspaced)));
            }
            Item::Offset(style) if style != OffsetStyle::RFC_822 => {
                return self.set_offset(style.read(unspaced));
            }
            _ => return self.set_offset(offset::read_general(unspaced)),
        };
        let sign = usize::from(unspaced.starts_with('-'));
        let mut length = sign + leading_digits(&unspaced[sign..]);
        if abuts {
            length = length.min(width.checked_sub(text.len() - unspaced.len())?);
        }
        let (digits, rest) = unspaced.split_at(length);
        if field.is_year() {
            self.has_short_year = width <= 2 && sign == 0 && length == 2;
        }
        // Java would take the microseconds of `.123456` for two minutes.
        let digits = if field == Field::Milli { digits.get(..3).unwrap_or(digits) } else { digits };
        self.set(field, digits.parse().ok()?, turn);
        Some(rest)
    }

    fn set_offset<'a>(&mut self, read: Option<(i64, &'a str)>) -> Option<&'a str> {
        let (offset, rest) = read?;
        self.offset = Some(offset);
        Some(rest)
    }

    fn set(&mut self, field: Field, value: i32, turn: usize) {
        let (field, value) = match field {
            Field::HourFromOne => (Field::Hour, if value == 24 { 0 } else { value }),
            Field::HourOfHalfFromOne => (Field::HourOfHalf, if value == 12 { 0 } else { value }),
            Field::IsoWeekday => (Field::Weekday, value.rem_euclid(7) + 1),
            _ => (field, value),
        };
        (self.values[field as usize], self.turns[field as usize]) = (value, turn);
    }

    fn turn(&self, field: Field) -> usize {
        self.turns[field as usize]
    }

    fn get(&self, field: Field, default: i64) -> i64 {
        if self.turn(field) == 0 { default } else { self.values[field as usize].into() }
    }

    /// The turn at which both were set, or 0.
    fn joint_turn(&self, one: Field, other: Field) -> usize {
        let (one, other) = (self.turn(one), self.turn(other));
        if one.min(other) == 0 { 0 } else { one.max(other) }
    }

    /// The time, and whether each field is in its range. `century` is added to the year.
    fn resolve(&self, century: i32) -> Option<(Timestamp, bool)> {
        let ranges = [
            (Field::Month, 1..=12),
            (Field::Hour, 0..=24),
            (Field::HourOfHalf, 0..=23),
            (Field::Minute, 0..=59),
            // With a leap second.
            (Field::Second, 0..=60),
        ];
        let in_range = ranges.iter().all(|(field, range)| range.contains(&self.get(*field, 1)));
        let (days, day_exists) = self.epoch_days(century)?;
        let in_halves = self.joint_turn(Field::HourOfHalf, Field::HalfOfDay);
        let hour = if self.turn(Field::Hour) > in_halves {
            self.get(Field::Hour, 0)
        } else {
            self.get(Field::HourOfHalf, 0) + 12 * self.get(Field::HalfOfDay, 0)
        };
        let millis = days * MILLIS_PER_DAY
            + hour * MILLIS_PER_HOUR
            + self.get(Field::Minute, 0) * MILLIS_PER_MINUTE
            + self.get(Field::Second, 0) * MILLIS_PER_SECOND
            + self.get(Field::Milli, 0);
        i32::try_from(millis.div_euclid(MILLIS_PER_DAY)).ok()?;
        Some((Timestamp::from_epoch_millis(millis), in_range && day_exists))
    }

    /// The day, and whether it is within its month or year.
    fn epoch_days(&self, century: i32) -> Option<(i64, bool)> {
        let is_by_week = self.turn(Field::WeekYear) > self.turn(Field::YearOfEra);
        let year_field = if is_by_week { Field::WeekYear } else { Field::YearOfEra };
        let year = self.get(year_field, 1970) + i64::from(century);
        let year = if self.get(Field::Era, 1) == 0 { 1 - year } else { year };
        let first_of = |month: i64| {
            let year = (year + (month - 1).div_euclid(12)).try_into().ok()?;
            Date::from_ymd(year, (month - 1).rem_euclid(12) as u32 + 1, 1)
        };
        let field = if is_by_week { Field::WeekOfYear } else { self.field_that_picks_the_day() };
        let is_of_year = matches!(field, Field::WeekOfYear | Field::DayOfYear);
        let first = first_of(if is_of_year { 1 } else { self.get(Field::Month, 1) })?;
        let (number, weekday) = (self.get(field, 1), self.get(Field::Weekday, 1));
        Some(match field {
            Field::WeekOfYear | Field::WeekOfMonth => (day_in_week(first, number, weekday), true),
            Field::WeekdayOrdinal => {
                let is_past = weekday < first.weekday().into();
                (day_in_week(first, number + i64::from(is_past), weekday), true)
            }
            _ => {
                let day = i64::from(first.epoch_days()) + number - 1;
                let end = first.add_months(if is_of_year { 12 } else { 1 }).epoch_days();
                (day, number >= 1 && day < end.into())
            }
        })
    }

    fn field_that_picks_the_day(&self) -> Field {
        let by_week = [Field::WeekOfYear, Field::WeekOfMonth, Field::WeekdayOrdinal];
        let by_day = [Field::DayOfYear, Field::Day].map(|field| (self.turn(field), field));
        let whole = by_week.map(|field| (self.joint_turn(field, Field::Weekday), field));
        let partial = by_week.map(|field| (self.turn(field), field));
        let weekday = [(self.turn(Field::Weekday), Field::WeekdayOrdinal)];
        let latest = |candidates: &[&[(usize, Field)]]| {
            let set = candidates.iter().copied().flatten().filter(|(turn, _)| *turn > 0);
            set.max_by_key(|(turn, _)| *turn).map(|(_, field)| *field)
        };
        latest(&[&whole, &by_day]).or_else(|| latest(&[&partial, &weekday])).unwrap_or(Field::Day)
    }
}
