//! What a subquery in an expression must keep to.

use super::Fault;

/// The value of a subquery that has this many rows.
#[inline]
pub fn single<T>(value: T, rows: i64) -> Result<T, Fault> {
    if rows > 1 { Err(Fault::new("the subquery has more than one row")) } else { Ok(value) }
}
