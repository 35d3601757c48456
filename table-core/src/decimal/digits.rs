//! Scaled integers whose scale is a value: shifting, comparing, reading and writing them.

use std::cmp::Ordering;
use std::fmt;

/// 10^0 to 10^38.
pub const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// What happens to the digits that a shift drops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and away from zero at a half.
    HalfUp,
    TowardsZero,
    Floor,
    Ceiling,
}

/// `value * 10^places`, or `None` if that overflows.
#[inline]
pub fn shift(value: i128, places: i32, rounding: Rounding) -> Option<i128> {
    let power = POWERS_OF_TEN.get(places.unsigned_abs() as usize).copied();
    if places >= 0 {
        return if value == 0 { Some(0) } else { multiply(value, power?) };
    }
    Some(match power {
        Some(power) => divide(value, power, rounding),
        // Every `i128` is less than half of such a power.
        None if rounding == Rounding::HalfUp => 0,
        None => divide(value, i128::MAX, rounding),
    })
}

/// The product, unless it overflows. Most decimals fit in 64 bits, where it cannot.
#[inline]
pub(super) fn multiply(left: i128, right: i128) -> Option<i128> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    }
}

/// `divisor` is positive. A division of 128 bits is a slow library call, so it is avoided.
#[inline]
pub(super) fn divide(value: i128, divisor: i128, rounding: Rounding) -> i128 {
    let (quotient, rest) = match (i64::try_from(value), i64::try_from(divisor)) {
        (Ok(value), Ok(divisor)) => (i128::from(value / divisor), i128::from(value % divisor)),
        _ => (value / divisor, value % divisor),
    };
    let moves_away = match rounding {
        Rounding::HalfUp => rest.abs() >= divisor - rest.abs(),
        Rounding::TowardsZero => false,
        Rounding::Floor => rest < 0,
        Rounding::Ceiling => rest > 0,
    };
    if moves_away { quotient + value.signum() } else { quotient }
}

#[inline]
pub(super) fn compare(left: i128, left_scale: u8, right: i128, right_scale: u8) -> Ordering {
    // A side that overflows on the way to the other's scale is further from zero than the other.
    let widened = |value: i128, places: u8| {
        multiply(value, POWERS_OF_TEN[usize::from(places)]).unwrap_or(i128::MAX * value.signum())
    };
    match left_scale.cmp(&right_scale) {
        Ordering::Equal => left.cmp(&right),
        Ordering::Less => widened(left, right_scale - left_scale).cmp(&right),
        Ordering::Greater => left.cmp(&widened(right, left_scale - right_scale)),
    }
}

/// The nearest float to `value / 10^scale`.
#[inline]
pub fn to_f64(value: i128, scale: impl Into<i32>) -> f64 {
    let scale: i32 = scale.into();
    if value.unsigned_abs() >= 1 << 53 || scale.unsigned_abs() > 22 {
        return format!("{value}e{}", -scale).parse().unwrap_or(f64::NAN);
    }
    // Both are exact as floats, so that the result is rounded once.
    let (value, power) = (value as i64 as f64, POWERS_OF_TEN[scale.unsigned_abs() as usize] as f64);
    if scale < 0 { value * power } else { value / power }
}

/// The digits and the scale of the shortest decimal that reads back as `value`, if it is finite.
pub fn from_f64(value: f64) -> Option<(i128, i32)> {
    let mut text = std::io::Cursor::new([0; 32]);
    std::io::Write::write_fmt(&mut text, format_args!("{value:e}")).ok()?;
    let text = str::from_utf8(&text.get_ref()[..text.position() as usize]).ok()?;
    let (mantissa, exponent) = text.split_once('e')?;
    let fraction_digits = mantissa.split_once('.').map_or(0, |(_, digits)| digits.len() as i32);
    Some((parse(mantissa, fraction_digits).ok()?, fraction_digits - exponent.parse::<i32>().ok()?))
}

