//! Values as the keys of a `BTreeMap`.

use std::cmp::Ordering;

use table_core::Value;

/// Orders a value by [`Value::order`].
#[derive(Clone, Default)]
pub struct Ordered<V>(pub V);

impl<V: Value> Ord for Ordered<V> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        V::order(self.0.lend(), other.0.lend())
    }
}

impl<V: Value> PartialOrd for Ordered<V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: Value> PartialEq for Ordered<V> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<V: Value> Eq for Ordered<V> {}

table_core::persist! {
    [V: Value] Ordered<V> { 0 }
}
