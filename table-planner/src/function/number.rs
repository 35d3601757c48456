//! Functions of numbers.

use super::signature::Entry;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}
