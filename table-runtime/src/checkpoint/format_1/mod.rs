//! The migration from format 1, which release 0.1 wrote. No other module knows that format.

mod decimals;
mod file;

mod meanings;
mod operators;
mod values;

pub use decimals::*;
pub(super) use file::{PartFiles, VERSION, commit_part_files, load_contents};
pub(super) use meanings::describe_as_released;
pub use meanings::{Migration, ReleasedPart};
pub use operators::OperatorLayout;
use table_core::persist::Persist;

use super::{InputState, PartKind};
use crate::Result;
use crate::state::StateSchema;
use crate::state::saved::Snapshot;

/// `now` is the processing time, at which a new time to live starts.
pub(super) fn convert_operator(
    mut bytes: &[u8],
    (released, kind): (&'static ReleasedPart, PartKind),
    schemas: &[StateSchema],
    now: i64,
) -> Result<Snapshot> {
    if kind == PartKind::Result {
        // A view's rows were optional, and always there.
        bool::load(&mut bytes);
    }
    operators::convert(bytes, (released.layout, released.rescaling.as_ref()), schemas, now)
}

/// The bytes of an input as format 2 has them.
pub(super) fn convert_input(input: &mut InputState<'_>, bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut position, mut converted) = (bytes, Vec::new());
    // A source that could not rewind saved nothing. Any other mismatch is for `restore` to refuse.
    let (Some(flags @ (_, true)), true, Some(source)) =
        (<(bool, bool)>::load(&mut position), input.can_rewind(), &mut input.source)
    else {
        return Ok(bytes.into());
    };
    (flags, source.upgrade_format_1(position)?).store(&mut converted);
    Ok(converted)
}
