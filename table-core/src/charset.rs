//! The character sets of `ENCODE` and `DECODE`, which treat what does not fit as Java does.

use std::char::REPLACEMENT_CHARACTER;

/// A way to write text as bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Charset {
    /// `UTF-8`.
    Utf8,
    /// `US-ASCII`.
    Ascii,
    /// `ISO-8859-1`.
    Latin1,
    /// `UTF-16`, with a byte order mark.
    Utf16,
    /// `UTF-16BE`.
    Utf16Be,
    /// `UTF-16LE`.
    Utf16Le,
}

impl Charset {
    /// The names, for a message.
    pub const NAMES: &str = "UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE and UTF-16LE";

    /// The set of this name or common alias, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let names: [(Self, &[&str]); 6] = [
            (Self::Utf8, &["UTF-8", "UTF8"]),
            (Self::Ascii, &["US-ASCII", "ASCII"]),
            (Self::Latin1, &["ISO-8859-1", "ISO8859-1", "ISO8859_1", "ISO_8859_1", "LATIN1"]),
            (Self::Utf16, &["UTF-16", "UTF16", "UTF_16", "UNICODE"]),
            (Self::Utf16Be, &["UTF-16BE", "UTF_16BE"]),
            (Self::Utf16Le, &["UTF-16LE", "UTF_16LE"]),
        ];
        let is_named = |names: &[&str]| names.iter().any(|own| own.eq_ignore_ascii_case(name));
        names.into_iter().find_map(|(charset, names)| is_named(names).then_some(charset))
    }

    /// Appends the text's bytes. A character that the set lacks becomes `?`.
    pub fn encode(self, text: &str, out: &mut Vec<u8>) {
        let narrow = |last: char| text.chars().map(move |c| if c <= last { c as u8 } else { b'?' });
        match self {
            Self::Utf8 => out.extend_from_slice(text.as_bytes()),
            Self::Ascii => out.extend(narrow('\x7F')),
            Self::Latin1 => out.extend(narrow('\u{FF}')),
            Self::Utf16Le => out.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Self::Utf16 | Self::Utf16Be => {
                let mark = (self == Self::Utf16 && !text.is_empty()).then_some(0xFEFF);
                out.extend(mark.into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes));
            }
        }
    }

    /// Appends the text of these bytes. Those that are no character become U+FFFD.
    pub fn decode(self, bytes: &[u8], out: &mut String) {
        match (self, bytes) {
            (Self::Utf8, _) => {
                for chunk in bytes.utf8_chunks() {
                    out.push_str(chunk.valid());
                    out.extend((!chunk.invalid().is_empty()).then_some(REPLACEMENT_CHARACTER));
                }
            }
            (Self::Ascii, _) => out.extend(
                bytes.iter().map(|&b| if b.is_ascii() { b.into() } else { REPLACEMENT_CHARACTER }),
            ),
            (Self::Latin1, _) => out.extend(bytes.iter().copied().map(char::from)),
            (Self::Utf16, [0xFF, 0xFE, rest @ ..]) | (Self::Utf16Le, rest) => {
                decode_utf16(rest, u16::from_le_bytes, out);
            }
            (Self::Utf16, [0xFE, 0xFF, rest @ ..]) | (Self::Utf16 | Self::Utf16Be, rest) => {
                decode_utf16(rest, u16::from_be_bytes, out);
            }
        }
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, out: &mut String) {
    let (pairs, mut odd_byte) = bytes.as_chunks();
    let mut units = pairs.iter().copied().map(unit);
    while let Some(first) = units.next() {
        // In Java, a high surrogate takes what follows it along, even if that is no low one.
        let is_high = (0xD800..0xDC00).contains(&first);
        let second = if is_high { units.next() } else { None };
        if is_high && second.is_none() {
            odd_byte = &[];
        }
        let decoded = char::decode_utf16([first].into_iter().chain(second)).next();
        out.push(decoded.and_then(Result::ok).unwrap_or(REPLACEMENT_CHARACTER));
    }
    out.extend(odd_byte.first().map(|_| REPLACEMENT_CHARACTER));
}
