//! A table, as the thread that follows it knows it.

use std::sync::Arc;

use table_core::connector::Direction;
use table_core::{Datum, TimestampLtz};
use table_runtime::Result;

use super::change::Upsert;
use super::progress::{Progress, StoredColumn};
use super::{Capture, Cell, Change};
use crate::database::{Attempt, Failure, RealTable, Selection, Session};

pub struct Followed {
    pub capture: Arc<Capture>,
    pub real: RealTable,
    pub selection: Selection,
    pub progress: Progress,
}

/// Fails, with all that is in the way, unless the table can be followed as it is declared.
fn described(capture: &Capture, session: &mut dyn Session) -> Attempt<(RealTable, Selection)> {
    let real = capture.name.describe(session)?;
    let selection = Selection::new(
        capture.server.dialect,
        &real,
        &capture.scan,
        real.primary_key().unwrap_or_default(),
    );
    let mut differences = real.differences(&capture.scan, Direction::Read);
    differences.extend_from_slice(&real.log_obstacles);
    differences.extend(selection.columns.iter().filter_map(|column| column.log_obstacle.clone()));
    if selection.key.is_empty() && real.log_obstacles.is_empty() {
        differences.push(
            "it has no primary key, by which its changes could be applied; give it one".to_owned(),
        );
    }
    real.refuse(&differences)?;
    Ok((real, selection))
}

impl Followed {
    pub fn new(
        capture: Arc<Capture>,
        progress: Progress,
        session: &mut dyn Session,
    ) -> Attempt<Self> {
        described(&capture, session).map(|(real, selection)| Self {
            capture,
            real,
            selection,
            progress,
        })
    }

    /// Looks at the table's definition again. Returns whether some of it has to be loaded for that.
    pub fn survey(&mut self, session: &mut dyn Session) -> Attempt<bool> {
        (self.real, self.selection) = described(&self.capture, session)?;
        let is_known = |column| self.progress.columns.contains(&StoredColumn::of(column));
        // Without a word in the log, `ALTER COLUMN … USING` gives each row another value.
        let is_altered = self.has_been_followed()
            && !(self.selection.columns.iter().all(is_known)
                && self.progress.key == self.key_names());
        if is_altered {
            self.progress.reload();
        }
        Ok(self.progress.update_parts(&self.real) || is_altered)
    }

    /// Has it loaded again if the log may have left out some of its changes.
    pub fn note_subscription(&mut self, subscription: String) {
        if self.has_been_followed() && subscription != self.progress.subscription {
            self.progress.reload();
            self.progress.update_parts(&self.real);
        }
        self.progress.subscription = subscription;
    }

    fn key_names(&self) -> Vec<String> {
        self.selection.key.iter().map(|&at| self.selection.columns[at].name.clone()).collect()
    }

    pub fn has_been_followed(&self) -> bool {
        self.progress.parts.iter().any(|part| part.from.is_some())
    }

    /// For a table of one part: whether its snapshot may lack a change at this position.
    pub fn is_loaded_before(&self, position: super::Position) -> bool {
        self.progress.parts[0].from < Some(position)
    }

    /// Begins the parts that are new. It has been surveyed since `from` became visible.
    pub fn begin_parts(&mut self, from: super::Position) {
        if !self.has_been_followed() {
            self.progress.columns = self.real.columns.iter().map(StoredColumn::of).collect();
            self.progress.key = self.key_names();
        }
        let is_skipped = !self.capture.takes_snapshot && self.progress.is_new();
        for part in self.progress.parts.iter_mut().filter(|part| part.from.is_none()) {
            (part.from, part.is_loaded) = (Some(from), is_skipped);
        }
    }

    /// From a row of the log. `old` may have only the key, and `time` is in milliseconds.
    pub fn change(
        &self,
        part: u32,
        old: Option<&[Cell<'_>]>,
        new: Option<Vec<Cell<'_>>>,
        time: i64,
    ) -> Attempt<Change> {
        let old_key = old.map(|old| self.selection.key_of(|at| old[at].text()));
        let Some(new) = new else {
            return old_key.map(Change::Delete).ok_or_else(Failure::protocol);
        };
        // An unchanged value is no NULL, so the old row has it unless it has just the key.
        let cell = |at: usize| match (new[at], old.map(|old| old[at])) {
            (Cell::Unchanged, Some(text @ Cell::Text(_))) => text,
            (cell, _) => cell,
        };
        let upsert = self.upsert(part, cell, time)?;
        Ok(Change::Upsert(Upsert { old_key: old_key.filter(|old| *old != upsert.key), ..upsert }))
    }

    /// From a row of a query.
    pub fn loaded(&self, part: u32, cells: &[Option<&str>]) -> Result<Upsert> {
        self.upsert(part, |at| cells[at].map_or(Cell::Null, Cell::Text), 0)
    }

    fn upsert<'a>(&self, part: u32, cell: impl Fn(usize) -> Cell<'a>, time: i64) -> Result<Upsert> {
        let (selection, scan) = (&self.selection, &self.capture.scan);
        let (key, mut values) =
            (selection.key_of(|at| cell(at).text()), Vec::with_capacity(scan.columns.len()));
        for at in 0..selection.width() {
            let value = (cell(at) != Cell::Unchanged)
                .then(|| selection.value(at, cell(at).text()))
                .transpose();
            values.push(value.map_err(|error| {
                selection.in_row(error, &key).prefixed(&format!("`{}`", scan.table))
            })?);
        }
        values.extend(scan.columns[selection.width()..].iter().map(|(_, metadata)| {
            Some(match metadata.name() {
                "table_name" => Datum::Text(self.real.name.clone()),
                "schema_name" => Datum::Text(self.real.schema.clone()),
                "database_name" => Datum::Text(self.database().to_owned()),
                _ => Datum::TimestampLtz(TimestampLtz::from_epoch_millis(time)),
            })
        }));
        Ok(Upsert { key, old_key: None, part, values })
    }

    /// What MySQL calls a database is a schema.
    fn database(&self) -> &str {
        Some(&self.capture.server.database)
            .filter(|name| !name.is_empty())
            .unwrap_or(&self.real.schema)
    }
}
