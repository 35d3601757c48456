//! The positions of a source in words, for a user who lists checkpoints.

use super::AnySource;

/// Every checkpoint stores the description, so its size has a bound.
const MOST_SPLITS: usize = 256;
const MOST_NAME_BYTES: usize = 1024;
const MOST_POSITION_BYTES: usize = 256;

impl dyn AnySource + '_ {
    /// Pairs of a split and its position as of the last `save`. An only split has an empty name.
    pub(crate) fn describe_positions(&mut self) -> Vec<(String, String)> {
        let (state, parts) = self.parts();
        bounded(parts.iter().flat_map(|part| part.describe_positions(&state.positions)).collect())
    }
}

fn bounded(mut splits: Vec<(String, String)>) -> Vec<(String, String)> {
    if splits.len() > MOST_SPLITS {
        let left_out = splits.drain(MOST_SPLITS..).count();
        splits.push((String::new(), format!("and {left_out} more")));
    }
    for (name, position) in &mut splits {
        shorten(name, MOST_NAME_BYTES);
        shorten(position, MOST_POSITION_BYTES);
    }
    splits
}

fn shorten(text: &mut String, most_bytes: usize) {
    if text.len() > most_bytes {
        text.truncate(text.floor_char_boundary(most_bytes));
        text.push('…');
    }
}

/// The description of a source that is one split.
pub fn only_split(position: String) -> Vec<(String, String)> {
    vec![(String::new(), position)]
}

/// Such as `1 row` or `12 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As SQL writes a string.
pub fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// As SQL writes bytes.
pub fn bytes_literal(bytes: &[u8]) -> String {
    // The rest would be cut off anyway.
    let shown = bytes.iter().take(MOST_POSITION_BYTES);
    format!("x'{}'", shown.map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// For bytes whose layout is not known: as text if they are printable.
pub fn opaque(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(char::is_control) => text_literal(text),
        _ => bytes_literal(bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_has_a_bounded_size() {
        let splits = bounded(vec![("€".repeat(1000), "€".repeat(1000)); 1000]);
        assert_eq!(splits.len(), MOST_SPLITS + 1);
        assert_eq!(splits[0], ("€".repeat(341) + "…", "€".repeat(85) + "…"));
        assert_eq!(splits[MOST_SPLITS].1, "and 744 more");
    }

    #[test]
    fn unknown_bytes_are_text_if_they_are_printable() {
        assert_eq!(opaque(b"page 'b'"), "'page ''b'''");
        assert_eq!(opaque(&300u32.to_le_bytes()), "x'2c010000'");
        assert_eq!(opaque(&[0xff]), "x'ff'");
    }
}
