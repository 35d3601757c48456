//! Functions that choose between their arguments.

use super::signature::{ANY, Entry};
use super::unify;
use crate::expr::Expr;

pub(super) fn entries() -> Vec<Entry> {
    vec![
        Entry::new("COALESCE(value, …)", "the first value that is not NULL", &[ANY], |call| {
            let mut values = unify(call.arguments, "the arguments of `COALESCE`", call.context)?;
            Ok(Expr::coalesce(values.remove(0), values))
        })
        .variadic(),
    ]
}
