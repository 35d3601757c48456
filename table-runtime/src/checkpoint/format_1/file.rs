//! The one file of a checkpoint in format 1, which also lists the part files that it commits.

use std::fs;
use std::path::Path;

use table_core::persist::Persist;

use super::meanings::tag;
use crate::Result;
use crate::checkpoint::manifest::{Contents, Format, Heading, SavedPart};
use crate::checkpoint::outputs::Outputs;
use crate::io::Disk;

pub(in crate::checkpoint) const VERSION: u32 = 1;

/// Each part file's hidden and final path.
pub(in crate::checkpoint) type PartFiles = Vec<(String, String)>;

pub(in crate::checkpoint) fn load_contents(body: &mut &[u8]) -> Option<Contents> {
    let (sinks, has_finished, part_files, schedule, count) = <(_, _, _, _, usize)>::load(body)?;
    Some(Contents {
        format: Format::One(part_files),
        outputs: Outputs { sinks, ..Outputs::default() },
        has_finished,
        schedule,
        parts: (0..count).map(|_| load_part(body)).collect::<Option<_>>()?,
        ..Contents::default()
    })
}

fn load_part(body: &mut &[u8]) -> Option<SavedPart> {
    let (identity, place, description, is_essential, sink) = <(_, _, String, _, _)>::load(body)?;
    let (tag, carried) = (tag(&description), Vec::new());
    let positions = Option::<String>::is_none(&sink).then(Vec::new);
    let heading = Heading {
        identity,
        place,
        tag,
        description,
        is_essential,
        sink,
        carried,
        aggregates: Vec::new(),
        filters: Vec::new(),
    };
    Some(SavedPart { heading, state: Vec::load(body)?, blob: None, positions, tally: None })
}

/// Gives the part files of a checkpoint in format 1 their final names, if its job ended before that.
/// The checkpoint does not say whose they are, so no sink can commit them.
pub(in crate::checkpoint) fn commit_part_files(format: &Format, disk: &Disk) -> Result<()> {
    let Format::One(part_files) = format else { return Ok(()) };
    for (hidden, complete) in part_files {
        if !matches!(fs::exists(hidden), Ok(false)) {
            disk.rename(hidden.as_ref(), complete.as_ref())?;
        }
        let directory = Path::new(complete).parent().filter(|directory| directory.is_dir());
        directory.map_or(Ok(()), |directory| disk.sync_directory(directory))?;
    }
    Ok(())
}
