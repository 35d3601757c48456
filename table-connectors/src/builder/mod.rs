//! What the builders of connectors and formats share. A builder only gathers the options that a
//! script would write.

mod format;

use std::marker::PhantomData;

pub use format::{Format, FormatCode, Reads, Writes};
pub(crate) use format::{conventions, format_builder};
use table_runtime::api::source::Ends;

/// Says of a connector that its table ends, so that batch mode can read it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Bounded;

/// Says of a connector that its table may never end.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Unbounded;

/// The `Via` of a connector that is [`Bounded`] or [`Unbounded`].
pub struct ViaConnector<End>(PhantomData<End>);

#[diagnostic::do_not_recommend]
impl Ends for ViaConnector<Bounded> {}

/// Declares the methods of a builder that each set one option.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($($value:ident: $ty:ty)?) => $with:ident($key:expr, $text:expr);)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self $(, $value: $ty)?) -> Self {
            self.options = self.options.$with($key, $text);
            self
        }
    )*};
}
pub(crate) use setters;
