//! The one file of a checkpoint in format 1, which also lists the part files that it commits.

use std::fs;
use std::path::Path;

use table_core::persist::{Persist, load_bytes};

use super::meanings::load_heading;
use crate::Result;
use crate::checkpoint::manifest::{Contents, Format, Manifest, malformed};
use crate::checkpoint::outputs::Outputs;
use crate::io::Disk;

pub(in crate::checkpoint) const VERSION: u32 = 1;

/// The file's start: the `INSERT`s, whether the job has finished, and each part file's hidden and
/// final path.
type Start = (Vec<(String, u64)>, bool, Vec<(String, String)>);

pub(in crate::checkpoint) fn contents(mut body: &[u8]) -> Option<Contents<&[u8]>> {
    let ((sinks, has_finished, _), schedule, count) = <(Start, _, usize)>::load(&mut body)?;
    let parts = (0..count)
        .map(|_| load_heading(&mut body).zip(load_bytes(&mut body)))
        .collect::<Option<_>>()?;
    body.is_empty().then(|| Contents {
        format: Format::One,
        outputs: Outputs { sinks, ..Outputs::default() },
        has_finished,
        schedule,
        parts,
        ..Contents::default()
    })
}

/// Gives the part files of a checkpoint in format 1 their final names, if its job ended before that.
/// The checkpoint does not say whose they are, so no sink can commit them.
pub(in crate::checkpoint) fn commit_part_files(manifest: &Manifest, disk: &Disk) -> Result<()> {
    if manifest.version != VERSION {
        return Ok(());
    }
    let (_, _, renames) = Start::load(&mut manifest.body()).ok_or_else(malformed)?;
    for (hidden, complete) in &renames {
        if !matches!(fs::exists(hidden), Ok(false)) {
            disk.rename(hidden.as_ref(), complete.as_ref())?;
        }
        let directory = Path::new(complete).parent().filter(|directory| directory.is_dir());
        directory.map_or(Ok(()), |directory| disk.sync_directory(directory))?;
    }
    Ok(())
}
