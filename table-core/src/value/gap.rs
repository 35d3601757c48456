//! Columns that a change leaves out, and that the earlier row of its key has.

use super::Value;
use crate::Datum;

/// What Debezium writes for a large value that an update has not changed, since PostgreSQL does not
/// log such a value again.
pub const PLACEHOLDER: &str = "__debezium_unavailable_value";

/// The same in an array of UUIDs: the version 3 UUID of that text.
const UUID_PLACEHOLDER: &str = "b68a35a7-17ad-35b3-af2a-ae46edb4545a";

/// How a change shows that it has no value for a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// By a form of [`PLACEHOLDER`].
    Placeholder,
    /// By NULL, or by zero or an empty value in a `NOT NULL` column, as a deletion by key does.
    Blank,
}

impl Gap {
    /// Whether this value of one column is such a gap.
    pub(super) fn is<V: Value>(self, value: V::Ref<'_>) -> bool {
        V::has_placeholder(value) || (self == Self::Blank && V::same(value, V::default().lend()))
    }
}

/// An array holds the placeholder as its only element, or holds one number for each of its bytes.
pub(super) fn is_array_placeholder<V: Value>(array: &[V]) -> bool {
    let is_like = |element: &V, test: &dyn Fn(&Datum) -> bool| {
        let mut data = Vec::new();
        element.clone().into_data(&mut data);
        data.first().is_some_and(test)
    };
    match array {
        [only] => {
            V::has_placeholder(only.lend())
                || is_like(only, &|datum| datum.as_str() == Some(UUID_PLACEHOLDER))
        }
        _ => {
            array.len() == PLACEHOLDER.len()
                && array.iter().zip(PLACEHOLDER.bytes()).all(|(element, byte)| {
                    is_like(element, &|datum| datum.as_f64() == Some(byte.into()))
                })
        }
    }
}
