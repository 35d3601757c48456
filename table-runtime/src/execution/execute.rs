//! A graph with its inputs, as the driver uses it.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::graph::Graph;
use super::{InputStatus, Output, Turn};
use crate::checkpoint::InputState;
use crate::io::Staging;
use crate::io::control::{Controls, Link};
use crate::io::sink::Flush;
use crate::io::source::{JobStart, Pulled};
use crate::{Error, Result, Summary};

/// The part of a plan that the driver uses.
#[doc(hidden)]
pub trait Execute {
    type Graph: Graph;

    const INPUT_COUNT: usize;

    fn graph(&mut self) -> &mut Self::Graph;

    fn status(&self, input: usize) -> InputStatus;

    fn pump(
        &mut self,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<<Self::Graph as Graph>::Output>,
    ) -> Poll<Result<Pulled>>;

    fn poll_deliver(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>>;

    fn controls(&self) -> Controls;

    fn read_graph(&self) -> &Self::Graph;

    fn link(&self) -> &JobLink;

    fn input_state(&mut self, input: usize) -> Option<InputState<'_>>;

    /// See [`Source::failure`](crate::io::source::Source::failure).
    fn failure(&self) -> Option<Error>;

    fn declare(&self, start: &mut JobStart);

    fn join(&mut self, staging: &Staging);

    fn summary(&self) -> Summary;

    #[cfg(feature = "parallel")]
    fn reader(&self, input: usize) -> Option<crate::execution::workers::Reader<Self::Graph>>;
}

/// What a job shares with its [`Handle`](crate::io::control::Handle)s.
#[derive(Default)]
pub struct JobLink(pub(crate) Arc<Link>);
