//! Checks the value of a table's binding in terms that users know, before it is bound to its columns.

use table_core::InputType;

use super::IntoSource;

/// What a table of `T` can be bound to. `Via` is inferred, and only this crate implements it.
///
/// - a `Stream`, or anything with `IntoIterator`
/// - with the feature `tokio`, a `Receiver` or an `UnboundedReceiver` of tokio
/// - a [`DurableReceiver`](super::DurableReceiver), a [`Resumable`](super::Resumable) or a [`Source`](super::Source)
/// - a connector's builder
/// - another query, whose rows are named with `=> T`
///
/// An item is a `T`, a reference, `Box`, `Rc` or `Arc` of it, or a `Result` of any of these. For
/// changes, the table is bound as `Change<T>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give rows of `{T}`",
    label = "expected a `Stream`, an iterator, a `Vec` or a connector of `{T}`",
    note = "the items may be `{T}`, `&{T}`, `Box<{T}>`, `Arc<{T}>` or `Result<{T}, E>`",
    note = "for changes, as from `DebeziumJson` or a query that updates, bind the table as `Change<…>`",
    note = "another query must name its rows with `=> …`; a map or a `Lookup` needs a join `FOR SYSTEM_TIME AS OF`",
    note = "a `Receiver` of tokio needs a feature: `cargo add typed-table --features tokio`"
)]
pub trait RowsOf<T, Via>: Sized {
    /// Gives `self` back. If no `Via` fits, the result has no known type, so that the compiler says
    /// nothing of the hidden traits that it goes to next.
    #[doc(hidden)]
    fn checked(self) -> <Via as Inferred<Self>>::Value {
        <Via as Inferred<Self>>::pass(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, Via, I: IntoSource<T, (), Via>> RowsOf<T, Via> for I {}

/// Its `Value` is `V`, which the compiler knows only once it has inferred `Self`.
pub trait Inferred<V> {
    type Value;

    fn pass(value: V) -> Self::Value;
}

impl<Via, V> Inferred<V> for Via {
    type Value = V;

    fn pass(value: V) -> V {
        value
    }
}
