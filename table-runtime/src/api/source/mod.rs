//! Rust values as the inputs of a query.

mod blocking;
mod channel;
mod digest;
mod item_source;
mod items;
mod pick;
mod position;
mod query;
mod replay;
mod resumable;
mod rows_of;
#[cfg(feature = "tokio")]
mod tokio;
mod values;

pub(crate) use blocking::ReadAhead;
pub use blocking::Source;
pub(crate) use channel::ViaChannel;
pub use channel::{DurableReceiver, DurableSender, durable_channel};
use item_source::ViaIterator;
pub(crate) use item_source::ViaStream;
pub use items::Item;
pub(crate) use items::{Reading, input_error};
pub(crate) use pick::Unreadable;
pub use pick::{At, AtOrDefault, OrWhole, Pick};
pub use position::Position;
pub use query::{QueryOf, bind_query};
pub(crate) use query::{ViaChanges, ViaQuery};
pub use resumable::Resumable;
pub use rows_of::{Inferred, RowsOf};
use table_core::{InputType, Lend, ToSql, Value};
pub use values::Values;

use crate::io::source::{AsSplitSource, Scan};
use crate::{Error, ErrorKind, Result};

/// Something that gives rows of the table `T`, of which the query reads the columns `C`.
///
/// `Via` is inferred. It keeps the implementations for streams and iterators apart. [`RowsOf`] has the message for a mistake.
#[doc(hidden)]
pub trait IntoSource<T: InputType, C: Pick<T::Table>, Via> {
    type Source: AsSplitSource<C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source;
}

/// Turns the value of a binding into a source.
pub fn bind<T: InputType, C: Pick<T::Table>, Via, I: IntoSource<T, C, Via>>(
    input: I,
    scan: Scan,
) -> I::Source {
    input.into_source(scan)
}

/// The `Via` of an input that is known to end.
#[diagnostic::on_unimplemented(
    message = "batch mode needs inputs that end, and this one may not",
    label = "this is unbounded",
    note = "collect a `Stream` into a `Vec` first, give a connector an end, or run the query as a stream, without `batch`"
)]
pub trait Ends {}

#[diagnostic::do_not_recommend]
impl Ends for ViaIterator<()> {}

/// As [`bind`], in batch mode.
pub fn bind_bounded<T: InputType, C: Pick<T::Table>, Via: Ends, I: IntoSource<T, C, Via>>(
    input: I,
    scan: Scan,
) -> I::Source {
    input.into_source(scan)
}

/// Takes the value of a binding across its bridge.
pub fn parameter<S: Value, T: ToSql<S>>(name: &'static str, value: &T) -> Result<S> {
    value.to_sql().map(Lend::into_value).map_err(|error| {
        Error::new(ErrorKind::Bridge, format!("parameter `{name}`: {error}"))
            .with_value(error.value())
    })
}
