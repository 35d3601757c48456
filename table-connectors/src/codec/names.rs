//! The names of columns as people write them: `Dep Delay` is `dep_delay`.

pub fn are_alike(first: &str, second: &str) -> bool {
    plain(first).eq(plain(second))
}

/// The characters that tell a name from others.
pub fn plain(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|c| !c.is_whitespace() && !"_-\u{feff}".contains(*c))
        .flat_map(char::to_lowercase)
}
