//! Between text and bytes: character sets, Base64 and hexadecimal.

pub mod hash;
pub mod url;

use std::fmt::Write;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use table_core::charset::Charset;

use super::{Fault, fill};

/// As Java's, it writes padding and does not require it.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

const UPPER_DIGITS: &[u8; 16] = b"0123456789ABCDEF";
const LOWER_DIGITS: &[u8; 16] = b"0123456789abcdef";

fn charset(name: &str) -> Result<Charset, Fault> {
    Charset::named(name).ok_or_else(|| {
        Fault::of_text(name, format_args!("is none of the character sets {}", Charset::NAMES))
    })
}

pub fn encode<'a>(bytes: &'a mut Vec<u8>, text: &str, name: &str) -> Result<&'a [u8], Fault> {
    bytes.clear();
    charset(name)?.encode(text, bytes);
    Ok(bytes)
}

pub fn decode<'a>(buffer: &'a mut String, bytes: &[u8], name: &str) -> Result<&'a str, Fault> {
    Ok(decoded(buffer, bytes, charset(name)?))
}

fn decoded<'a>(buffer: &'a mut String, bytes: &[u8], charset: Charset) -> &'a str {
    buffer.clear();
    charset.decode(bytes, buffer);
    buffer
}

pub fn to_base64<'a>(buffer: &'a mut String, data: &[u8]) -> &'a str {
    buffer.clear();
    BASE64.encode_string(data, buffer);
    buffer
}

pub fn from_base64<'a>(
    buffer: &'a mut String,
    bytes: &mut Vec<u8>,
    encoded: &[u8],
) -> Result<&'a str, Fault> {
    let is_half_padded = encoded.ends_with(b"=") && !encoded.len().is_multiple_of(4);
    bytes.clear();
    if is_half_padded || BASE64.decode_vec(encoded, bytes).is_err() {
        return Err(Fault::of_text(&String::from_utf8_lossy(encoded), "is no valid Base64"));
    }
    Ok(decoded(buffer, bytes, Charset::Utf8))
}

pub fn binary_digits(buffer: &mut String, number: i64) -> &str {
    fill(buffer, |out| write!(out, "{number:b}"))
}

pub fn hex_digits(buffer: &mut String, number: i64) -> &str {
    fill(buffer, |out| write!(out, "{number:X}"))
}

pub fn hex<'a>(buffer: &'a mut String, text: &str) -> &'a str {
    spelt_in(UPPER_DIGITS, buffer, text.as_bytes())
}

fn spelt_in<'a>(digits: &[u8; 16], buffer: &'a mut String, bytes: &[u8]) -> &'a str {
    buffer.clear();
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    buffer.extend(halves.map(|half| char::from(digits[usize::from(half)])));
    buffer
}

/// As in Flink, the first of an odd number of digits gives the byte 0.
pub fn unhex<'a>(bytes: &'a mut Vec<u8>, text: &str) -> Option<&'a [u8]> {
    let value = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let (odd, pairs) = text.as_bytes().as_rchunks();
    bytes.clear();
    if let [digit] = *odd {
        bytes.push(value(digit).and(Some(0))?);
    }
    for &[high, low] in pairs {
        bytes.push(value(high)? << 4 | value(low)?);
    }
    Some(bytes)
}
