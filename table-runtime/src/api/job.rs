//! A query or program that runs to its end.

use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

pub use crate::execution::Task;
use crate::execution::set::Member;
use crate::execution::{Execute, Output, OutputOf, Running};
use crate::io::background::block_on;
use crate::{Result, Summary};

/// A future that runs a query or a program to its end, on any executor. Dropping it stops it.
///
/// It gives the [`Summary`] of the run, or the first error. It is `Send` if the query's inputs are.
#[must_use = "a job does nothing until you `.await` it or call `.run_blocking()`"]
pub struct Job<T>(T);

impl<T: Task> Job<T> {
    pub(crate) fn new(task: T) -> Self {
        Self(task)
    }

    pub(super) fn into_inner(self) -> T {
        self.0
    }

    /// Runs the job on this thread, for programs without an executor.
    ///
    /// # Errors
    ///
    /// The first error of an input, an expression or a sink ends the job.
    pub fn run_blocking(mut self) -> Result<Summary> {
        block_on(&mut |cx| self.0.poll_task(cx))
    }
}

/// Nothing in a job is pinned in place: an input stream is pinned in a box of its own.
impl<T> Unpin for Job<T> {}

impl<T: Task> Future for Job<T> {
    type Output = Result<Summary>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll_task(cx)
    }
}

impl<T> std::fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

/// Only for outputs that are never full.
impl<P: Execute, O: Output<OutputOf<P>>> Task for Running<P, O> {
    fn poll_task(&mut self, cx: &mut Context<'_>) -> Poll<Result<Summary>> {
        ready!(self.poll_progress(cx))?;
        Poll::Ready(Ok(self.summary()))
    }

    fn member(&mut self) -> Result<Member<'_>> {
        self.as_member()
    }
}
