//! One option, and the reading of its value.

/// An option's name, type and default.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    default: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Flag,
    /// One ASCII character, which may be written `\t` or `\u0001`.
    Character,
    /// A whole number above zero.
    Count,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
}

impl Key {
    pub const fn required(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, is_required: true, default: None }
    }

    pub const fn optional(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, is_required: false, default: None }
    }

    pub const fn with_default(name: &'static str, kind: Kind, default: &'static str) -> Self {
        Self { name, kind, is_required: false, default: Some(default) }
    }

    /// An option that is off unless it is set.
    pub const fn flag(name: &'static str) -> Self {
        Self::optional(name, Kind::Flag)
    }
}

impl Kind {
    /// What the value should have been, unless it is that.
    pub fn objection(self, value: &str) -> Option<String> {
        let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
        match self {
            Self::Flag if !is_one_of(&["true", "false"]) => Some("'true' or 'false'".to_owned()),
            Self::Character if character(value).is_none() => Some("one ASCII character".to_owned()),
            Self::Count if !value.parse().is_ok_and(|count: u64| count > 0) => {
                Some("a whole number above zero".to_owned())
            }
            Self::Choice(words) if !is_one_of(words) => Some(format!("'{}'", words.join("' or '"))),
            _ => None,
        }
    }
}

fn character(value: &str) -> Option<u8> {
    let byte = match value.as_bytes() {
        [only] => *only,
        br"\t" => b'\t',
        br"\\" => b'\\',
        _ => {
            u8::from_str_radix(value.strip_prefix(r"\u").filter(|hex| hex.len() == 4)?, 16).ok()?
        }
    };
    (byte.is_ascii() && byte != b'\n' && byte != b'\r').then_some(byte)
}

/// The options of one table, which the planner has checked. Of two with one name, the later holds.
#[derive(Debug, Clone, Default)]
pub struct Options(Vec<(String, String)>);

impl Options {
    pub fn new(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    pub fn set(&mut self, key: Key, value: impl Into<String>) {
        self.0.push((key.name.to_owned(), value.into()));
    }

    pub fn is_set(&self, key: Key) -> bool {
        self.0.iter().any(|(name, _)| name == key.name)
    }

    pub fn text(&self, key: Key) -> Option<&str> {
        let written = self.0.iter().rev().find(|(name, _)| name == key.name);
        written.map(|(_, value)| value.as_str()).or(key.default)
    }

    pub fn is(&self, key: Key, word: &str) -> bool {
        self.text(key).is_some_and(|value| value.eq_ignore_ascii_case(word))
    }

    pub fn flag(&self, key: Key) -> bool {
        self.is(key, "true")
    }

    pub fn character(&self, key: Key) -> Option<u8> {
        character(self.text(key)?)
    }
}
