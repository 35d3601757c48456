//! The rows that a job gives to Rust, and the methods that suit them.

use table_core::DataType;

use super::traits::Traits;
use crate::diagnostic::{Diagnostic, Span, quoted_list};
use crate::expr::{Column, ColumnSet};

#[derive(Debug)]
pub struct ResultRows {
    pub columns: Vec<ResultColumn>,
    /// Why `.rows()` cannot be used, if it cannot.
    pub updates: Option<Diagnostic>,
    /// The ascending numbers of the columns that identify a row, or why `.upserts()` cannot be used.
    pub key: Result<Vec<usize>, Diagnostic>,
}

#[derive(Debug)]
pub struct ResultColumn {
    pub name: String,
    pub data_type: DataType,
    pub is_rowtime: bool,
}

impl ResultRows {
    /// `span` is that of the whole query.
    pub(super) fn new(columns: &[(String, Column)], traits: &Traits, span: Span) -> Self {
        let column = |(name, column): &(String, Column)| ResultColumn {
            name: name.clone(),
            data_type: column.data_type.clone(),
            is_rowtime: traits.event_times.contains(&column.id),
        };
        let message = || {
            "`.rows()` needs a query that only adds rows, and this one updates its result"
                .to_owned()
        };
        let updates = traits.refuse_updates(message).err().map(|error| {
            error.help("take `.changelog()` to see each change, or `.materialize()` for the current table")
                .help("for final rows, group by a window, or add `batch` to the bindings")
        });
        let positions = |key: &ColumnSet| {
            let found =
                key.iter().map(|id| columns.iter().position(|(_, column)| column.id == *id));
            let mut positions: Vec<usize> = found.collect::<Option<_>>()?;
            positions.sort_unstable();
            Some(positions)
        };
        let key = traits.keys.iter().find_map(positions).ok_or_else(|| no_key(traits, span));
        Self { columns: columns.iter().map(column).collect(), updates, key }
    }
}

fn no_key(traits: &Traits, span: Span) -> Diagnostic {
    let message = || {
        "`.upserts()` needs a key, and no columns of this result are known to identify a row"
            .to_owned()
    };
    let error =
        traits.refuse_updates(message).err().unwrap_or_else(|| Diagnostic::new(span, message()));
    match traits.keys.first() {
        Some(key) => error.help(format!("select {}", quoted_list(key.iter().map(|id| &*id.name)))),
        None if traits.is_updating() => error.help(
            "give the tables a `#[table(primary_key)]` and select it, or take `.changelog()`",
        ),
        None => error.help("this query only adds rows, so take `.rows()`"),
    }
}
