//! The Rust end of a graph.

use std::task::{Context, Poll};

use crate::state::OperatorState;
use table_core::{ChangeKind, Value};

use super::Cause;
use crate::checkpoint::Consumer;
use crate::flow::Receiver;
use crate::io::sink::Sink;
use crate::io::source::{AnySubsplit, Locality};
use crate::{Result, Summary};

/// The Rust end of a graph.
pub trait Output<R: Value>: Receiver<R> {
    /// Whether the graph is cut at its exchanges, so that rows go to workers and never get here.
    const IS_CUT: bool = false;

    const CONSUMER: Consumer = Consumer::User;

    /// In a graph that is cut, the place of the next message among those of its epoch.
    #[inline(always)]
    fn stamp(&self) -> u64 {
        0
    }

    /// Where this input's subsplits would be read, if it may hand any off now.
    #[inline(always)]
    fn workers(&self, _input: usize) -> Option<Locality> {
        None
    }

    fn hand_off(&mut self, _input: usize, _subsplit: AnySubsplit) {}

    /// Whether no more input should be read until the consumer has taken what is here.
    #[inline(always)]
    fn is_full(&self) -> bool {
        false
    }

    /// Whether rows wait for [`Output::poll_deliver`]. No input is read until they have gone.
    #[inline(always)]
    fn has_outgoing(&self) -> bool {
        false
    }

    #[inline(always)]
    fn poll_deliver(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// `None` if it has stored a row when it has taken it.
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        None
    }

    /// All the changes that follow from `cause` have been given.
    #[inline(always)]
    fn settle(&mut self, _cause: Cause) {}

    /// Whether the consumer has all changes so far, and no half of an update is held.
    fn is_settled(&self) -> bool {
        true
    }

    /// The query is one of a set, whose views change together. From now on its readers see changes only on [`Output::show`].
    fn hold(&mut self) {}

    fn show(&mut self) -> Result<()> {
        Ok(())
    }

    /// The job takes checkpoints. It is called before any row.
    fn keep_state(&mut self) {}

    fn state(&mut self) -> Option<&mut dyn OperatorState> {
        None
    }

    /// Adds the rows that it did not use.
    fn report(&self, _summary: &mut Summary) {}
}

/// The output of a job whose rows all go elsewhere.
pub struct Discard;

impl<R: Value> Receiver<R> for Discard {
    fn row(&mut self, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        Ok(())
    }
}

impl<R: Value> Output<R> for Discard {
    const CONSUMER: Consumer = Consumer::Nobody;
}
