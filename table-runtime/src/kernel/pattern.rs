//! `LIKE`, `SIMILAR TO` and regular expressions. Each call keeps what it has compiled.

use std::ops::Range;

use table_core::Map;
use table_core::pattern::{Like, PatternError, Regex, TooMuchBacktracking, escape_character};

use super::Fault;
use super::cache::Cache;
use super::refill;
use super::text::{replace_ranges, utf16_length};

impl From<TooMuchBacktracking> for Fault {
    fn from(_: TooMuchBacktracking) -> Self {
        Self::new("the regular expression backtracks too much on this text")
    }
}

fn unusable(pattern: &str, error: &PatternError) -> Fault {
    Fault::of_text(pattern, format_args!("cannot be used as a pattern: {error}"))
}

#[inline]
fn escape_of(written: Option<&str>) -> Result<Option<char>, Fault> {
    let read = |text| {
        escape_character(text).ok_or_else(|| Fault::of_text(text, "is not one escape character"))
    };
    written.map(read).transpose()
}

/// The last pattern of a `LIKE`. Another takes its memory, since it costs little to compile.
#[derive(Debug, Default)]
pub struct LastLike {
    pattern: String,
    escape: Option<char>,
    compiled: Like,
}

impl LastLike {
    #[inline]
    fn is_match(&mut self, text: &str, pattern: &str, escape: Option<&str>) -> Result<bool, Fault> {
        let escape = escape_of(escape)?;
        if self.pattern != pattern || self.escape != escape {
            if let Err(error) = self.compiled.compile(pattern, escape) {
                *self = Self::default();
                return Err(unusable(pattern, &error));
            }
            pattern.clone_into(&mut self.pattern);
            self.escape = escape;
        }
        Ok(self.compiled.is_match(text))
    }
}

/// Without an escape character, every pattern is valid.
#[inline]
pub fn like(last: &mut LastLike, text: &str, pattern: &str) -> bool {
    matches!(last.is_match(text, pattern, None), Ok(true))
}

#[inline]
pub fn like_escaped(
    last: &mut LastLike,
    text: &str,
    pattern: &str,
    escape: &str,
) -> Result<bool, Fault> {
    last.is_match(text, pattern, Some(escape))
}

/// The patterns that a call has compiled.
#[derive(Default)]
pub struct Regexes {
    compiled: Cache<Result<Regex, PatternError>>,
    /// That of `SIMILAR TO`, with which all of them were compiled.
    escape: Option<char>,
}

impl Regexes {
    fn required(&mut self, pattern: &str) -> Result<&Regex, Fault> {
        self.compiled.get(pattern, Regex::java).as_ref().map_err(|error| unusable(pattern, error))
    }

    /// `None` for an invalid pattern, for which most of Flink's functions give NULL.
    fn if_valid(&mut self, pattern: &str) -> Result<Option<&Regex>, Fault> {
        match self.compiled.get(pattern, Regex::java) {
            Ok(regex) => Ok(Some(regex)),
            Err(PatternError::Invalid(_)) => Ok(None),
            Err(error) => Err(unusable(pattern, error)),
        }
    }

    /// `None` also for a group that the pattern lacks.
    fn with_group(&mut self, pattern: &str, group: i64) -> Result<Option<(&Regex, usize)>, Fault> {
        let found = self.if_valid(pattern)?.zip(usize::try_from(group).ok());
        Ok(found.filter(|(regex, group)| regex.has_group(*group)))
    }

    fn is_similar(
        &mut self,
        text: &str,
        pattern: &str,
        escape: Option<&str>,
    ) -> Result<bool, Fault> {
        let escape = escape_of(escape)?;
        if escape != self.escape {
            *self = Self { escape, ..Self::default() };
        }
        let regex = self.compiled.get(pattern, |pattern| Regex::similar(pattern, escape)).as_ref();
        Ok(regex.map_err(|error| unusable(pattern, error))?.is_match(text)?)
    }
}

pub fn similar(regexes: &mut Regexes, text: &str, pattern: &str) -> Result<bool, Fault> {
    regexes.is_similar(text, pattern, None)
}

pub fn similar_escaped(
    regexes: &mut Regexes,
    text: &str,
    pattern: &str,
    escape: &str,
) -> Result<bool, Fault> {
    regexes.is_similar(text, pattern, Some(escape))
}

