//! The migration from format 1, which release 0.1 wrote. No other module knows that format.

mod decimals;
mod file;

mod meanings;
mod operators;
mod values;

use std::borrow::Cow;

pub use decimals::*;
pub(super) use file::{PartFiles, VERSION, commit_part_files, load_contents};
pub(super) use meanings::describe_as_released;
pub use meanings::{Migration, ReleasedPart};
pub use operators::OperatorLayout;
use table_core::persist::Persist;
use values::ValueReader;

use super::manifest::Format;
use super::{JobParts, PartState};
use crate::Result;

/// The bytes of a part as format 2 has them.
pub(super) fn convert<'a>(
    job: &mut dyn JobParts,
    part: usize,
    format: &Format,
    bytes: &'a [u8],
) -> Result<Cow<'a, [u8]>> {
    let (released, now) =
        (job.outline().migration.part(part), job.now().map_or(0, |now| now.millis()));
    let (Format::One(_), Some(released), Some(holder)) = (format, released, job.part_state(part))
    else {
        return Ok(bytes.into());
    };
    let (rescaling, mut converted) = (released.rescaling.as_ref(), Vec::new());
    match holder {
        PartState::Operator(mut operator) => {
            operators::convert(bytes, (released.layout, rescaling), &operator.schemas(), now)?
                .write(&mut converted);
        }
        PartState::Output(view) if rescaling.is_some() => {
            let mut values = ValueReader { bytes, rescaling, missing_stamp: None };
            values.copy(view.shape(), None, &mut converted)?;
        }
        PartState::Output(_) => return Ok(bytes.into()),
        PartState::Input(mut input) => {
            let mut position = bytes;
            // A source that could not rewind saved nothing. Any other mismatch is for `restore` to refuse.
            let (Some(flags @ (_, true)), true, Some(source)) =
                (<(bool, bool)>::load(&mut position), input.can_rewind(), input.source)
            else {
                return Ok(bytes.into());
            };
            (flags, source.upgrade_format_1(position)?).store(&mut converted);
        }
    }
    Ok(converted.into())
}