/// Keeps `places` digits after the point. Returns the digits with their scale, which is the lesser
/// of `scale` and `places`.
#[inline]
pub fn round((value, scale): (i128, i32), places: i32, rounding: Rounding) -> (i128, i32) {
    // No number has a digit that far before the point.
    let places = places.clamp(-400, scale.max(-400));
    (shift(value, places - scale, rounding).unwrap_or(value), places)
}

/// Why [`parse`] gave no digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    NotANumber,
    TooLarge,
}

/// Reads `-12.5` or `1.25E1` as an integer of the given scale, rounding half up.
#[inline]
pub fn parse(text: &str, scale: i32) -> Result<i128, Unreadable> {
    let (is_negative, unsigned) = match text.as_bytes() {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        all => (false, all),
    };
    let magnitude = match parse_short(unsigned) {
        Some((digits, written_scale)) => {
            shift(digits.into(), scale - written_scale, Rounding::HalfUp)
                .ok_or(Unreadable::TooLarge)?
        }
        None => parse_long(&text[text.len() - unsigned.len()..], scale)?,
    };
    Ok(if is_negative { -magnitude } else { magnitude })
}

/// Whether [`parse`] would drop a digit other than 0 from this number.
pub fn has_places_beyond(text: &str, scale: u8) -> bool {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let last = mantissa.rfind(|digit| matches!(digit, '1'..='9'));
    last.zip(exponent.parse::<i32>().ok()).is_some_and(|(last, exponent)| {
        let place = last as i64 - point as i64 + i64::from(last < point);
        place - i64::from(exponent) > scale.into()
    })
}

/// The usual case: digits that fit in 64 bits, and no exponent.
#[inline]
fn parse_short(text: &[u8]) -> Option<(i64, i32)> {
    if text.is_empty() || text.len() > 18 || text == b"." {
        return None;
    }
    let (mut digits, mut scale) = (0, None);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if scale.is_none() => scale = Some((text.len() - index - 1) as i32),
            _ => return None,
        }
    }
    Some((digits, scale.unwrap_or(0)))
}

fn parse_long(text: &str, scale: i32) -> Result<i128, Unreadable> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| Unreadable::NotANumber)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.bytes().chain(fraction.bytes());
    if whole.len() + fraction.len() == 0 || !digits.clone().all(|byte| byte.is_ascii_digit()) {
        return Err(Unreadable::NotANumber);
    }
    let Ok(kept) = usize::try_from(whole.len() as i64 + i64::from(exponent) + i64::from(scale))
    else {
        return Ok(0);
    };
    let missing = kept.saturating_sub(whole.len() + fraction.len());
    let append = |value: i128, digit: u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    let value = digits.by_ref().take(kept).try_fold(0, append);
    let rounds_up = digits.next().is_some_and(|digit| digit >= b'5');
    value
        .and_then(|value| value.checked_add(rounds_up.into()))
        .and_then(|value| shift(value, missing.min(39) as i32, Rounding::HalfUp))
        .ok_or(Unreadable::TooLarge)
}

pub fn write_plain(magnitude: u128, scale: u8, out: &mut dyn fmt::Write) -> fmt::Result {
    let unit = POWERS_OF_TEN[usize::from(scale)].unsigned_abs();
    match usize::from(scale) {
        0 => write!(out, "{magnitude}"),
        width => write!(out, "{}.{:0width$}", magnitude / unit, magnitude % unit),
    }
}

/// As Java's `BigDecimal.toString`, which gives a number below 10^-6 an exponent.
pub fn write_as_java(value: i128, scale: u8, out: &mut dyn fmt::Write) -> fmt::Result {
    if value < 0 {
        out.write_str("-")?;
    }
    let magnitude = value.unsigned_abs();
    let digits_after_first = magnitude.checked_ilog10().unwrap_or(0) as u8;
    let exponent = i32::from(digits_after_first) - i32::from(scale);
    if exponent >= -6 {
        return write_plain(magnitude, scale, out);
    }
    write_plain(magnitude, digits_after_first, out)?;
    write!(out, "E{exponent}")
}
