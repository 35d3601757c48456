//! Functions of text. Positions and lengths count characters from 1, unless a kernel says otherwise.

mod build;
mod pad;
pub mod printf;
mod search;
mod slice;

pub use build::*;
pub use pad::*;
pub use search::*;
pub use slice::*;

use super::Fault;

/// The most bytes that a function which multiplies its input may give.
const MAX_RESULT: usize = 256 << 20;

/// Refuses a result of this many bytes before any memory is asked for.
#[inline]
pub(super) fn check_size(bytes: usize) -> Result<(), Fault> {
    if bytes <= MAX_RESULT {
        Ok(())
    } else {
        Err(Fault::new(format!("the result would be longer than {} MiB", MAX_RESULT >> 20)))
    }
}

#[inline]
fn magnitude(number: i64) -> usize {
    number.unsigned_abs().try_into().unwrap_or(usize::MAX)
}

/// Makes `array` hold these texts, in the strings that it already has.
pub(super) fn refill<'a, 't>(
    array: &'a mut Vec<Option<String>>,
    texts: impl Iterator<Item = Option<&'t str>>,
) -> &'a [Option<String>] {
    let mut count = 0;
    for text in texts {
        match array.get_mut(count) {
            Some(element) => table_core::Value::assign(element, text),
            None => array.push(text.map(str::to_owned)),
        }
        count += 1;
    }
    &array[..count]
}
