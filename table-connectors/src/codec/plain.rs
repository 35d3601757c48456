//! Values as programs write them, read with as few steps as there can be. Whatever is not read here
//! goes the general way, which gives the same value wherever this gives one.

use std::ops::Range;

use table_core::{Date, Timestamp};

/// What a format can tell of a cell at a glance.
#[derive(Clone, Copy)]
pub enum Plain<'a> {
    Null,
    /// The value as text, which needs no unquoting.
    Text(Substring<'a>),
    /// It may be a number or a truth, and is not to be taken for text as it is.
    Bare(Substring<'a>),
    Other,
}

/// A part of a text that is not yet cut out. A number or a time is read from its bytes, which
/// spares the check that it starts and ends between two characters.
#[derive(Clone, Copy)]
pub struct Substring<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Substring<'a> {
    #[inline(always)]
    pub fn new(text: &'a str, Range { start, end }: Range<usize>) -> Self {
        Self { text, start, end }
    }

    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        self.text.as_bytes().get(self.start..self.end)
    }

    #[inline(always)]
    pub fn text(self) -> Option<&'a str> {
        self.text.get(self.start..self.end)
    }
}

const DAYS_SINCE_MARCH: [u16; 12] = [306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275];
const ZEROS: u64 = u64::from_ne_bytes([b'0'; 8]);

/// Whether each byte is from 0 to 9.
#[inline(always)]
fn are_digits(word: u64) -> bool {
    (word | word.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080 == 0
}

/// Each byte is a digit, and the lowest is the most significant.
#[inline(always)]
fn eight_digits(word: u64) -> Option<u64> {
    are_digits(word).then(|| {
        let pairs = (word * 10 + (word >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff
    })
}

/// Four to eight bytes as digits, after zeros. Two reads that may overlap cover all those lengths.
#[inline(always)]
fn padded(text: &[u8]) -> Option<u64> {
    let digits = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes) ^ ZEROS as u32);
    let (first, last) = (digits(text.first_chunk()?), digits(text.last_chunk()?));
    (text.len() <= 8).then(|| first << (64 - 8 * text.len()) | last << 32)
}

/// Whether it is four to eight digits.
#[inline(always)]
pub fn is_short_number(text: &[u8]) -> bool {
    padded(text).is_some_and(are_digits)
}

/// Up to 16 digits, after a minus sign or none.
#[inline(always)]
pub fn integer(text: &[u8]) -> Option<i64> {
    match padded(text).and_then(eight_digits) {
        Some(number) => Some(number.cast_signed()),
        None => other_integer(text),
    }
}

fn other_integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    let number = match (digits.first_chunk(), digits.last_chunk(), digits.len()) {
        (Some(first), Some(last), length @ 9..=16) => {
            let high = eight_digits((u64::from_le_bytes(*first) ^ ZEROS) << (128 - 8 * length))?;
            high * 100_000_000 + eight_digits(u64::from_le_bytes(*last) ^ ZEROS)?
        }
        (_, _, 1..=8) => digits.iter().try_fold(0, |number, digit| {
            digit.is_ascii_digit().then(|| number * 10 + u64::from(digit - b'0'))
        })?,
        _ => return None,
    };
    Some(sign * number.cast_signed())
}

/// Eight bytes, with `0` for each digit.
#[derive(Clone, Copy)]
struct Shape {
    zeros: u64,
    /// The bytes that are no digits.
    signs: u64,
}

const fn shape(text: &[u8; 8]) -> Shape {
    let (mut signs, mut at) = (0, 0);
    while at < 8 {
        signs |= if text[at] == b'0' { 0 } else { 0xff << (8 * at) };
        at += 1;
    }
    Shape { zeros: u64::from_le_bytes(*text), signs }
}

