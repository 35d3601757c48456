//! Rust values as the inputs of a query.

mod items;
mod pick;
mod values;

pub use items::{Item, ViaIterator, ViaStream};
pub use pick::{At, Pick};
pub use values::Values;

use crate::source::{Scan, Source};

/// Something that gives rows of the table `T`, of which the query reads the columns `C`.
///
/// `Via` is inferred. It keeps the implementations for streams and iterators apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give rows of `{T}`",
    label = "expected a `Stream`, an iterator, a `Vec` or a connector of `{T}`",
    note = "the items may be `{T}`, `&{T}`, `Box<{T}>`, `Arc<{T}>` or `Result<{T}, E>`"
)]
pub trait IntoSource<T, C: Pick<T>, Via> {
    type Source: Source<C::Row>;

    fn into_source(self, scan: Scan) -> Self::Source;
}

/// Turns the value of a binding into a source.
pub fn bind<T, C: Pick<T>, Via, I: IntoSource<T, C, Via>>(input: I, scan: Scan) -> I::Source {
    input.into_source(scan)
}
