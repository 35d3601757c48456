//! The numbers of `PRINTF`. Each is written into an empty buffer, with the zeros that pad it.

use std::fmt::Write;

use table_core::decimal::digits;
use table_core::pattern::format::{Conversion, Specifier};

pub(super) fn write_integer(
    out: &mut String,
    specifier: &Specifier<'_>,
    value: i64,
    bits: u32,
) -> Option<()> {
    if specifier.conversion == Conversion::Decimal {
        write!(out, "{}", value.unsigned_abs()).ok()?;
        finish_decimal(out, specifier, value < 0);
        return Some(());
    }
    let unsigned = value.cast_unsigned() & (u64::MAX >> (64 - bits));
    let prefix = if specifier.conversion == Conversion::Octal {
        write!(out, "{unsigned:o}").map(|()| "0")
    } else {
        write!(out, "{unsigned:x}").map(|()| "0x")
    };
    prepend(out, specifier, if specifier.has('#') { prefix.ok()? } else { "" });
    Some(())
}

pub(super) fn write_float(out: &mut String, specifier: &Specifier<'_>, value: f64) -> Option<()> {
    let is_negative = value.is_sign_negative();
    if !value.is_finite() {
        let [before, after] = sign(specifier, is_negative);
        out.extend(if value.is_nan() { ["", "NaN", ""] } else { [before, "Infinity", after] });
        return Some(());
    }
    let mut digits = Digits::shortest(value.abs())?;
    let precision = specifier.precision.unwrap_or(6) as i64;
    let (is_scientific, decimals) = match specifier.conversion {
        Conversion::Fixed => (false, precision),
        Conversion::Scientific => (true, precision),
        _ => {
            let decimals = precision.max(1) - 1;
            digits.round_at(digits.leading_power() - decimals);
            match digits.leading_power() {
                power if (-4..=decimals).contains(&power) => (false, decimals - power),
                _ => (true, decimals),
            }
        }
    };
    let exponent = |digits: &Digits| if is_scientific { digits.leading_power() } else { 0 };
    digits.round_at(exponent(&digits) - decimals);
    let exponent = exponent(&digits);
    out.extend((exponent..=digits.leading_power().max(exponent)).rev().map(|p| digits.at(p)));
    if decimals > 0 || specifier.has('#') {
        out.push('.');
    }
    out.extend((exponent - decimals..exponent).rev().map(|power| digits.at(power)));
    if is_scientific {
        write!(out, "e{exponent:+03}").ok()?;
    }
    finish_decimal(out, specifier, is_negative);
    Some(())
}

/// `coefficient × 10^power`. Java rounds the shortest decimal that reads back as a float, half up,
/// where Rust rounds its exact value, half to even.
struct Digits {
    coefficient: u64,
    power: i64,
}

impl Digits {
    fn shortest(magnitude: f64) -> Option<Self> {
        let (digits, scale) = digits::from_f64(magnitude)?;
        Some(Self { coefficient: digits.try_into().ok()?, power: -i64::from(scale) })
    }

    fn leading_power(&self) -> i64 {
        self.coefficient.checked_ilog10().map_or(0, |more| self.power + i64::from(more))
    }

    /// The coefficient without its digits below this power, or 0 if that is below them all.
    fn down_to(&self, power: i64) -> u64 {
        let divisor = u32::try_from(power - self.power).ok().and_then(|n| 10_u64.checked_pow(n));
        divisor.map_or(0, |divisor| self.coefficient / divisor)
    }

    fn at(&self, power: i64) -> char {
        char::from(b'0' + (self.down_to(power) % 10) as u8)
    }

    fn round_at(&mut self, power: i64) {
        if power > self.power {
            *self = Self { coefficient: (self.down_to(power - 1) + 5) / 10, power };
        }
    }
}

/// What stands before and after the digits.
fn sign(specifier: &Specifier<'_>, is_negative: bool) -> [&'static str; 2] {
    match is_negative {
        true if specifier.has('(') => ["(", ")"],
        true => ["-", ""],
        false if specifier.has('+') => ["+", ""],
        false if specifier.has(' ') => [" ", ""],
        false => ["", ""],
    }
}

/// Gives a magnitude its separators and its sign.
fn finish_decimal(out: &mut String, specifier: &Specifier<'_>, is_negative: bool) {
    if specifier.has(',') {
        let whole_digits = out.bytes().take_while(u8::is_ascii_digit).count();
        (1..whole_digits).rev().skip(2).step_by(3).for_each(|at| out.insert(at, ','));
    }
    let [before, after] = sign(specifier, is_negative);
    out.push_str(after);
    prepend(out, specifier, before);
}

/// The zeros that fill the width stand between the prefix and the digits.
fn prepend(out: &mut String, specifier: &Specifier<'_>, prefix: &str) {
    let length = out.len();
    let width = specifier.width.filter(|_| specifier.has('0')).unwrap_or(0);
    out.push_str(prefix);
    out.extend(std::iter::repeat_n('0', width.saturating_sub(out.len())));
    out.extend_from_within(..length);
    out.drain(..length);
}
