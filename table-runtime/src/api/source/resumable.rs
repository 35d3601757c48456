//! A stream that takes part in checkpoints.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use table_core::InputType;

use super::{IntoSource, Item, Pick, Position, Reading, input_error};
use crate::Result;
use crate::flow::BoxError;
use crate::io::source::describe::only_split;
use crate::io::source::{
    Checkpointed, OnlySplit, Positions, Properties, ReadStatus, ReaderOutput, Saved, Scan, Single,
    SplitReader, SplitSource,
};

/// A stream that gives a position with each item, and can start after one. So it takes part in
/// [`Checkpoints`](crate::io::control::Checkpoints). For rows that cannot be asked for again, such as
/// those of requests, use a [`durable_channel`](super::durable_channel()).
///
/// ```
/// use typed_table::Resumable;
/// use typed_table::prelude::*;
///
/// let log = ["login", "search", "logout"];
/// let events = Resumable::new(|last: Option<usize>| {
///     let numbered = log.into_iter().map(|name| (name,)).enumerate();
///     futures::stream::iter(numbered.skip(last.map_or(0, |last| last + 1)))
/// })
/// .on_commit(|position| println!("the log can drop its entries up to {position}"));
///
/// let query = sql!("SELECT * FROM events", events(name): (&str,) = events);
/// assert_eq!(query.collect_blocking()?.len(), 3);
/// # Ok::<(), typed_table::Error>(())
/// ```
#[must_use]
pub struct Resumable<P, F, A = fn(P)> {
    open: F,
    acknowledge: A,
    position: PhantomData<fn(P)>,
}

impl<P: Position, F> Resumable<P, F> {
    /// `open` is called once, when the query starts to read, with the position of the last item in
    /// the checkpoint, if there is one. It returns a `Stream` of the items after that, each a
    /// `(position, row)` or a `Result` of one.
    pub fn new<S>(open: F) -> Self
    where
        F: FnOnce(Option<P>) -> S,
    {
        Self { open, acknowledge: drop, position: PhantomData }
    }

    /// `acknowledge` gets the position of the last item in each complete checkpoint. No item up to it
    /// will be asked for again, and a [`View`](crate::api::result::View) has had their changes. It runs in the
    /// query's task, so it must not block.
    pub fn on_commit<A: FnMut(P)>(self, acknowledge: A) -> Resumable<P, F, A> {
        Resumable { open: self.open, acknowledge, position: PhantomData }
    }
}

impl<P, F, A> std::fmt::Debug for Resumable<P, F, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resumable").finish_non_exhaustive()
    }
}

pub trait Positioned<P> {
    type Item;

    fn split(self) -> Result<(P, Self::Item), BoxError>;
}

impl<P, I> Positioned<P> for (P, I) {
    type Item = I;

    fn split(self) -> Result<(P, I), BoxError> {
        Ok(self)
    }
}

impl<P, I, E: Into<BoxError>> Positioned<P> for Result<(P, I), E> {
    type Item = I;

    fn split(self) -> Result<(P, I), BoxError> {
        self.map_err(E::into)
    }
}

/// Its split has the position of the last item that has been read.
pub struct ResumableReader<P, F, A, S, T, C> {
    open: Option<F>,
    items: Option<Pin<Box<S>>>,
    acknowledge: A,
    /// The position after which the stream is opened.
    resumed: Option<P>,
    reading: Reading,
    columns: PhantomData<fn(&T) -> C>,
}

#[diagnostic::do_not_recommend]
impl<T, C, P, F, A, S> IntoSource<T, C, Resumable<(), (), ()>> for Resumable<P, F, A>
where
    T: InputType,
    C: Pick<T::Table>,
    P: Position,
    F: FnOnce(Option<P>) -> S,
    A: FnMut(P),
    S: Stream<Item: Positioned<P, Item: Item<T::Item>>>,
{
    type Source = SplitSource<Single<OnlySplit<Option<P>>>, ResumableReader<P, F, A, S, T, C>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        let reader = ResumableReader {
            open: Some(self.open),
            items: None,
            acknowledge: self.acknowledge,
            resumed: None,
            reading: Reading::new(&scan),
            columns: PhantomData,
        };
        SplitSource::single(OnlySplit(None), reader, Properties::LIVE)
    }
}

impl<T, C, P, F, A, S> SplitReader for ResumableReader<P, F, A, S, T, C>
where
    T: InputType,
    C: Pick<T::Table>,
    P: Position,
    F: FnOnce(Option<P>) -> S,
    A: FnMut(P),
    S: Stream<Item: Positioned<P, Item: Item<T::Item>>>,
{
    type Split = OnlySplit<Option<P>>;
    type Row = C::Row;

    fn poll_rows(
        &mut self,
        splits: &mut [OnlySplit<Option<P>>],
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<C::Row>,
    ) -> Poll<Result<ReadStatus>> {
        let OnlySplit(last) = &mut splits[0];
        while let Some(item) = ready!(self.poll_item(cx)) {
            let (position, item) = item.split().map_err(input_error)?;
            self.reading.give::<T, C>(item, output)?;
            *last = Some(position);
            if !output.wants_more() {
                return Poll::Ready(Ok(ReadStatus::MoreAvailable));
            }
        }
        Poll::Ready(Ok(ReadStatus::Finished))
    }
}

impl<P, F: FnOnce(Option<P>) -> S, A, S: Stream, T, C> ResumableReader<P, F, A, S, T, C> {
    #[inline]
    fn poll_item(&mut self, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        if let Some(open) = self.open.take() {
            self.items = Some(Box::pin(open(self.resumed.take())));
        }
        self.items.as_mut().map_or(Poll::Ready(None), |items| items.as_mut().poll_next(cx))
    }
}

impl<P, F, A, S, T, C> Checkpointed for ResumableReader<P, F, A, S, T, C>
where
    P: Position,
    F: FnOnce(Option<P>) -> S,
    A: FnMut(P),
    S: Stream<Item: Positioned<P>>,
{
    fn restore(&mut self, saved: Saved<'_>, positions: &mut Positions) -> Result<()> {
        saved.load::<()>()?;
        self.resumed = positions.all()?.pop().flatten();
        Ok(())
    }

    fn poll_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        let item = ready!(self.poll_item(cx)).map(Positioned::split).transpose();
        Poll::Ready(Ok(item.map_err(input_error)?.map(|_| "it now has more rows".to_owned())))
    }

    fn describe_positions(&self, positions: &Positions) -> Vec<(String, String)> {
        let last = positions.with_ids::<Option<P>>().find_map(|(_, last)| last);
        only_split(last.map_or_else(|| "the start".to_owned(), |last| last.describe_position()))
    }

    fn commit(&mut self, positions: &Positions) {
        let saved = positions.all::<Option<P>>().unwrap_or_default();
        saved.into_iter().flatten().for_each(&mut self.acknowledge);
    }
}
