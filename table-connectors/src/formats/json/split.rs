//! Splits JSON into the texts of its parts, which are then read by their SQL types. A number thus
//! keeps all its digits, and a value that no column wants is only checked.

use std::borrow::Cow;
use std::fmt;

use serde_core::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub fn elements(array: &str) -> serde_json::Result<Vec<&str>> {
    let elements: Vec<&RawValue> = serde_json::from_str(array)?;
    Ok(elements.into_iter().map(RawValue::get).collect())
}

/// Calls `visit` with each key of an object, and its value as it is written.
#[inline]
pub fn members<'a>(
    object: &'a str,
    mut visit: impl FnMut(&str, &'a str),
) -> serde_json::Result<()> {
    let mut key = String::new();
    raw_members(object, |raw_key, value| {
        visit(string(raw_key, &mut key).unwrap_or_default(), value)
    })
}

/// As [`members`], with the keys as they are written too.
#[inline]
pub fn raw_members<'a>(
    object: &'a str,
    visit: impl FnMut(&'a str, &'a str),
) -> serde_json::Result<()> {
    let mut deserializer = serde_json::Deserializer::from_str(object);
    Members(visit).deserialize(&mut deserializer)?;
    deserializer.end()
}

/// The length of the value that `text` starts with.
pub fn length_of_first(text: &str) -> serde_json::Result<usize> {
    <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text))
        .map(|value| value.get().len())
}

/// Whether the JSON has more than `limit` arrays and objects inside each other.
#[inline]
pub fn is_deeper_than(limit: usize, json: &str) -> bool {
    let mut depth = 0_usize;
    json.len() > limit
        && marked(json).any(|(byte, is_in_string)| {
            depth = depth.saturating_add_signed(depth_change(byte, is_in_string));
            depth > limit
        })
}

/// Whether the text opens more arrays and objects than it closes.
pub fn is_left_open(text: &str) -> bool {
    marked(text).map(|(byte, is_in_string)| depth_change(byte, is_in_string)).sum::<isize>() > 0
}

/// Flink takes a bare tab in a string, which JSON forbids.
#[inline]
pub fn with_tabs_escaped(json: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\t', json.as_bytes()).is_none() {
        return json.into();
    }
    let tabs = marked(json).enumerate().filter(|(_, marked)| *marked == (b'\t', true));
    let (mut escaped, mut start) = (String::new(), 0);
    for (at, _) in tabs {
        escaped.extend([&json[start..at], "\\t"]);
        start = at + 1;
    }
    (escaped + &json[start..]).into()
}

/// Each byte, and whether it is in a string.
fn marked(json: &str) -> impl Iterator<Item = (u8, bool)> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    json.bytes().map(move |byte| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        (byte, is_in_string)
    })
}

fn depth_change(byte: u8, is_in_string: bool) -> isize {
    match byte {
        b'[' | b'{' if !is_in_string => 1,
        b']' | b'}' if !is_in_string => -1,
        _ => 0,
    }
}

/// The value of a JSON string. `scratch` holds it if it has escapes.
#[inline]
pub fn string<'a>(json: &'a str, scratch: &'a mut String) -> Option<&'a str> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.as_bytes().contains(&b'\\') {
        return Some(inner);
    }
    *scratch = serde_json::from_str(json).ok()?;
    Some(scratch)
}

struct Members<F>(F);

impl<'a, F: FnMut(&'a str, &'a str)> DeserializeSeed<'a> for Members<F> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a, F: FnMut(&'a str, &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<(), M::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            (self.0)(key.get(), value.get());
        }
        Ok(())
    }
}
