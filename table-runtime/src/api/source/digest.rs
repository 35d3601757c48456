//! What a checkpoint keeps of a stream or an iterator, to tell after a restart whether it gives the
//! same rows again.

use table_core::persist::Persist;
use table_core::{ChangeKind, Ref, Value, fingerprint};

use crate::Result;
use crate::flow::Watermark;
use crate::io::source::{ReaderOutput, Scan};

/// A hash of rows. It does not depend on their order, which for a hash map differs from run to run.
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

    fn add_row(&mut self, bytes: &[u8]) {
        // Hashed twice, so that small changes to two rows do not cancel out in the sum.
        let hash = fingerprint(&fingerprint(bytes).to_be_bytes());
        self.items += 1;
        self.sum = self.sum.wrapping_add(hash);
        self.first.get_or_insert(hash);
    }

    pub fn add_watermark(&mut self) {
        self.items += 1;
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

    #[inline(never)]
    pub fn add_row(&mut self, kind: ChangeKind, row: Ref<'_, R>) {
        self.row.assign(row);
        self.bytes.clear();
        self.row.store(&mut self.bytes);
        kind.store(&mut self.bytes);
        self.digest.add_row(&self.bytes);
    }
}

/// For items that the job has already had.
impl<R: Value> ReaderOutput<R> for Digester<R> {
    fn push(&mut self, kind: ChangeKind, row: Ref<'_, R>) -> Result<()> {
        self.add_row(kind, row);
        Ok(())
    }

    fn push_watermark(&mut self, _: Watermark) -> Result<()> {
        self.digest.add_watermark();
        Ok(())
    }
}
