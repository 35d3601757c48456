//! The migration from format 1, which release 0.1 wrote. No other module knows that format.

mod decimals;
mod file;
mod inputs;
mod meanings;
mod operators;
mod values;

use std::borrow::Cow;

pub use decimals::*;
pub(super) use file::{VERSION, commit_part_files, contents};
pub(super) use meanings::describe_as_released;
pub use meanings::{Migration, ReleasedPart};
pub use operators::OperatorLayout;
use values::ValueReader;

use super::{Format, JobParts, PartState};
use crate::Result;

/// The bytes of a part as format 2 has them.
pub(super) fn convert<'a>(
    job: &mut dyn JobParts,
    part: usize,
    format: Format,
    bytes: &'a [u8],
) -> Result<Cow<'a, [u8]>> {
    let (released, now) =
        (job.outline().migration.part(part), job.now().map_or(0, |now| now.millis()));
    let (Format::One, Some(released), Some(holder)) = (format, released, job.part_state(part))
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
            ValueReader { bytes, rescaling, missing_stamp: None }.copy(
                view.shape(),
                None,
                &mut converted,
            )?;
        }
        PartState::Output(_) => return Ok(bytes.into()),
        PartState::Input(input) => converted = inputs::upgrade_input(input, bytes)?,
    }
    Ok(converted.into())
}
