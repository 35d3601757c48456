//! What a run of one letter means, in each dialect.

use super::{Field, Item, Names, OffsetStyle, PatternError};

/// The most digits that Java reads as one number.
const MAX_DIGITS: usize = 19;

/// The letters that are the same number in both dialects.
fn common_field(letter: char) -> Option<Field> {
    Some(match letter {
        'y' => Field::YearOfEra,
        'Y' => Field::WeekYear,
        'M' | 'L' => Field::Month,
        'w' => Field::WeekOfYear,
        'W' => Field::WeekOfMonth,
        'D' => Field::DayOfYear,
        'd' => Field::Day,
        'H' => Field::Hour,
        'k' => Field::HourFromOne,
        'K' => Field::HourOfHalf,
        'h' => Field::HourOfHalfFromOne,
        'm' => Field::Minute,
        's' => Field::Second,
        _ => return None,
    })
}

pub(super) fn lenient(letter: char, count: usize) -> Result<Item, PatternError> {
    let names = if count < 4 { Names::Short } else { Names::Full };
    let number = |field| Item::Number { field, least: count, most: MAX_DIGITS };
    Ok(match (letter, count) {
        ('y', 2) => Item::ShortYear(Field::YearOfEra),
        ('Y', 2) => Item::ShortYear(Field::WeekYear),
        ('G', _) => Item::Name(Field::Era, Names::Short),
        ('M' | 'L', 3..) => Item::Name(Field::Month, names),
        ('E', _) => Item::Name(Field::Weekday, names),
        ('a', _) => Item::Name(Field::HalfOfDay, names),
        ('u', _) => number(Field::IsoWeekday),
        ('F', _) => number(Field::WeekdayOrdinal),
        ('S', _) => number(Field::Milli),
        ('z', ..4) => Item::ZoneName,
        ('z', _) => return Err(PatternError::Unsupported(letter, count)),
        ('Z', _) => Item::Offset(OffsetStyle::RFC_822),
        ('X', ..4) => Item::Offset(OffsetStyle::iso(count, true)),
        ('X', _) => return Err(PatternError::Count(letter, count)),
        _ => number(common_field(letter).ok_or(PatternError::UnknownLetter(letter))?),
    })
}

pub(super) fn strict(letter: char, count: usize) -> Result<Item, PatternError> {
    let field = match letter {
        'G' => Field::Era,
        'u' => Field::Year,
        'Q' | 'q' => Field::Quarter,
        'E' | 'e' | 'c' => Field::Weekday,
        'F' => Field::AlignedWeekday,
        'g' => Field::ModifiedJulianDay,
        'a' => Field::HalfOfDay,
        'S' | 'n' => Field::Nano,
        'A' => Field::MilliOfDay,
        'N' => Field::NanoOfDay,
        'B' => return Err(PatternError::Unsupported(letter, count)),
        'V' | 'v' | 'z' | 'O' | 'X' | 'x' | 'Z' => return strict_zone(letter, count),
        _ => common_field(letter).ok_or(PatternError::UnknownLetter(letter))?,
    };
    let number = |most| Item::Number { field, least: count, most };
    Ok(match (letter, count) {
        ('y' | 'u' | 'Y', 2) => Item::ShortYear(field),
        ('y' | 'u' | 'Y' | 'g' | 'n' | 'A' | 'N', ..=MAX_DIGITS) => number(MAX_DIGITS),
        ('S', ..=9) => Item::Fraction(count),
        ('a', 1) | ('G' | 'E', ..3) => Item::Name(field, Names::Short),
        ('G' | 'E' | 'e' | 'c' | 'M' | 'L' | 'Q' | 'q', 3..=5) => {
            Item::Name(field, [Names::Short, Names::Full, Names::Narrow][count - 3])
        }
        ('W' | 'e' | 'c', 1) => number(1),
        ('w', 1) => number(2),
        ('D', 2 | 3) => number(3),
        (_, 1) => number(MAX_DIGITS),
        (_, 2) if !matches!(letter, 'a' | 'c' | 'W' | 'F') => number(2),
        _ => return Err(PatternError::Count(letter, count)),
    })
}

fn strict_zone(letter: char, count: usize) -> Result<Item, PatternError> {
    Ok(match (letter, count) {
        ('V', 2) | ('z', ..4) | ('v', 1) => Item::ZoneName,
        ('z' | 'v', 4) => return Err(PatternError::Unsupported(letter, count)),
        ('O', 1 | 4) | ('Z', 4) => Item::Offset(OffsetStyle::GMT),
        ('Z', ..4) => Item::Offset(OffsetStyle::RFC_822),
        ('X' | 'x' | 'Z', ..=5) => Item::Offset(OffsetStyle::iso(count, letter != 'x')),
        _ => return Err(PatternError::Count(letter, count)),
    })
}
