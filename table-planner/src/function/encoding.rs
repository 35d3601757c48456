//! Encodings, hashes and URLs.

use super::signature::Entry;

pub(super) fn entries() -> Vec<Entry> {
    Vec::new()
}
