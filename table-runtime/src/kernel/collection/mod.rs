//! Arrays and maps. A kernel that makes an array fills a buffer, whose strings it also reuses.

mod edit;
mod maps;
mod search;
mod sets;

pub use edit::*;
pub use maps::*;
pub use search::*;
pub use sets::*;
use table_core::Value;

/// An element of the type `V`, whether or not its array allows NULL.
pub trait Holds<V>: Value {
    fn held(&self) -> Option<&V>;
}

impl<V: Value> Holds<V> for V {
    #[inline(always)]
    fn held(&self) -> Option<&V> {
        Some(self)
    }
}

impl<V: Value> Holds<V> for Option<V> {
    #[inline(always)]
    fn held(&self) -> Option<&V> {
        self.as_ref()
    }
}

/// SQL's `=`, but NULL equals NULL.
#[inline]
fn equals<V: Value>(element: &impl Holds<V>, value: Option<V::Ref<'_>>) -> bool {
    element.held().map(V::lend) == value.map(V::reborrow)
}
