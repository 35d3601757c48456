//! The sender of a tokio channel as a sink.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, SinkType, Value};
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::mpsc::{Sender, UnboundedSender};

use super::{IntoSink, Target, failed};
use crate::api::shape::{Always, Shape};
use crate::io::sink::{Flush, Guarantee, Sink};
use crate::io::source::Scan;
use crate::{Error, Result};

/// Tokio's own error holds the item, and so is not always `Sync`.
pub struct Closed;

/// The send of an item that has found the channel full.
type Waiting = Pin<Box<dyn Future<Output = Result<(), Closed>> + Send>>;

/// Either kind of sender.
pub trait Channel<Item> {
    fn start_send(&self, item: Item) -> Result<Option<Waiting>, Closed>;
}

impl<Item: Send + 'static> Channel<Item> for Sender<Item> {
    fn start_send(&self, item: Item) -> Result<Option<Waiting>, Closed> {
        match self.try_send(item) {
            Ok(()) => Ok(None),
            Err(TrySendError::Closed(_)) => Err(Closed),
            Err(TrySendError::Full(item)) => {
                let sender = self.clone();
                Ok(Some(Box::pin(async move { sender.send(item).await.map_err(|_| Closed) })))
            }
        }
    }
}

impl<Item> Channel<Item> for UnboundedSender<Item> {
    fn start_send(&self, item: Item) -> Result<Option<Waiting>, Closed> {
        self.send(item).map(|()| None).map_err(|_| Closed)
    }
}

pub struct Sending<S> {
    /// It is dropped after the last row, which ends the channel unless there are other senders.
    sender: Option<S>,
    waiting: Option<Waiting>,
    table: &'static str,
}

pub struct ViaTokio;

#[diagnostic::do_not_recommend]
impl<Item, Form, S: Channel<Item>> IntoSink<Item, Form, ViaTokio> for S {
    type Target = Sending<S>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Sending { sender: Some(self), waiting: None, table: scan.table }
    }
}

impl<S> Sending<S> {
    #[cold]
    fn closed(&self) -> Error {
        failed(self.table, "the channel is closed".into())
    }
}

impl<S> Sink for Sending<S> {
    /// A row that has been sent may still wait in the channel.
    fn guarantee(&self) -> Guarantee {
        Guarantee::Unknown
    }

    #[inline]
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let Some(send) = &mut self.waiting else { return Poll::Ready(Ok(())) };
        let sent = ready!(send.as_mut().poll(cx));
        self.waiting = None;
        Poll::Ready(sent.map_err(|Closed| self.closed()))
    }

    #[inline]
    fn poll_flush(&mut self, cx: &mut Context<'_>, _: Flush) -> Poll<Result<()>> {
        self.poll_room(cx)
    }
}

impl<T: SinkType, R: Value, S: Channel<T::Item>> Target<T, R> for Sending<S>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    #[inline]
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let item = T::item(kind, Always::<T::Table>::own(row)?);
        let started = self.sender.as_ref().ok_or(Closed).and_then(|sender| sender.start_send(item));
        self.waiting = started.map_err(|Closed| self.closed())?;
        Ok(())
    }

    fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.poll_room(cx).map_ok(|()| self.sender = None)
    }
}
