//! A stream or an iterator as a source.
//!
//! Neither can rewind, but after a restart many give their rows again, as a `Vec` does. Rows that the
//! job has had are then passed over. Other rows in their place are refused, since the job's state and
//! results rest on the old ones.

use std::marker::PhantomData;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use table_core::persist::Persist;
use table_core::{InputType, Value};

use super::digest::{Digest, Digester};
use super::items::PollItem;
use super::{IntoSource, Item, Pick, Reading, ViaIterator, ViaStream};
use crate::Result;
use crate::checkpoint::refusal;
use crate::io::source::{
    Checkpointed, FixedSplits, JobStart, Positions, Properties, ReadStatus, ReaderOutput, Saved,
    Scan, SplitReader, SplitSource,
};

const OTHER_ROWS: &str = "it now gives other rows";
const OTHER_COLUMNS: &str =
    "the job now reads other columns of it, and cannot tell whether its rows are the same";
const IS_LIVE: &str = "it is now a live input";

type ItemSource<Items, T, C, R> = SplitSource<FixedSplits<()>, ItemReader<Items, T, C, R>>;

/// Reads the columns `C` of each `T` that `items` gives. They make a row `R`.
pub struct ItemReader<Items, T, C, R> {
    items: Items,
    reading: Reading,
    /// Before any row.
    blank: Digest,
    /// Of the rows of this run. `None` without checkpoints.
    digester: Option<Digester<R>>,
    earlier: Earlier,
    columns: PhantomData<fn(&T) -> C>,
}

/// What the checkpoint says of the rows of earlier runs.
#[derive(Clone, Copy)]
enum Earlier {
    /// Nothing that still counts.
    Nothing,
    /// The first items have been read, and are to be passed over.
    Begun(Digest),
    /// All have been read. A checkpoint need not have a digest of them.
    Ended { digest: Option<Digest>, has_job_finished: bool },
}

impl<T: InputType, C: Pick<T::Table>, Items: PollItem<Item: Item<T::Item>>>
    ItemReader<Items, T, C, C::Row>
{
    fn source(items: Items, scan: &Scan) -> ItemSource<Items, T, C, C::Row> {
        let (least, most) = items.size_hint();
        let length = (!Items::IS_LIVE && most == Some(least)).then_some(least as u64);
        let reader = Self {
            items,
            reading: Reading::new(scan),
            blank: Digest::new(scan, length),
            digester: None,
            earlier: Earlier::Nothing,
            columns: PhantomData,
        };
        let properties =
            Properties { is_live: Items::IS_LIVE, can_rewind: false, ..Properties::STORED };
        SplitSource::single((), reader, properties)
    }

    /// Takes items without giving them to the job, for as long as there are any and `goes_on`.
    fn poll_pass(
        &mut self,
        cx: &mut Context<'_>,
        goes_on: &dyn Fn(&Digest) -> bool,
    ) -> Poll<Result<Digest>> {
        let digester = self.digester.get_or_insert_with(|| Digester::new(self.blank));
        while goes_on(&digester.digest)
            && let Some(item) = ready!(self.items.poll_item(cx))
        {
            self.reading.pass::<T, C>(item, digester)?;
        }
        Poll::Ready(Ok(digester.digest))
    }

    /// Whether it has nothing but the rows with this digest. A stream may also have none at all.
    fn poll_is_replay(
        &mut self,
        cx: &mut Context<'_>,
        (old, may_be_empty): (Digest, bool),
    ) -> Poll<Result<bool>> {
        let goes_on = |new: &Digest| {
            new.items <= old.items
                && !(Items::IS_LIVE && new.first.is_some() && new.first != old.first)
        };
        self.poll_pass(cx, &goes_on)
            .map_ok(|new| new.has_same_rows(&old) || (may_be_empty && new.items == 0))
    }

    #[cold]
    fn pass_rows_read(&mut self, cx: &mut Context<'_>, old: Digest) -> Poll<Result<()>> {
        if !ready!(self.poll_pass(cx, &|new| new.items < old.items))?.has_same_rows(&old) {
            return Poll::Ready(Err(refusal(format!(
                "`{}` now starts with other rows than the {} that the job has read of it; give it \
                 the same rows in the same order, or remove the checkpoints to start anew",
                self.reading.table(),
                old.items
            ))));
        }
        self.earlier = Earlier::Nothing;
        Poll::Ready(Ok(()))
    }
}

