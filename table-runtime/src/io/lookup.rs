//! What a lookup join asks of its table.

use std::task::{Context, Poll};

use table_core::Value;

use crate::Result;

/// Gives the rows `R` of each key `K`, in the order of the requests.
pub trait LookupTable<K: Value, R: Value> {
    /// Answers for as long as it can and the joins [want more](LookupContext::wants_more). Only in
    /// the second case is it `Ready`.
    fn poll_answers(
        &mut self,
        cx: &mut Context<'_>,
        joins: &mut impl LookupContext<K, R>,
    ) -> Poll<Result<()>>;

    /// How many requests it can work on at once.
    fn concurrency(&self) -> usize {
        1
    }
}

/// A table that could not be made fails when it is first asked.
impl<K: Value, R: Value, T: LookupTable<K, R>> LookupTable<K, R> for Result<T> {
    fn poll_answers(
        &mut self,
        cx: &mut Context<'_>,
        joins: &mut impl LookupContext<K, R>,
    ) -> Poll<Result<()>> {
        self.as_mut().map_err(|error| error.clone())?.poll_answers(cx, joins)
    }

    fn concurrency(&self) -> usize {
        self.as_ref().map_or(1, T::concurrency)
    }
}

/// The number of one of the joins that read a table.
pub type JoinIndex = usize;

/// The joins, as their table sees them.
pub trait LookupContext<K: Value, R: Value> {
    fn next_request(&mut self) -> Option<(JoinIndex, K)>;

    /// Answers the oldest open request of this join.
    fn answer(
        &mut self,
        join: JoinIndex,
        rows: impl FnOnce(&mut dyn FnMut(R::Ref<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<()>;

    fn wants_more(&self) -> bool;

    /// The processing time, in milliseconds.
    fn now(&self) -> i64;

    /// For how many milliseconds in all the job has had nothing to do.
    fn waited(&self) -> i64;

    /// Asks to be polled again by this time.
    fn set_deadline(&mut self, time: Option<i64>);
}
