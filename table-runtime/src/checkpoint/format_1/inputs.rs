//! An input of format 1. Each source that can rewind knows its own old layout.

use table_core::persist::Persist;

use crate::Result;
use crate::checkpoint::InputState;

/// Returns the input's bytes in format 2.
pub(crate) fn upgrade_input(mut input: InputState<'_>, old: &[u8]) -> Result<Vec<u8>> {
    let (mut position, mut new) = (old, Vec::new());
    match (<(bool, bool)>::load(&mut position), input.can_rewind(), input.source) {
        (Some(flags @ (_, true)), true, Some(source)) => {
            flags.store(&mut new);
            source.upgrade_format_1(position, &mut new).map(|()| new)
        }
        // A source that could not rewind saved nothing. Any other mismatch is for `restore` to refuse.
        _ => Ok(old.to_vec()),
    }
}