impl<T: InputType, C: Pick<T::Table, Row = R>, R: Value, Items: PollItem<Item: Item<T::Item>>>
    SplitReader for ItemReader<Items, T, C, R>
{
    type Split = ();
    type Row = R;

    #[inline]
    fn poll_rows(
        &mut self,
        _: &mut [()],
        cx: &mut Context<'_>,
        output: &mut impl ReaderOutput<R>,
    ) -> Poll<Result<ReadStatus>> {
        if let Earlier::Begun(digest) = self.earlier {
            ready!(self.pass_rows_read(cx, digest))?;
        }
        while let Some(item) = ready!(self.items.poll_item(cx)) {
            self.reading.give_digested::<T, C>(item, self.digester.as_mut(), output)?;
            if !output.wants_more() {
                return Poll::Ready(Ok(ReadStatus::MoreAvailable));
            }
        }
        Poll::Ready(Ok(ReadStatus::Finished))
    }
}

impl<T: InputType, C: Pick<T::Table, Row = R>, R: Value, Items: PollItem<Item: Item<T::Item>>>
    Checkpointed for ItemReader<Items, T, C, R>
{
    fn open(&mut self, job: &JobStart) -> Result<()> {
        self.digester = job.takes_checkpoints.then(|| Digester::new(self.blank));
        Ok(())
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let digest = match self.earlier {
            Earlier::Nothing => self.digester.as_ref().map(|own| own.digest),
            Earlier::Begun(digest) => Some(digest),
            Earlier::Ended { digest, .. } => digest,
        };
        digest.iter().for_each(|digest| digest.store(out));
        Ok(())
    }

    fn restore(&mut self, saved: Saved<'_>, _: &mut Positions) -> Result<()> {
        let digest = Digest::load(&mut { saved.bytes });
        self.earlier = match (digest, self.blank.length) {
            _ if saved.had_ended => {
                Earlier::Ended { digest, has_job_finished: saved.has_job_finished }
            }
            (Some(old @ Digest { length: Some(all), items: items @ 1.., .. }), Some(length)) => {
                match length {
                    _ if length == all && old.columns == self.blank.columns => Earlier::Begun(old),
                    _ if length == all => return Err(refusal(OTHER_COLUMNS)),
                    _ => {
                        let cause = format!(
                            "the job has read {items} of its {all} rows, and it now has {length}; without that state, it reads all of those"
                        );
                        return Err(refusal(cause));
                    }
                }
            }
            _ => Earlier::Nothing,
        };
        Ok(())
    }

    fn poll_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        let Earlier::Ended { digest, has_job_finished } = self.earlier else {
            return Poll::Ready(Ok(None));
        };
        let unread = match digest {
            Some(old) => {
                match self.poll_is_replay(cx, (old, Items::IS_LIVE || has_job_finished))? {
                    Poll::Ready(true) => None,
                    Poll::Ready(false) if old.columns != self.blank.columns => Some(OTHER_COLUMNS),
                    Poll::Ready(false) => Some(OTHER_ROWS),
                    Poll::Pending if has_job_finished => Some(IS_LIVE),
                    Poll::Pending => return Poll::Pending,
                }
            }
            // The rows that it has now are those to compare with from here on.
            None if self.blank.length.is_some() => {
                let digest = Some(ready!(self.poll_pass(cx, &|_| true))?);
                self.earlier = Earlier::Ended { digest, has_job_finished };
                None
            }
            None => {
                let may_not_end = Items::IS_LIVE && self.items.size_hint().1.is_none();
                (has_job_finished && may_not_end).then_some(IS_LIVE)
            }
        };
        Poll::Ready(Ok(unread.map(str::to_owned)))
    }
}

impl<T: InputType, C: Pick<T::Table>, S: Stream<Item: Item<T::Item>>>
    IntoSource<T, C, ViaStream<()>> for S
{
    type Source = ItemSource<ViaStream<S>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemReader::source(ViaStream(Box::pin(self)), &scan)
    }
}

impl<T: InputType, C: Pick<T::Table>, I: IntoIterator<Item: Item<T::Item>>>
    IntoSource<T, C, ViaIterator<()>> for I
{
    type Source = ItemSource<ViaIterator<I::IntoIter>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemReader::source(ViaIterator(self.into_iter()), &scan)
    }
}
