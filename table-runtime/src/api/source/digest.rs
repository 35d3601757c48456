//! What a checkpoint keeps of a stream or an iterator, to tell after a restart whether it gives the
//! same rows again.

use table_core::fingerprint;
use table_core::persist::Persist;
use table_core::{ChangeKind, Value};

use crate::io::source::Scan;

/// It does not depend on the order of the rows, which for a hash map differs from run to run.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Digest {
    /// A hash of the names and types of the columns that are read.
    pub columns: u64,
    /// How many items there are in all, if an iterator knows that.
    pub length: Option<u64>,
    /// How many have been read.
    pub items: u64,
    sum: u64,
    /// The hash of the first row, by which a live input is told from a replay at once.
    pub first: Option<u64>,
}

table_core::persist! {
    [] Digest { columns, length, items, sum, first }
}

impl Digest {
    pub fn new(scan: &Scan, length: Option<u64>) -> Self {
        let columns =
            scan.columns.iter().map(|(_, own)| format!("{} {},", own.name(), own.data_type()));
        Self {
            columns: fingerprint(columns.collect::<String>().as_bytes()),
            length,
            ..Self::default()
        }
    }

    pub fn has_same_rows(&self, other: &Self) -> bool {
        (self.columns, self.items, self.sum) == (other.columns, other.items, other.sum)
    }
}

/// Adds rows of the type `R` to a digest.
#[derive(Default)]
pub(super) struct Digester<R> {
    pub digest: Digest,
    row: R,
    bytes: Vec<u8>,
}

impl<R: Value> Digester<R> {
    pub fn new(digest: Digest) -> Self {
        Self { digest, ..Self::default() }
    }

    /// `None` stands for an item that is a watermark.
    #[inline(never)]
    pub fn add(&mut self, change: Option<(ChangeKind, R::Ref<'_>)>) {
        self.digest.items += 1;
        let Some((kind, row)) = change else { return };
        self.row.assign(row);
        self.bytes.clear();
        self.row.store(&mut self.bytes);
        kind.store(&mut self.bytes);
        // Hashed twice, so that small changes to two rows do not cancel out in the sum.
        let hash = fingerprint(&fingerprint(&self.bytes).to_be_bytes());
        self.digest.sum = self.digest.sum.wrapping_add(hash);
        self.digest.first.get_or_insert(hash);
    }
}
