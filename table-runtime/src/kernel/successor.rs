//! The kernel of the planner's `Expr::in_place_of`.

use crate::Result;

/// The former expression is there only for the hash by which state is found in a checkpoint.
#[inline(always)]
pub fn in_place_of<T, U>(value: T, _former: impl FnOnce(()) -> Result<U>) -> T {
    value
}
