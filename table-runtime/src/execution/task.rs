//! A job of any type.

use std::task::{Context, Poll};

use super::set::Member;
use crate::{Error, ErrorKind, Result, Summary};

/// The work of a [`Job`](crate::api::Job). Only this library implements it.
pub trait Task {
    #[doc(hidden)]
    fn poll_task(&mut self, cx: &mut Context<'_>) -> Poll<Result<Summary>>;

    /// Its one query, for a set that it is part of. It fails if that could not be made.
    #[doc(hidden)]
    fn member(&mut self) -> Result<Member<'_>> {
        Err(not_one_query())
    }

    /// Its set reads no more.
    #[doc(hidden)]
    fn end_results(&mut self) {}
}

pub(crate) fn not_one_query() -> Error {
    let cause =
        "a set takes only a script of one `INSERT` or one `STATEMENT SET`, and no other set";
    Error::new(ErrorKind::InvalidOption, cause)
}
