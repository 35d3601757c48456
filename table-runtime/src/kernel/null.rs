//! NULL, and logic with three values.

use super::Fault;

/// Fails with `cause` for a NULL that the type does not allow.
#[inline(always)]
pub fn require<T>(value: Option<T>, cause: &'static str) -> Result<T, Fault> {
    value.ok_or_else(|| Fault::new(cause))
}

#[inline(always)]
pub fn is_true(value: Option<bool>) -> bool {
    value == Some(true)
}

#[inline(always)]
pub fn is_false(value: Option<bool>) -> bool {
    value == Some(false)
}

/// Folds one more operand into an `AND` (`decisive` is false) or an `OR` (it is true). Returns
/// whether that settles the result, so that the other operands need not be evaluated.
#[inline(always)]
pub fn settles(result: &mut Option<bool>, decisive: bool, operand: Option<bool>) -> bool {
    if operand != Some(!decisive) {
        *result = operand;
    }
    operand == Some(decisive)
}
