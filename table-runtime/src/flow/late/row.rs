//! A late row as the user gets it.

use std::path::Path;

use table_core::{Change, Datum, Row};

use crate::RecordPlace;
use crate::flow::{Place, SideOutput};

/// An input row that came after the watermark had passed it, and that an operator did not use.
#[derive(Debug, Clone)]
pub struct LateRow {
    pub(super) operator: Place,
    pub(super) table: &'static str,
    pub(super) change: Change<Row>,
    pub(super) origin: Option<Origin>,
}

/// What a source knows of the record that it has just given.
#[derive(Debug, Clone)]
pub enum Origin {
    /// `whole` has all the table's columns.
    Input {
        position: u64,
        whole: Option<Vec<Datum>>,
    },
    Record {
        place: RecordPlace,
        text: String,
    },
}

impl LateRow {
    pub(super) fn new(operator: Place, table: &'static str, change: &Change<Row>) -> Self {
        Self { operator, table, change: change.clone(), origin: None }
    }

    /// The operator, with its place in the SQL. A row that is late for two is given twice.
    pub fn operator(&self) -> &str {
        self.operator
    }

    /// The name of the row's table. If the row has waited in an earlier operator, such as `OVER` or
    /// a lookup, this names that operator, and the row is one of its results.
    pub fn table(&self) -> &str {
        self.table
    }

    /// The row, as the table stores it. From a stream or an iterator it has all its columns. From a
    /// connector it has those that the query reads, and [`LateRow::record`] has the rest.
    pub fn row(&self) -> &Row {
        &self.change.row
    }

    /// The row, and whether it was inserted or retracted.
    pub fn change(&self) -> &Change<Row> {
        &self.change
    }

    /// Its number among the input's items or its line, counted from 1, or its Kafka offset.
    pub fn position(&self) -> Option<u64> {
        match self.origin.as_ref()? {
            Origin::Input { position, .. } => Some(*position),
            Origin::Record { place, .. } => {
                place.line().or_else(|| place.message()?.2.try_into().ok())
            }
        }
    }

    /// The file that it was read from.
    pub fn file(&self) -> Option<&Path> {
        self.place()?.file()
    }

    /// The Kafka topic that it was read from.
    pub fn topic(&self) -> Option<&str> {
        self.place()?.message().map(|(topic, ..)| topic)
    }

    /// The partition of that topic.
    pub fn partition(&self) -> Option<i32> {
        self.place()?.message().map(|(_, partition, _)| partition)
    }

    /// Its line without the line end, or the value of its message.
    pub fn record(&self) -> Option<&str> {
        if let Some(Origin::Record { text, .. }) = &self.origin { Some(text) } else { None }
    }

    fn place(&self) -> Option<&RecordPlace> {
        if let Some(Origin::Record { place, .. }) = &self.origin { Some(place) } else { None }
    }
}

/// The stream of [`Query::late_rows`](crate::api::Query::late_rows).
pub type LateRows = SideOutput<LateRow>;
