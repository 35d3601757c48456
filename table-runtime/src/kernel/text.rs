//! Functions of text. Positions and lengths count characters, from 1.

use super::fill;

pub fn replace<'a>(buffer: &'a mut String, text: &'a str, old: &str, new: &str) -> &'a str {
    let mut matches = text.match_indices(old).peekable();
    if matches.peek().is_none() {
        return text;
    }
    fill(buffer, |out| {
        let mut copied = 0;
        for (start, _) in matches {
            out.extend([&text[copied..start], new]);
            copied = start + old.len();
        }
        out.push_str(&text[copied..]);
        Ok(())
    })
}

#[inline]
pub fn concat<'a>(buffer: &'a mut String, parts: &[&str]) -> &'a str {
    buffer.clear();
    buffer.extend(parts.iter().copied());
    buffer
}
