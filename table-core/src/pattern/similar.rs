//! `SIMILAR TO`, as the regular expression of Java that Flink makes of it.

use std::str::Chars;

use super::{PatternError, escaped};

const SPECIALS: &str = "[]()|^-+*_%?{}";

const NAMED_SETS: &[(&str, &str)] = &[
    (":ALPHA:]", r"\p{Alpha}"),
    (":UPPER:]", r"\p{Upper}"),
    (":LOWER:]", r"\p{Lower}"),
    (":DIGIT:]", r"\d"),
    (":SPACE:]", " "),
    (":WHITESPACE:]", r"\s"),
    (":ALNUM:]", r"\p{Alnum}"),
];

pub(super) fn to_java(pattern: &str, escape: Option<char>) -> Result<String, PatternError> {
    let (mut java, mut rest, mut is_in_set) = (String::new(), pattern.chars(), false);
    while let Some(character) = rest.next() {
        match character {
            _ if Some(character) == escape => {
                let literal = escaped(rest.next(), character, SPECIALS)?;
                java.push_str(&format!(r"\x{{{:X}}}", u32::from(literal)));
            }
            '\\' | '$' => java.extend(['\\', character]),
            '[' if is_in_set => java.push_str(named_set(&mut rest)?),
            ']' if !is_in_set => return Err(PatternError::invalid("a `]` has no `[`")),
            '[' | ']' => {
                is_in_set = !is_in_set;
                java.push(character);
            }
            '-' | '^' => java.push(character),
            _ if is_in_set && SPECIALS.contains(character) => {
                return Err(PatternError::invalid(format!(
                    "within `[…]`, `{character}` needs an escape character before it"
                )));
            }
            '_' => java.push('.'),
            '%' => java.push_str("(?s:.*)"),
            _ => java.push(character),
        }
    }
    Ok(java)
}

fn named_set(rest: &mut Chars<'_>) -> Result<&'static str, PatternError> {
    for (name, set) in NAMED_SETS {
        let text = rest.as_str();
        if let Some(after) = text.strip_prefix(name).or(text.strip_prefix(&name.to_lowercase())) {
            *rest = after.chars();
            return Ok(set);
        }
    }
    Err(PatternError::invalid("within `[…]`, `[` must start a name such as `[:ALPHA:]`"))
}
