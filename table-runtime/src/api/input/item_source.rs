//! A stream or an iterator as a source.
//!
//! Neither can rewind, but after a restart many give their rows again, as a `Vec` does. Rows that the
//! job has had are then passed over. Other rows in their place are refused, since the job's state and
//! results rest on the old ones.

use std::marker::PhantomData;
use std::task::{Context, Poll, Waker, ready};

use futures_core::Stream;
use table_core::persist::Persist;
use table_core::{InputType, Value};

use super::digest::{Digest, Digester};
use super::items::PollItem;
use super::{IntoSource, Item, Pick, Reading, ViaIterator, ViaStream};
use crate::Result;
use crate::checkpoint::{refusal, unread_input};
use crate::io::source::{Feed, JobStart, Pulled, Scan, Source};
use crate::io::{Rewind, Saved};

const OTHER_ROWS: &str = "it now gives other rows";
const OTHER_COLUMNS: &str =
    "the job now reads other columns of it, and cannot tell whether its rows are the same";
const IS_LIVE: &str = "it is now a live input";

/// Reads the columns `C` of each `T` that `items` gives. They make a row `R`.
pub struct ItemSource<Items, T, C, R> {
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
    /// All have been read. Format 1 has no digest of them.
    Ended { digest: Option<Digest>, has_job_finished: bool, is_being_compared: bool },
}

impl<T: InputType, C: Pick<T::Table>, Items: PollItem<Item: Item<T::Item>>>
    ItemSource<Items, T, C, C::Row>
{
    fn new(items: Items, scan: &Scan) -> Self {
        let (least, most) = items.size_hint();
        let length = (!Items::IS_LIVE && most == Some(least)).then_some(least as u64);
        Self {
            items,
            reading: Reading::new(scan),
            blank: Digest::new(scan, length),
            digester: None,
            earlier: Earlier::Nothing,
            columns: PhantomData,
        }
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
    Source<R> for ItemSource<Items, T, C, R>
{
    #[inline]
    fn poll_rows(&mut self, cx: &mut Context<'_>, feed: &mut impl Feed<R>) -> Poll<Result<Pulled>> {
        if let Earlier::Begun(digest) = self.earlier {
            ready!(self.pass_rows_read(cx, digest))?;
        }
        while let Some(item) = ready!(self.items.poll_item(cx)) {
            self.reading.give_digested::<T, C>(item, self.digester.as_mut(), feed)?;
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
        Poll::Ready(Ok(Pulled::End))
    }

    fn is_live(&self) -> bool {
        Items::IS_LIVE
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }
}

impl<T: InputType, C: Pick<T::Table, Row = R>, R: Value, Items: PollItem<Item: Item<T::Item>>>
    Rewind for ItemSource<Items, T, C, R>
{
    fn prepare(&mut self, start: &JobStart) -> Result<()> {
        self.digester = start.takes_checkpoints.then(|| Digester::new(self.blank));
        Ok(())
    }

    fn is_position(&self) -> bool {
        false
    }

    fn save(&mut self, out: &mut Vec<u8>) {
        let digest = match self.earlier {
            Earlier::Nothing => self.digester.as_ref().map(|own| own.digest),
            Earlier::Begun(digest) => Some(digest),
            Earlier::Ended { digest, .. } => digest,
        };
        digest.iter().for_each(|digest| digest.store(out));
    }

    fn restore(&mut self, saved: Saved<'_>) -> Result<Option<()>> {
        let digest = Digest::load(&mut { saved.bytes });
        self.earlier = match (digest, self.blank.length) {
            _ if saved.had_ended => Earlier::Ended {
                digest,
                has_job_finished: saved.has_job_finished,
                is_being_compared: false,
            },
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
        Ok(Some(()))
    }

    fn news(&mut self) -> Result<Option<String>> {
        let Earlier::Ended { digest, has_job_finished, .. } = self.earlier else { return Ok(None) };
        let cx = &mut Context::from_waker(Waker::noop());
        let ended = |digest, is_being_compared| Earlier::Ended {
            digest,
            has_job_finished,
            is_being_compared,
        };
        let news = match digest {
            Some(old) => {
                match self.poll_is_replay(cx, (old, Items::IS_LIVE || has_job_finished))? {
                    Poll::Ready(true) => None,
                    Poll::Ready(false) if old.columns != self.blank.columns => Some(OTHER_COLUMNS),
                    Poll::Ready(false) => Some(OTHER_ROWS),
                    Poll::Pending if has_job_finished => Some(IS_LIVE),
                    Poll::Pending => {
                        self.earlier = ended(digest, true);
                        None
                    }
                }
            }
            // The rows that it has now are those to compare with from here on.
            None if self.blank.length.is_some() => {
                if let Poll::Ready(now) = self.poll_pass(cx, &|_| true)? {
                    self.earlier = ended(Some(now), false);
                }
                None
            }
            None => {
                let may_not_end = Items::IS_LIVE && self.items.size_hint().1.is_none();
                (has_job_finished && may_not_end).then_some(IS_LIVE)
            }
        };
        Ok(news.map(str::to_owned))
    }

    fn poll_no_news(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if let Earlier::Ended { digest: Some(old), has_job_finished, is_being_compared: true } =
            self.earlier
        {
            if !ready!(self.poll_is_replay(cx, (old, true)))? {
                return Poll::Ready(Err(unread_input(self.reading.table(), OTHER_ROWS)));
            }
            self.earlier =
                Earlier::Ended { digest: Some(old), has_job_finished, is_being_compared: false };
        }
        Poll::Ready(Ok(()))
    }

    fn unrewindable(&mut self) -> Vec<&'static str> {
        if matches!(self.earlier, Earlier::Ended { .. }) {
            Vec::new()
        } else {
            vec![self.reading.table()]
        }
    }
}

impl<T: InputType, C: Pick<T::Table>, S: Stream<Item: Item<T::Item>>>
    IntoSource<T, C, ViaStream<()>> for S
{
    type Source = ItemSource<ViaStream<S>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemSource::new(ViaStream(Box::pin(self)), &scan)
    }
}

impl<T: InputType, C: Pick<T::Table>, I: IntoIterator<Item: Item<T::Item>>>
    IntoSource<T, C, ViaIterator<()>> for I
{
    type Source = ItemSource<ViaIterator<I::IntoIter>, T, C, C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ItemSource::new(ViaIterator(self.into_iter()), &scan)
    }
}
