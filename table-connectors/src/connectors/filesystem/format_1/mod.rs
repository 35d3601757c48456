//! A table's files in a checkpoint of format 1.

mod decoders;
mod names;
mod recap;

use std::sync::Arc;

use names::Names;
pub use recap::{Recap, recap};
use table_core::connector::Options;
use table_core::persist::Persist;
use table_runtime::Result;
use table_runtime::io::source::format_1::Snapshot;
use table_runtime::io::source::{Saved, Scan};

use super::bookmark::Bookmark;
use super::table::FileTable;
use crate::codec::Codec;
use crate::framing::Framing;

/// The old bytes are the path, the files' names, the count of damaged records, and the decoder's state.
pub fn upgrade(
    table: Arc<FileTable>,
    options: &Options,
    scan: &Scan,
    framing: Framing,
) -> Result<impl Fn(&[u8]) -> Result<Snapshot> + Send + Sync + use<>> {
    let (format, columns) = (Codec::of(options)?.descriptor.name, scan.split()[0].to_vec());
    Ok(move |mut old: &[u8]| {
        let (root, names, damaged) =
            <(String, Names, u64)>::load(&mut old).ok_or_else(Saved::mismatch)?;
        let decoder = decoders::upgrade(format, &columns, &mut old);
        let decoder = decoder.filter(|_| old.is_empty()).ok_or_else(Saved::mismatch)?;
        // The enumerator refuses another path.
        let bookmark = if root == table.absolute_root() {
            names.upgrade(&table, &decoder, framing.line_ends())?
        } else {
            Bookmark::default()
        };
        let (mut snapshot, uncounted) = (Snapshot::default(), Vec::<u64>::new());
        (root, bookmark).store(&mut snapshot.enumerator);
        (uncounted, damaged).store(&mut snapshot.reader);
        snapshot.reader.extend(decoder);
        Ok(snapshot)
    })
}
