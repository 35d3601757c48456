//! The text of a message, which quotes a query in the language that it is written in.
//!
//! SQL and the Table API of `table!` share one planner. So a message is built from [`Term`]s that know
//! both of their spellings, as in `text!("add it to {}", term::GROUP_BY)`.

pub mod term;

use std::fmt::Display;

use crate::syntax::Dialect;

/// A piece of a message, for users of SQL and for those of the Table API.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    sql: String,
    chain: String,
}

/// A fixed quotation or phrase. [`term`] lists them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Term {
    sql: &'static str,
    chain: &'static str,
}

pub trait Spelled {
    fn spelled(&self, dialect: Dialect) -> &str;
}

/// As `format!`, but makes a [`Text`]. Each `{}` takes something [`Spelled`], and each `{name}` a plain value.
macro_rules! text {
    ($format:literal $(, $part:expr)* $(,)?) => {
        $crate::text::Text::in_each(&|dialect| {
            format!($format $(, $crate::text::Spelled::spelled(&$part, dialect))*)
        })
    };
}

pub(crate) use text;

impl Text {
    pub fn new(sql: impl Into<String>, chain: impl Into<String>) -> Self {
        Self { sql: sql.into(), chain: chain.into() }
    }

    pub fn in_each(spell: &dyn Fn(Dialect) -> String) -> Self {
        Self::new(spell(Dialect::Sql), spell(Dialect::Chain))
    }

    /// Advice that a user of the Table API cannot follow, and is not shown.
    pub fn only_in_sql(sql: impl Into<String>) -> Self {
        Self::new(sql, "")
    }

    /// A cast of any value.
    pub fn cast_to(target: impl Display) -> Self {
        Self::new(format!("`CAST(… AS {target})`"), format!("`.cast({target})`"))
    }

    pub fn cast(value: impl Display, target: impl Display) -> Self {
        Self::new(format!("`CAST({value} AS {target})`"), format!("`{value}.cast({target})`"))
    }

    /// A string literal.
    pub fn string(value: impl Display) -> Self {
        Self::new(format!("`'{value}'`"), format!("`\"{value}\"`"))
    }
}

impl Spelled for Text {
    fn spelled(&self, dialect: Dialect) -> &str {
        match dialect {
            Dialect::Sql => &self.sql,
            Dialect::Chain => &self.chain,
        }
    }
}

impl Spelled for Term {
    fn spelled(&self, dialect: Dialect) -> &str {
        match dialect {
            Dialect::Sql => self.sql,
            Dialect::Chain => self.chain,
        }
    }
}

impl From<&'static str> for Term {
    fn from(text: &'static str) -> Self {
        Self { sql: text, chain: text }
    }
}

impl From<Term> for Text {
    fn from(Term { sql, chain }: Term) -> Self {
        Self::new(sql, chain)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text, text)
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::new(text.clone(), text)
    }
}
