//! A stream or an iterator as a source.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use futures_core::Stream;
use table_core::{InputType, Value};

use super::digest::{Digest, Digester};
use super::replay::{Condition, Replay};
use super::{IntoSource, Item, Pick, Reading};
use crate::Result;
use crate::io::source::{
    Checkpointed, JobStart, Positions, Properties, ReadStatus, ReaderOutput, Saved, Scan, Single,
    SplitReader, SplitSource,
};

type ItemSource<S, T, C, R> = SplitSource<Single<()>, ItemReader<S, T, C, R>>;

/// Reads the columns `C` of each `T` that the stream `S` gives. They make a row `R`.
pub struct ItemReader<S, T, C, R> {
    items: S,
    reading: Reading,
    /// Digests the rows of this run. It is `None` without checkpoints.
    ///
    /// It is boxed so that its calls cannot reach the other fields, which then stay in registers.
    digester: Option<Box<Digester<R>>>,
    replay: Replay,
    columns: PhantomData<fn(&T) -> C>,
}

impl<T: InputType, C: Pick<T::Table>, S: Stream<Item: Item<T::Item>> + Unpin>
    ItemReader<S, T, C, C::Row>
{
    fn source(items: S, scan: &Scan, is_live: bool) -> ItemSource<S, T, C, C::Row> {
        let (reading, replay) = (Reading::new(scan), Replay::new(scan, is_live, items.size_hint()));
        let reader = Self { items, reading, digester: None, replay, columns: PhantomData };
        SplitSource::single(
            (),
            reader,
            Properties { is_live, can_rewind: false, ..Properties::STORED },
        )
    }

    /// Returns the replay, and the function with which that passes over items.
    fn replay(
        &mut self,
        cx: &mut Context<'_>,
    ) -> (&mut Replay, impl FnMut(Condition<'_>) -> Poll<Result<Digest>>) {
        let Self { items, reading, digester, replay, .. } = self;
        let blank = replay.blank;
        (replay, move |goes_on: Condition<'_>| {
            let digester = digester.get_or_insert_with(|| Digester::new(blank).into());
            while goes_on(&digester.digest)
                && let Some(item) = ready!(Pin::new(&mut *items).poll_next(cx))
            {
                reading.give::<T, C>(item, &mut **digester)?;
            }
            Poll::Ready(Ok(digester.digest))
        })
    }
}

impl<T: InputType, C: Pick<T::Table, Row = R>, R: Value, S: Stream<Item: Item<T::Item>> + Unpin>
    SplitReader for ItemReader<S, T, C, R>
{
    type Split = ();
    type Row = R;

    fn start_splits(&mut self, _: &mut [()]) -> Result<()> {
        // Only an iterator has rows to pass over here, and it never waits.
        let (cx, table) = (&mut Context::from_waker(Waker::noop()), self.reading.table());
        let (replay, mut pass) = self.replay(cx);
        replay.pass_rows_read(table, &mut pass)
    }

    #[inline]
    fn poll_rows(
        &mut self,
        _: &mut [()],
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<R>,
    ) -> Poll<Result<ReadStatus>> {
        while let Some(item) = ready!(Pin::new(&mut self.items).poll_next(cx)) {
            self.reading.give_digested::<T, C>(item, self.digester.as_deref_mut(), output)?;
            if !output.wants_more() {
                return Poll::Ready(Ok(ReadStatus::MoreAvailable));
            }
        }
        Poll::Ready(Ok(ReadStatus::Finished))
    }
}

impl<T: InputType, C: Pick<T::Table, Row = R>, R: Value, S: Stream<Item: Item<T::Item>> + Unpin>
    Checkpointed for ItemReader<S, T, C, R>
{
    fn open(&mut self, job: &JobStart) -> Result<()> {
        self.digester = job.takes_checkpoints.then(|| Digester::new(self.replay.blank).into());
        Ok(())
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.replay.save(self.digester.as_ref().map(|own| own.digest), out);
        Ok(())
    }

    fn describe_positions(&self, _: &Positions) -> Vec<(String, String)> {
        self.replay.describe(self.digester.as_ref().map(|own| own.digest))
    }

    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        self.replay.restore(saved)
    }

    fn poll_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        let (replay, mut pass) = self.replay(cx);
        replay.poll_unread(&mut pass)
    }
}

/// Marks the [`IntoSource`] of a `Stream`.
pub struct ViaStream;

impl<T: InputType, C: Pick<T::Table>, S: Stream<Item: Item<T::Item>>> IntoSource<T, C, ViaStream>
    for S
{
    type Source = ItemSource<Pin<Box<S>>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemReader::source(Box::pin(self), &scan, true)
    }
}

/// An iterator as a stream that is always ready. It also marks the [`IntoSource`] of an `IntoIterator`.
pub struct ViaIterator<I>(I);

impl<I> Unpin for ViaIterator<I> {}

impl<I: Iterator> Stream for ViaIterator<I> {
    type Item = I::Item;

    #[inline(always)]
    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<I::Item>> {
        Poll::Ready(self.0.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T: InputType, C: Pick<T::Table>, I: IntoIterator<Item: Item<T::Item>>>
    IntoSource<T, C, ViaIterator<()>> for I
{
    type Source = ItemSource<ViaIterator<I::IntoIter>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemReader::source(ViaIterator(self.into_iter()), &scan, false)
    }
}
