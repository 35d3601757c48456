//! Rust names for SQL's.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span};
use quote::format_ident;

/// Hands out names that differ from each other.
#[derive(Default, Clone)]
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn avoiding(taken: &[&str]) -> Self {
        Self(taken.iter().map(|&name| name.to_owned()).collect())
    }

    /// A variable in snake case. It is ASCII, so that no lint finds it confusable.
    pub fn variable(&mut self, wanted: &str) -> Ident {
        let name = sanitized(&wanted.to_lowercase(), |c| c.is_ascii_alphanumeric());
        self.distinct(if is_identifier(&name) { name } else { format!("{name}_value") })
    }

    /// A field of a result row: the column's name, as far as Rust allows.
    pub fn field(&mut self, column: &str) -> Ident {
        let name = match column.strip_prefix("EXPR$") {
            Some(position) => sanitized(&format!("expr{position}"), |c| c.is_ascii_alphanumeric()),
            None => sanitized(column, |c| is_identifier(&format!("a_{c}")) && !c.is_whitespace()),
        };
        match name {
            name if is_identifier(&name) || self.0.contains(&name) => self.distinct(name),
            name if is_identifier(&format!("r#{name}")) => {
                self.0.insert(name.clone());
                Ident::new_raw(&name, Span::call_site())
            }
            name if is_identifier(&format!("{name}_")) => self.distinct(format!("{name}_")),
            name => self.distinct(format!("_{name}")),
        }
    }

    fn distinct(&mut self, name: String) -> Ident {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let name =
            [name.clone()].into_iter().chain(numbered).find(|name| self.0.insert(name.clone()));
        format_ident!("{}", name.unwrap_or_default())
    }
}

/// Runs of other characters become one underscore, and a name that starts with a digit gets one.
fn sanitized(name: &str, is_allowed: impl Fn(char) -> bool) -> String {
    let words: Vec<&str> =
        name.split(|c| c != '_' && !is_allowed(c)).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        name if name.trim_matches('_').is_empty() => "column".to_owned(),
        name if name.starts_with(|c: char| c.is_numeric()) => format!("_{name}"),
        name => name,
    }
}

fn is_identifier(name: &str) -> bool {
    // `syn` does not count `gen`, which only the edition of 2024 reserves.
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '#');
    is_plain
        && name != "gen"
        && !["r#self", "r#Self", "r#super", "r#crate"].contains(&name)
        && syn::parse_str::<Ident>(name).is_ok()
}

/// The variable that holds a parameter while the pipeline is made.
pub fn parameter(name: &str) -> Ident {
    format_ident!("{name}_parameter")
}

/// `filter_1` becomes `Filter1`.
pub fn type_name(field: &Ident) -> Ident {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    format_ident!("{}", field.to_string().split('_').map(capitalized).collect::<String>())
}
