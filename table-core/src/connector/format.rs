//! The formats by name, and the tables that each can hold.

use super::{Key, Kind, Objection, Options, csv, debezium, json, raw};
use crate::{Field, TypeKind};

pub const FORMAT: Key = Key::required("format", Kind::Text).fixed();
/// Set by the builder `Csv`, and no option of a script: text and empty rows are read as under a header.
pub const LOOSE: Key = Key::flag("loose");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FormatKind {
    Csv,
    Debezium,
    Json,
    Raw,
}

impl FormatKind {
    pub const ALL: [Self; 4] = [Self::Csv, Self::Debezium, Self::Json, Self::Raw];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// The format that the options name.
    pub fn of(options: &Options) -> Option<Self> {
        Self::named(options.text(FORMAT)?)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Debezium => "debezium-json",
            Self::Json => "json",
            Self::Raw => "raw",
        }
    }

    pub fn keys(self) -> &'static [Key] {
        match self {
            Self::Csv => csv::KEYS,
            Self::Debezium => debezium::KEYS,
            Self::Json => json::KEYS,
            Self::Raw => raw::KEYS,
        }
    }

    /// Whether its records are changes, and not rows.
    pub fn has_changes(self) -> bool {
        self == Self::Debezium
    }

    /// Objects to options that contradict each other, and to columns that the format cannot hold.
    pub fn check(self, options: &Options, columns: &[Field]) -> Result<(), Objection> {
        options.check(self.keys())?;
        match self {
            Self::Csv => csv::check(options)?,
            Self::Json
                if options.flag(json::FAIL_ON_MISSING) && options.flag(json::IGNORE_ERRORS) =>
            {
                return Err(conflict(json::FAIL_ON_MISSING, json::IGNORE_ERRORS));
            }
            Self::Raw if columns.len() != 1 => {
                let cause =
                    format!("the raw format holds one column, and is given {}", columns.len());
                return Err(Objection::new(FORMAT.name, cause));
            }
            _ => {}
        }
        match columns.iter().find(|column| !self.holds(&column.data_type.kind)) {
            Some(column) => {
                let cause = format!("the {} format cannot hold the column {column}", self.name());
                Err(Objection::new(FORMAT.name, cause))
            }
            None => Ok(()),
        }
    }

    fn holds(self, kind: &TypeKind) -> bool {
        let holds_part =
            |part: &TypeKind| if self == Self::Csv { !part.is_nested() } else { self.holds(part) };
        match kind {
            _ if self == Self::Raw => {
                kind.is_text()
                    || kind.is_binary()
                    || kind.is_integer()
                    || kind.is_float()
                    || *kind == TypeKind::Boolean
            }
            TypeKind::Array(element) => holds_part(&element.kind),
            TypeKind::Row(fields) => fields.iter().all(|field| holds_part(&field.data_type.kind)),
            TypeKind::Map(key, value) => {
                self != Self::Csv && key.kind.is_text() && holds_part(&value.kind)
            }
            _ => true,
        }
    }
}

pub(super) fn conflict(first: Key, second: Key) -> Objection {
    Objection::new(second.name, format!("'{}' cannot be used with '{}'", second.name, first.name))
}
