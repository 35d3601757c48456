//! What the items of an input or a sink can be: rows or changes, and for an input also watermarks.

use crate::table::Columns;
use crate::{Change, ChangeKind};

/// An item of an input that sends its own watermarks: `clicks: Event<Click> = events`.
///
/// Only these watermarks then move the table's event time, and its `delay` does not apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event<T> {
    /// A row, or a [`Change`] to one.
    Row(T),
    /// A promise that every later row has an event time after this one, in milliseconds since 1970.
    /// A time without a zone counts as if it were in UTC. One below an earlier watermark is ignored.
    Watermark(i64),
}

/// An [`Event`] as the runtime takes it, which must have an arm for every kind.
pub enum InputEvent<T> {
    Row(T),
    Watermark(i64),
}

/// The [`InputType::Form`] or [`SinkType::Form`] of a table whose items are rows.
pub struct AsRows;

/// That of one whose items are changes.
pub struct AsChanges;

/// That of one with watermarks among its items.
pub struct AsEvents;

/// The type in a table's binding.
#[doc(hidden)]
pub trait InputType {
    type Table: Columns;
    type Form;
    type Item;

    fn open(item: &Self::Item) -> InputEvent<Change<&<Self::Table as Columns>::Row>>;
}

impl<T: Columns> InputType for T {
    type Table = T;
    type Form = AsRows;
    type Item = T::Row;

    #[inline(always)]
    fn open(row: &T::Row) -> InputEvent<Change<&T::Row>> {
        InputEvent::Row(Change::new(ChangeKind::Insert, row))
    }
}

impl<T: Columns> InputType for Change<T> {
    type Table = T;
    type Form = AsChanges;
    type Item = Change<T::Row>;

    #[inline(always)]
    fn open(change: &Self::Item) -> InputEvent<Change<&T::Row>> {
        InputEvent::Row(Change::new(change.kind, &change.row))
    }
}

impl<B: InputType> InputType for Event<B> {
    type Table = B::Table;
    type Form = AsEvents;
    type Item = Event<B::Item>;

    #[inline(always)]
    fn open(event: &Self::Item) -> InputEvent<Change<&<B::Table as Columns>::Row>> {
        match event {
            Event::Row(item) => B::open(item),
            Event::Watermark(millis) => InputEvent::Watermark(*millis),
        }
    }
}

/// The type in a sink's binding: a table, or a [`Change`] of one.
#[doc(hidden)]
pub trait SinkType {
    type Table;
    type Form;
    type Row;
    type Item;

    const TAKES_CHANGES: bool;

    fn item(kind: ChangeKind, row: Self::Row) -> Self::Item;
}

impl<T: Columns> SinkType for T {
    type Table = T;
    type Form = AsRows;
    type Row = T::Row;
    type Item = T::Row;

    const TAKES_CHANGES: bool = false;

    #[inline(always)]
    fn item(_: ChangeKind, row: T::Row) -> T::Row {
        row
    }
}

impl<T: Columns> SinkType for Change<T> {
    type Table = T;
    type Form = AsChanges;
    type Row = T::Row;
    type Item = Change<T::Row>;

    const TAKES_CHANGES: bool = true;

    #[inline(always)]
    fn item(kind: ChangeKind, row: T::Row) -> Self::Item {
        Change::new(kind, row)
    }
}
