//! A late row as the user gets it.

use std::path::Path;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use futures_channel::mpsc;
use futures_core::Stream;
use table_core::{Change, Datum, Row};

use super::Lateness;
use crate::RecordPlace;
use crate::flow::Place;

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

/// The stream of [`Query::late_rows`](crate::api::Query::late_rows). It ends when the query does.
///
/// It never holds the query up, so rows that are not taken stay in memory until it is dropped.
#[derive(Debug)]
#[must_use = "late rows are kept only for as long as this stream is"]
pub struct LateRows(mpsc::UnboundedReceiver<LateRow>);

impl LateRows {
    /// Takes the rows that have come so far, and does not wait for more. It needs no executor.
    pub fn try_iter(&mut self) -> impl Iterator<Item = LateRow> {
        crate::flow::aside::ready_items(&mut self.0)
    }

    pub(crate) fn of<'a>(jobs: impl IntoIterator<Item = &'a Lateness>) -> Self {
        let (sender, receiver) = mpsc::unbounded();
        for job in jobs {
            job.mail().readers.push(sender.clone());
            job.0.has_readers.store(true, Relaxed);
        }
        Self(receiver)
    }
}

impl Stream for LateRows {
    type Item = LateRow;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<LateRow>> {
        Pin::new(&mut self.0).poll_next(cx)
    }
}
