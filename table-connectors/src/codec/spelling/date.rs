//! Dates and times with other separators, a month's name, `AM` and `PM`, or a zone.

use table_core::{Date, Time, parse};

use crate::codec::cell::Misfit;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Which of day and month comes first in a date that ends with its year.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// A date's meanings.
#[derive(Clone, Copy)]
pub enum Day {
    /// It starts with its year, names its month, or is the same in both orders.
    Sure(Date),
    /// It is a date in this order only, such as `12/25/2024`.
    Shows(DateOrder, Date),
    Ambiguous {
        day_first: Date,
        month_first: Date,
        has_points: bool,
    },
}

/// A date, at midnight unless it has a time.
pub struct Moment {
    pub day: Day,
    pub time: Time,
    /// From UTC, in seconds.
    pub offset: Option<i32>,
}

#[cold]
pub fn moment(text: &str) -> Result<Moment, Misfit> {
    let Some(colon) = text.find(':') else {
        return Ok(Moment { day: date(text)?, time: Time::default(), offset: None });
    };
    let (day, clock) =
        text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (clock, offset) = match clock.find(['Z', 'z', 'U', 'G', '+', '-']) {
        Some(at) => {
            let zone = clock[at..].trim_start_matches("UTC").trim_start_matches("GMT").trim();
            let offset =
                if zone.is_empty() { Some(0) } else { parse::utc_offset(&zone.to_uppercase()) };
            (&clock[..at], Some(offset.ok_or(Misfit::Invalid)?))
        }
        None => (clock, None),
    };
    let time = time(clock.trim()).ok_or(Misfit::Invalid)?;
    Ok(Moment { day: date(day.trim_end_matches([' ', ',', 'T', 't']))?, time, offset })
}

/// `13:45`, `13:45:10.5` or `1:45 PM`.
pub fn time(text: &str) -> Option<Time> {
    let text = text.to_uppercase().replace(',', ".");
    let clock = text.trim_end_matches(['A', 'P', 'M']);
    let time = parse::exact_time(clock.trim())
        .or_else(|| parse::exact_time(&format!("{}:00", clock.trim())))?;
    let (hour, minute, second, nano) = time.hms_nano();
    let hour = match (&text[clock.len()..], hour) {
        ("", _) => hour,
        ("AM", 1..=12) => hour % 12,
        ("PM", 1..=12) => hour % 12 + 12,
        _ => return None,
    };
    Time::from_hms_nano(hour, minute, second, nano)
}

fn date(text: &str) -> Result<Day, Misfit> {
    let parts: Vec<&str> =
        text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
    if text.starts_with('-')
        || parts.first().is_some_and(|year| year.len() > 4 && year.parse::<u32>().is_ok())
    {
        return Err(Misfit::Invalid);
    }
    let number = |part: &str| part.parse::<u32>().map_err(|_| Misfit::Invalid);
    let named = |part: &str| {
        let month = MONTHS
            .iter()
            .position(|month| part.len() >= 3 && month.starts_with(&part.to_lowercase()));
        month.map(|index| index as u32 + 1)
    };
    let (year, month, day) = match parts[..] {
        [year, month, day] if year.len() == 4 && named(year).is_none() => {
            (number(year)?, named(month).map_or_else(|| number(month), Ok)?, number(day)?)
        }
        [first, second, year] if year.len() == 4 => match (named(first), named(second)) {
            (Some(month), _) => (number(year)?, month, number(second)?),
            (_, Some(month)) => (number(year)?, month, number(first)?),
            _ => {
                let (year, has_points) = (number(year)? as i32, text.contains('.'));
                return in_either_order(year, number(first)?, number(second)?, has_points);
            }
        },
        [_, _, year] if year.len() == 2 && number(year).is_ok() => {
            return Err(Misfit::Because(
                "is ambiguous: its year has two digits; write dates like 2024-02-29",
            ));
        }
        _ => return Err(Misfit::Invalid),
    };
    Date::from_ymd(year as i32, month, day).map(Day::Sure).ok_or(Misfit::Invalid)
}

fn in_either_order(year: i32, first: u32, second: u32, has_points: bool) -> Result<Day, Misfit> {
    Ok(match (Date::from_ymd(year, second, first), Date::from_ymd(year, first, second)) {
        (Some(date), _) if first == second => Day::Sure(date),
        (Some(day_first), Some(month_first)) => {
            Day::Ambiguous { day_first, month_first, has_points }
        }
        (Some(date), None) => Day::Shows(DateOrder::DayFirst, date),
        (None, Some(date)) => Day::Shows(DateOrder::MonthFirst, date),
        (None, None) => return Err(Misfit::Invalid),
    })
}

/// Whether the text may hold a date such as `25/12/2024`, `1.2.2024` or `12-25-2024`. It looks at
/// whole pieces of a file, and has no branches so that the compiler can use vector instructions.
pub fn may_end_with_year(text: &[u8]) -> bool {
    let (digit, mark) = (|byte: u8| byte.is_ascii_digit(), |byte: u8| matches!(byte, b'-'..=b'/'));
    text.windows(8).fold(false, |found, at| {
        let middle = (mark(at[3]) & digit(at[4])) | (digit(at[3]) & mark(at[4]));
        let start = digit(at[0]) & mark(at[1]) & digit(at[2]);
        found | (start & middle & digit(at[5]) & digit(at[6]) & digit(at[7]))
    })
}
