//! Streams and iterators of a user's structs, as sources.

use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use table_core::{Change, InputEvent, InputType, Lend};

use super::{IntoSource, Pick};
use crate::flow::Watermark;
use crate::late::Origin;
use crate::source::{Feed, Pulled, Scan, Source};
use crate::{Error, ErrorKind, Result};

/// An item of a stream or iterator that holds a row of the table `T`, or an error.
#[doc(hidden)]
pub trait Item<T> {
    fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()>;
}

macro_rules! holders {
    ($($holder:ty),*) => {$(
        impl<T> Item<T> for $holder {
            #[inline(always)]
            fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()> {
                read(&self)
            }
        }

        impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> Item<T> for Result<$holder, E> {
            #[inline(always)]
            fn with_row(self, read: impl FnOnce(&T) -> Result<()>) -> Result<()> {
                match self {
                    Ok(holder) => read(&holder),
                    Err(error) => Err(input_error(error.into())),
                }
            }
        }
    )*};
}
holders!(T, &T, Box<T>, Rc<T>, Arc<T>);

/// The error of one query that feeds another already has its place and cause.
#[cold]
pub(crate) fn input_error(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
    match error.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => Error::new(ErrorKind::Input, theirs.to_string()).with_source(theirs),
    }
}

/// Marks the [`IntoSource`] of a `Stream`.
pub struct ViaStream<S>(Pin<Box<S>>);

/// Marks the [`IntoSource`] of an `IntoIterator`.
pub struct ViaIterator<I>(I);

/// What streams and iterators have in common.
pub trait PollItem {
    type Item;

    const IS_LIVE: bool;

    fn poll_item(&mut self, cx: &mut Context<'_>) -> Poll<Option<Self::Item>>;
}

impl<S: Stream> PollItem for ViaStream<S> {
    type Item = S::Item;

    const IS_LIVE: bool = true;

    #[inline(always)]
    fn poll_item(&mut self, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        self.0.as_mut().poll_next(cx)
    }
}

impl<I: Iterator> PollItem for ViaIterator<I> {
    type Item = I::Item;

    const IS_LIVE: bool = false;

    #[inline(always)]
    fn poll_item(&mut self, _: &mut Context<'_>) -> Poll<Option<I::Item>> {
        Poll::Ready(self.0.next())
    }
}

/// Gives a table's items to a feed, and numbers them for errors and late rows.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    table: &'static str,
    names: &'static [&'static str],
    position: u64,
}

impl Reading {
    pub fn new(scan: &Scan) -> Self {
        Self { table: scan.table, names: scan.names, position: 0 }
    }

    /// Reads the columns `C` of the next item.
    #[inline(always)]
    pub fn give<T: InputType, C: Pick<T::Table>>(
        &mut self,
        item: impl Item<T::Item>,
        feed: &mut impl Feed<C::Row>,
    ) -> Result<()> {
        self.position += 1;
        item.with_row(|item| match T::open(item) {
            InputEvent::Row(Change { kind, row }) => {
                feed.push(kind, C::pick(row).map_err(|error| error.named(self.names))?.lend())?;
                feed.set_late_rows_aside(|| Origin::Input {
                    position: self.position,
                    whole: C::whole(row),
                });
                Ok(())
            }
            InputEvent::Watermark(millis) => feed.advance(Watermark::through(millis)),
        })
        .map_err(|error| error.in_input(self.table, self.position))
    }
}

/// Reads the columns `C` of each `T` that `items` gives.
pub struct ItemSource<Items, T, C> {
    items: Items,
    reading: Reading,
    columns: PhantomData<fn(&T) -> C>,
}

impl<Items, T, C> ItemSource<Items, T, C> {
    fn new(items: Items, scan: &Scan) -> Self {
        Self { items, reading: Reading::new(scan), columns: PhantomData }
    }
}

impl<T: InputType, C: Pick<T::Table>, Items: PollItem<Item: Item<T::Item>>> Source<C::Row>
    for ItemSource<Items, T, C>
{
    #[inline]
    fn poll_rows(
        &mut self,
        cx: &mut Context<'_>,
        feed: &mut impl Feed<C::Row>,
    ) -> Poll<Result<Pulled>> {
        while let Some(item) = ready!(self.items.poll_item(cx)) {
            self.reading.give::<T, C>(item, feed)?;
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
        Poll::Ready(Ok(Pulled::End))
    }

    fn is_live(&self) -> bool {
        Items::IS_LIVE
    }
}

impl<T: InputType, C: Pick<T::Table>, S: Stream<Item: Item<T::Item>>>
    IntoSource<T, C, ViaStream<()>> for S
{
    type Source = ItemSource<ViaStream<S>, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemSource::new(ViaStream(Box::pin(self)), &scan)
    }
}

impl<T: InputType, C: Pick<T::Table>, I: IntoIterator<Item: Item<T::Item>>>
    IntoSource<T, C, ViaIterator<()>> for I
{
    type Source = ItemSource<ViaIterator<I::IntoIter>, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemSource::new(ViaIterator(self.into_iter()), &scan)
    }
}