/// Neither an invalid pattern nor the empty one matches.
pub fn is_match(regexes: &mut Regexes, text: &str, pattern: &str) -> Result<bool, Fault> {
    match regexes.if_valid(pattern)? {
        Some(regex) if !pattern.is_empty() => Ok(regex.is_match(text)?),
        _ => Ok(false),
    }
}

pub fn count(regexes: &mut Regexes, text: &str, pattern: &str) -> Result<Option<i32>, Fault> {
    let Some(regex) = regexes.if_valid(pattern)? else { return Ok(None) };
    Ok(Some(regex.find_all(text).map(|found| found.map(|_| 1)).sum::<Result<_, _>>()?))
}

/// It counts UTF-16 units, as Flink's does.
pub fn position(regexes: &mut Regexes, text: &str, pattern: &str) -> Result<Option<i32>, Fault> {
    let Some(regex) = regexes.if_valid(pattern)? else { return Ok(None) };
    let first = regex.find_all(text).next().transpose()?;
    Ok(Some(first.map_or(0, |found| utf16_length(&text[..found.start]) as i32 + 1)))
}

pub fn extract<'a>(
    regexes: &mut Regexes,
    text: &'a str,
    pattern: &str,
    group: i64,
) -> Result<Option<&'a str>, Fault> {
    let Some((regex, group)) = regexes.with_group(pattern, group)? else { return Ok(None) };
    Ok(regex.extract_all(text, group).next().transpose()?.flatten())
}

pub fn extract_all<'a>(
    array: &'a mut Vec<Option<String>>,
    regexes: &mut Regexes,
    text: &str,
    pattern: &str,
    group: i64,
) -> Result<Option<&'a [Option<String>]>, Fault> {
    let Some((regex, group)) = regexes.with_group(pattern, group)? else { return Ok(None) };
    let mut failure = None;
    let parts = regex.extract_all(text, group);
    let array = refill(array, parts.map_while(|part| part.map_err(|e| failure = Some(e)).ok()));
    failure.map_or(Ok(Some(array)), |failure| Err(failure.into()))
}

pub fn replace<'a>(
    buffer: &'a mut String,
    regexes: &mut Regexes,
    text: &'a str,
    pattern: &str,
    new: &str,
) -> Result<Option<&'a str>, Fault> {
    let Some(regex) = regexes.if_valid(pattern)? else { return Ok(None) };
    replace_ranges(buffer, text, regex.find_all(text).map(|found| Ok(found?)), new).map(Some)
}

/// For a result of a `NOT NULL` type, where an invalid pattern is an error.
pub fn replace_not_null<'a>(
    buffer: &'a mut String,
    regexes: &mut Regexes,
    text: &'a str,
    pattern: &str,
    new: &str,
) -> Result<&'a str, Fault> {
    let ranges = regexes.required(pattern)?.find_all(text).map(|found| Ok(found?));
    replace_ranges(buffer, text, ranges, new)
}

/// Splits as Java does, which drops the empty entries at the end.
pub fn to_map(
    regexes: &mut Regexes,
    text: &str,
    between_entries: &str,
    before_value: &str,
) -> Result<Map<Option<String>, Option<String>>, Fault> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for separator in separators(regexes.required(between_entries)?, text) {
        let separator = separator?;
        entries.push(&text[start..separator.start]);
        start = separator.end;
    }
    entries.push(&text[start..]);
    while entries.pop_if(|entry| entry.is_empty()).is_some() {}
    let before_value = regexes.required(before_value)?;
    let split = |entry: &str| {
        let (key, value) = match separators(before_value, entry).next().transpose()? {
            Some(separator) => (&entry[..separator.start], Some(&entry[separator.end..])),
            None => (entry, None),
        };
        Ok((Some(key.to_owned()), value.map(str::to_owned)))
    };
    entries.into_iter().map(split).collect()
}

/// An empty match at the start separates nothing.
fn separators(
    regex: &Regex,
    text: &str,
) -> impl Iterator<Item = Result<Range<usize>, TooMuchBacktracking>> {
    regex.find_all(text).filter(|found| !matches!(found, Ok(Range { end: 0, .. })))
}
