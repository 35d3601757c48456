//! The bounds of ranks.

use super::Fault;

/// The value of a parameter that counts rows or tiles.
pub fn at_least(count: i64, least: i64) -> Result<i64, Fault> {
    if count >= least {
        return Ok(count);
    }
    Err(Fault::new(format!("this must be at least {least}, and it is {count}")))
}