/// If the bytes start with this shape, gives the number of two digits that starts at any place in it.
#[inline(always)]
fn pairs(bytes: &[u8], Shape { zeros, signs }: Shape) -> Option<impl Fn(u32) -> u32> {
    let word = u64::from_le_bytes(*bytes.first_chunk()?) ^ zeros;
    (are_digits(word) && word & signs == 0).then_some(move |at| {
        (word.wrapping_mul(10).wrapping_add(word >> 8) >> (8 * at)) as u8 as u32
    })
}

/// `2024-02-29`, at the start of the text.
#[inline(always)]
fn leading_date(text: &[u8]) -> Option<Date> {
    let (start, end) = (
        pairs(text, const { shape(b"0000-00-") })?,
        pairs(text.get(2..)?, const { shape(b"00-00-00") })?,
    );
    let (century, year, month, day) = (start(0), start(2), start(5), end(6));
    // It is `Date::from_ymd` without what negative years need. Years count from March of the year -400.
    let days_before = *DAYS_SINCE_MARCH.get(month.wrapping_sub(1) as usize)?;
    if !(1..=28).contains(&day) {
        return Date::from_ymd((century * 100 + year).cast_signed(), month, day);
    }
    let year = century * 100 + year + 400 - u32::from(month <= 2);
    let days = year * 365 + year / 4 - year / 100 + year / 400 + u32::from(days_before) + day;
    Some(Date::from_epoch_days(days.cast_signed() - 865_566))
}

#[inline]
pub fn date(text: &[u8]) -> Option<Date> {
    leading_date(text).filter(|_| text.len() == 10)
}

/// `2024-02-29 13:45:10`, or with `T`, and with three digits of a second or none.
pub fn timestamp(text: &[u8]) -> Option<Timestamp> {
    let millis = match text.len() {
        19 => 0,
        23 => {
            pairs(&text[15..], const { shape(b"0:00.000") })?(5) * 10 + u32::from(text[22] - b'0')
        }
        _ => return None,
    };
    let clock = pairs(&text[11..], const { shape(b"00:00:00") })?;
    let (hour, minute, second) = (clock(0), clock(3), clock(6));
    if !matches!(text[10], b' ' | b'T') || hour > 23 || minute > 59 || second > 59 {
        return None;
    }
    let millis = ((hour * 60 + minute) * 60 + second) * 1000 + millis;
    Some(Timestamp::new(leading_date(text)?, table_core::Time::default()).add_millis(millis.into()))
}

/// Whether it starts and ends as a number does, and so has no blanks, suffix or name.
#[inline(always)]
pub fn is_numeral(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9' | b'-', .., b'0'..=b'9'])
}

#[cfg(test)]
mod tests {
    use table_core::parse;

    use super::*;

    #[test]
    fn what_is_read_here_is_what_the_general_way_reads() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut read = [0; 3];
        for _ in 0..100_000 {
            let at =
                Timestamp::from_epoch_millis(random.i64(-62_000_000_000_000..250_000_000_000_000));
            let mut text = String::new();
            match random.u8(..3) {
                0 => text = (random.i64(..) >> random.u8(..64)).to_string(),
                1 => text = at.date().to_string(),
                _ => at.write_sql(random.choice([0, 3, 3, 6]).unwrap(), &mut text).unwrap(),
            }
            if random.bool() {
                let at = random.usize(..text.len());
                text.replace_range(
                    at..=at,
                    random
                        .choice(["", "0", "3", "6", "9", "-", ":", "/", " ", "T", ".", "é"])
                        .unwrap(),
                );
            }
            if let Some(number) = integer(text.as_bytes()) {
                assert_eq!(text.parse(), Ok(number));
                read[0] += 1;
            }
            if let Some(date) = date(text.as_bytes()) {
                assert_eq!(parse::exact_date(&text), Some(date), "{text}");
                read[1] += 1;
            }
            if let Some(at) = timestamp(text.as_bytes()) {
                assert_eq!(parse::exact_timestamp(&text), Some((at, None)), "{text}");
                read[2] += 1;
            }
        }
        assert!(read.iter().all(|count| *count > 10_000), "{read:?}");
    }
}
