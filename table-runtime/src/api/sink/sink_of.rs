//! Turns the value of a sink's binding into a [`Target`](super::Target).
#![expect(refining_impl_trait, reason = "generated code needs each target's own type")]

use table_core::SinkType;

use super::async_callback::{AsyncCallback, Call, call};
use super::outlet::SharedSink;
use super::{IntoSink, Outcome};
use crate::io::source::Scan;

/// What the table of an `INSERT` can be bound to, if its items are `T`. `Via` is inferred, and only
/// this crate implements it.
///
/// - a closure that takes an item, and returns nothing or a `Result<(), E>`
/// - an `async move` closure of the same kind, which owns all that it captures
/// - an [`AsyncSink`](super::AsyncSink), a [`TwoPhaseSink`](super::TwoPhaseSink) or a blocking [`Sink`](super::Sink)
/// - a `futures::Sink`, which a `&mut Vec` is
/// - with the feature `tokio`, a `Sender` or an `UnboundedSender` of tokio
/// - a connector's builder
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not take items of `{T}`",
    label = "expected an `AsyncSink`, a `futures::Sink`, a `&mut Vec`, a closure or a connector",
    note = "a closure, which may be `async move`, takes one `{T}`, and returns nothing or a `Result<(), E>`",
    note = "a `Sender` of tokio needs a feature: `cargo add typed-table --features tokio`",
    note = "for another sender, write `|row| sender.send(row)`, or `async move |row| sender.send(row).await`",
    note = "a connector takes `Change<…>` only if it can store changes, as with `DebeziumJson` or `UpsertKafka`"
)]
pub trait SinkOf<T, Via> {
    /// The target of an async closure has no name, so this cannot give an associated type.
    #[doc(hidden)]
    fn bind(self, scan: Scan) -> impl Sized;
}

pub struct ViaTarget<Via>(Via);

#[diagnostic::do_not_recommend]
impl<T: SinkType, Via, I: IntoSink<T::Item, T::Form, Via>> SinkOf<T, ViaTarget<Via>> for I {
    fn bind(self, scan: Scan) -> SharedSink<T, I::Target> {
        SharedSink::new(self.into_target(scan))
    }
}

pub struct ViaAsyncClosure<Item, O>(Item, O);

#[diagnostic::do_not_recommend]
impl<T, Item, F, O> SinkOf<T, ViaAsyncClosure<Item, O>> for F
where
    T: SinkType<Item = Item>,
    F: AsyncFnMut(Item) -> O,
    O: Outcome,
{
    fn bind(self, scan: Scan) -> SharedSink<T, AsyncCallback<F, Item, impl Call<F>>> {
        SharedSink::new(AsyncCallback::new(self, call, scan.table))
    }
}
