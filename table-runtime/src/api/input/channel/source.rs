//! Reads a channel, and confirms its rows as checkpoints cover them.

use std::marker::PhantomData;
use std::task::{Context, Poll, ready};

use table_core::InputType;

use super::DurableReceiver;
use super::queue::{Batch, Receipt};
use crate::Result;
use crate::api::input::{IntoSource, Item, Pick, Reading};
use crate::io::source::{Feed, Pulled, Scan, Source};
use crate::io::{Rewind, Saved};

pub struct ChannelSource<I, T, C> {
    receiver: DurableReceiver<I>,
    table: &'static str,
    /// The batch of which only some rows have been given.
    open: Option<Batch<I>>,
    /// Those of the batches since the last checkpoint.
    given: Vec<Receipt>,
    /// Those of the checkpoint that is being written.
    saved: Vec<Receipt>,
    reading: Reading,
    columns: PhantomData<fn(&T) -> C>,
}

/// Marks the [`IntoSource`] of a channel.
pub struct ViaChannel;

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table>, I: Item<T::Item>> IntoSource<T, C, ViaChannel>
    for DurableReceiver<I>
{
    type Source = ChannelSource<I, T, C>;

    fn into_source(self, scan: Scan) -> Self::Source {
        ChannelSource {
            receiver: self,
            table: scan.table,
            open: None,
            given: Vec::new(),
            saved: Vec::new(),
            reading: Reading::new(&scan),
            columns: PhantomData,
        }
    }
}

impl<T: InputType, C: Pick<T::Table>, I: Item<T::Item>> Source<C::Row> for ChannelSource<I, T, C> {
    fn poll_rows(
        &mut self,
        cx: &mut Context<'_>,
        feed: &mut impl Feed<C::Row>,
    ) -> Poll<Result<Pulled>> {
        loop {
            let batch = match &mut self.open {
                Some(batch) => batch,
                None => self.open.insert(ready!(self.receiver.0.poll_take(cx))),
            };
            if let Some(item) = batch.rows.next() {
                self.reading.give::<T, C>(item, feed)?;
            }
            let whole = self.open.take_if(|batch| batch.rows.len() == 0);
            self.given.extend(whole.map(|batch| batch.receipt));
            if !feed.wants_more() {
                return Poll::Ready(Ok(Pulled::Enough));
            }
        }
    }

    fn is_live(&self) -> bool {
        true
    }

    fn position(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }

    fn is_settled(&self) -> bool {
        self.open.is_none()
    }
}

/// It saves no bytes: the rows after a checkpoint were never confirmed, so none needs a replay.
impl<I, T, C> Rewind for ChannelSource<I, T, C> {
    fn save(&mut self, _: &mut Vec<u8>) {
        self.saved.append(&mut self.given);
    }

    fn restore(&mut self, Saved { bytes, .. }: Saved<'_>) -> Result<Option<()>> {
        Ok(bytes.is_empty().then_some(()))
    }

    fn commit(&mut self) {
        // A sender may have stopped waiting.
        self.saved.drain(..).for_each(|receipt| _ = receipt.send(()));
    }

    fn needing_checkpoints(&mut self) -> Option<&'static str> {
        Some(self.table)
    }

    fn abandon(&mut self) {
        self.receiver.0.close();
        (self.open, self.given, self.saved) = Default::default();
    }
}
