//! Java's date patterns, such as `yyyy-MM-dd HH:mm:ss`, in English and with the weeks of the US.
//!
//! The planner compiles a literal pattern to check it, and the runtime to use it.

mod field;
mod lenient;
mod letters;
mod offset;
mod strict;
mod translate;
mod write;

use std::fmt;

use field::{Field, Names};
pub use lenient::Parsed;
use offset::OffsetStyle;
pub use strict::WrittenZone;

use super::MILLIS_PER_DAY;

/// Flink's functions are split between Java's two date libraries, whose letters differ a little.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `DateTimeFormatter`, which reads only a whole text that fits exactly.
    Strict,
    /// `SimpleDateFormat`, which ignores what follows, and takes month 13 for the next January.
    Lenient,
}

/// A compiled pattern.
#[derive(Debug, Clone)]
pub struct Pattern {
    items: Vec<Item>,
    dialect: Dialect,
}

#[derive(Debug, Clone)]
enum Item {
    Literal(String),
    /// It is padded with zeros to `least` digits, and a strict reading takes up to `most`.
    Number {
        field: Field,
        least: usize,
        most: usize,
    },
    /// The last two digits of a year.
    ShortYear(Field),
    Name(Field, Names),
    /// This many digits of a second.
    Fraction(usize),
    Offset(OffsetStyle),
    ZoneName,
    /// `[…]`.
    Optional(Vec<Item>),
    /// Spaces before the item bring it to this width.
    Padded(usize, Box<Item>),
}

/// Why a text is no pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PatternError {
    UnknownLetter(char),
    /// The letter cannot be written this many times in a row.
    Count(char, usize),
    Reserved(char),
    OpenQuote,
    UnopenedSection,
    TooDeep,
    NothingToPad,
    /// Java has a meaning for the letter, written this many times, that needs its locale data.
    Unsupported(char, usize),
}

impl Pattern {
    pub fn new(text: &str, dialect: Dialect) -> Result<Self, PatternError> {
        Ok(Self { items: translate::items(text, dialect)?, dialect })
    }

    /// It writes the same text for all times in one period of this many milliseconds, such as a day.
    /// `None` if it shows parts of a second.
    pub fn period(&self) -> Option<i64> {
        Item::period_of_all(&self.items)
    }

    /// Whether it can be written only with a time zone.
    pub fn needs_zone(&self) -> bool {
        self.items.iter().any(Item::needs_zone)
    }

    /// Whether a text that fits it can have an offset or a zone.
    pub fn reads_zone(&self) -> bool {
        self.items.iter().any(Item::reads_zone)
    }
}

impl Item {
    fn period_of_all(items: &[Self]) -> Option<i64> {
        items.iter().map(Self::period).min().unwrap_or(Some(MILLIS_PER_DAY))
    }

    fn period(&self) -> Option<i64> {
        match self {
            Self::Number { field, .. } | Self::ShortYear(field) | Self::Name(field, _) => {
                field.period()
            }
            Self::Literal(_) => Some(MILLIS_PER_DAY),
            Self::Optional(items) => Self::period_of_all(items),
            Self::Padded(_, item) => item.period(),
            Self::Fraction(_) | Self::Offset(_) | Self::ZoneName => None,
        }
    }

    fn reads_zone(&self) -> bool {
        match self {
            Self::Optional(items) => items.iter().any(Self::reads_zone),
            _ => self.needs_zone(),
        }
    }

    fn needs_zone(&self) -> bool {
        match self {
            Self::Offset(_) | Self::ZoneName => true,
            Self::Padded(_, item) => item.needs_zone(),
            _ => false,
        }
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |letter: char, count: usize| letter.to_string().repeat(count.min(20));
        match *self {
            Self::UnknownLetter(letter) => write!(f, "the letter `{letter}` has no meaning"),
            Self::Count(letter, count) => write!(f, "`{}` has no meaning", run(letter, count)),
            Self::Reserved(sign) => write!(f, "`{sign}` is reserved"),
            Self::OpenQuote => f.write_str("a quote is not closed"),
            Self::UnopenedSection => f.write_str("`]` has no `[` before it"),
            Self::TooDeep => write!(f, "`[` is nested more than {} deep", translate::MAX_DEPTH),
            Self::NothingToPad => f.write_str("`p` has no letter after it to pad"),
            Self::Unsupported(letter, count) => {
                write!(f, "`{}` is not supported yet", run(letter, count))
            }
        }
    }
}

/// Takes `prefix` from the start of `text`, in any case.
fn strip_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Exactly `digits` digits.
fn number(text: &str, digits: usize) -> Option<(i64, &str)> {
    let (number, rest) = text.split_at_checked(digits)?;
    (leading_digits(number) == digits).then_some((number.parse().ok()?, rest))
}
