//! Rows on which an expression has failed, in a job that is set to go on without them.
//!
//! The planner puts a [`Guarded`](crate::operator::Guarded) around each part that can fail, and only in such a job. All of them
//! write to the job's one [`FailureLog`].

mod row;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub use row::{FailedRow, FailedRows};
use table_core::{Change, ChangeKind, Row, Schema, Value};

use crate::flow::{Readers, lock};
use crate::{Error, Result};

/// Counts the failed rows of a job, holds it to its limit, and sends the rows to whoever has asked.
/// Each copy of a graph has one. That of a worker only gathers failures for the caller's.
#[derive(Clone, Default)]
pub struct FailureLog(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    limit: Option<u64>,
    /// By the place in the SQL.
    counts: BTreeMap<String, u64>,
    /// All copies of a graph add the same ones in the same order.
    row_types: Vec<RowType>,
    readers: Readers<FailedRow>,
    /// `Some` on a worker.
    for_caller: Option<Vec<Failure>>,
}

struct RowType {
    schema: &'static Schema,
    decode: fn(&'static Schema, &[u8]) -> Option<Row>,
}

/// A failed row in a form that can go to another process.
pub struct Failure {
    place: String,
    error: Error,
    kind: ChangeKind,
    row_type: usize,
    row: Vec<u8>,
}

impl FailureLog {
    /// The job fails with the first row beyond `limit`.
    pub fn new(limit: Option<u64>) -> Self {
        Self(Arc::new(Mutex::new(Entries { limit, ..Entries::default() })))
    }

    /// Returns the number by which [`FailureLog::set_aside`] knows such rows.
    pub(crate) fn add_row_type<R: Value>(&self, schema: &'static Schema) -> usize {
        let decode =
            |schema, mut row: &[u8]| Some(Row::new::<R>(schema, R::load(&mut row)?.lend()));
        let row_types = &mut lock(&self.0).row_types;
        row_types.push(RowType { schema, decode });
        row_types.len() - 1
    }

    #[cold]
    pub(crate) fn set_aside<R: Value>(
        &self,
        error: Error,
        row_type: usize,
        kind: ChangeKind,
        values: R::Ref<'_>,
    ) -> Result<()> {
        if error.is_of_state() {
            return Err(error);
        }
        let mut row = Vec::new();
        R::own(values).store(&mut row);
        let place = match error.sql_location() {
            Some(location) => format!("the expression at {location}"),
            None => "the event time".to_owned(),
        };
        self.add(Failure { place, error, kind, row_type, row })
    }

    /// Fails if the row is one too many.
    pub(crate) fn add(&self, failure: Failure) -> Result<()> {
        let Entries { limit, counts, row_types, readers, for_caller } = &mut *lock(&self.0);
        if let Some(failures) = for_caller {
            failures.push(failure);
            return Ok(());
        }
        let Failure { place, error, kind, row_type, row } = failure;
        if let Some(limit) = limit.filter(|&limit| counts.values().sum::<u64>() >= limit) {
            return Err(error.prefixed(&format!(
                "more rows have failed than the {limit} that 'table.exec.on-error.limit' allows"
            )));
        }
        *counts.entry(place).or_default() += 1;
        let wanted = row_types.get(row_type).filter(|_| !readers.is_empty());
        if let Some(row) = wanted.and_then(|RowType { schema, decode }| decode(schema, &row)) {
            let failed = FailedRow { error, change: Change { kind, row } };
            readers.send(|| failed.clone());
        }
        Ok(())
    }

    pub(crate) fn readers(&self) -> Readers<FailedRow> {
        lock(&self.0).readers.clone()
    }

    /// Makes it the log of a worker.
    pub fn gather_for_caller(&self) {
        lock(&self.0).for_caller = Some(Vec::new());
    }

    pub fn take_gathered(&self) -> Vec<Failure> {
        lock(&self.0).for_caller.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// How many rows have failed at each place.
    pub(crate) fn counts(&self) -> Vec<(String, u64)> {
        lock(&self.0).counts.clone().into_iter().collect()
    }

    pub(crate) fn set_counts(&self, counts: Vec<(String, u64)>) {
        let own = &mut lock(&self.0).counts;
        own.clear();
        own.extend(counts);
    }
}

table_core::persist! {
    [] Failure { place, error, kind, row_type, row }
}
