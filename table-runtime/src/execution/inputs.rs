//! A query's sources, each joined to its port. They are a tuple, not a list of boxes, so that the
//! query is `Send` and `'static` exactly when they are.

use std::task::{Context, Poll, ready};

use table_core::for_each_tuple;

use super::pump::{Activity, end, pump};
use super::{InputStatus, Role, Turn};
use crate::checkpoint::InputState;
use crate::execution::Output;
use crate::execution::graph::{Graph, Port};
#[cfg(feature = "parallel")]
use crate::execution::workers::{self, Reader};
use crate::io::control::Controls;
use crate::io::sink::SinkVisitor;
use crate::io::source::{Pulled, Source};
use crate::{Error, Result, Summary};

/// The source of the port `N`.
pub struct Input<const N: usize, S> {
    source: S,
    activity: Activity,
    /// After a restart, an input that had ended gives the job no rows, and only says so again.
    has_ended: bool,
}

impl<const N: usize, S> Input<N, S> {
    pub fn new(source: S) -> Self {
        Self { source, activity: Activity::default(), has_ended: false }
    }
}

/// One [`Input`], or a tuple of `Inputs`. A method answers `None` for a port that is not here.
///
/// The sinks from Rust stand among them too, since they may borrow as the sources do.
pub trait Inputs<G: Graph> {
    const COUNT: usize;

    fn status(&self, _graph: &G, _input: usize) -> Option<InputStatus> {
        None
    }

    fn pump(
        &mut self,
        _graph: &mut G,
        _turn: &mut Turn,
        _cx: &mut Context<'_>,
        _output: &mut impl Output<G::Output>,
    ) -> Option<Poll<Result<Pulled>>> {
        None
    }

    fn report(&self, _summary: &mut Summary) {}

    fn controls(&self, _controls: &mut Controls) {}

    fn state(&mut self, _input: usize) -> Option<InputState<'_>> {
        None
    }

    /// What a worker reads the input's portions with.
    #[cfg(feature = "parallel")]
    fn reader(&self, _input: usize) -> Option<Reader<G>> {
        None
    }

    /// The error of a source that could not be made.
    fn failure(&self) -> Option<Error> {
        None
    }

    fn sinks(&mut self, _visit: &mut SinkVisitor<'_>) {}

    /// Gives the sinks from Rust the rows that wait for them.
    #[inline]
    fn poll_deliver(&mut self, _graph: &mut G, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Closes the sinks from Rust, after their last flush.
    fn poll_close(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl<const N: usize, G: Port<N>, S: Source<G::Row>> Inputs<G> for Input<N, S> {
    const COUNT: usize = 1;

    fn status(&self, graph: &G, input: usize) -> Option<InputStatus> {
        (input == N).then(|| InputStatus {
            table: G::TABLE,
            watermark: graph.watermark(),
            is_live: self.source.is_live(),
            is_idle: self.activity.is_idle(),
            is_settled: self.source.is_settled(),
            role: Role::Source,
            size: None,
        })
    }

    fn pump(
        &mut self,
        graph: &mut G,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<G::Output>,
    ) -> Option<Poll<Result<Pulled>>> {
        (turn.input == N).then(|| {
            if self.has_ended {
                if let Some(position) = self.source.position() {
                    ready!(position.poll_no_news(cx))?;
                }
                return end::<N, G>(&mut self.activity, graph, turn, output);
            }
            let pulled =
                pump::<N, G>(&mut self.source, &mut self.activity, graph, turn, cx, output);
            self.has_ended = matches!(pulled, Poll::Ready(Ok(Pulled::End)));
            pulled
        })
    }

    fn report(&self, summary: &mut Summary) {
        self.source.report(summary);
    }

    fn controls(&self, controls: &mut Controls) {
        self.source.controls(controls);
    }

    fn state(&mut self, input: usize) -> Option<InputState<'_>> {
        (input == N).then(|| {
            let (mut summary, progress) = (Summary::default(), self.source.progress());
            self.source.report(&mut summary);
            InputState {
                has_ended: &mut self.has_ended,
                position: self.source.position(),
                summary,
                progress,
            }
        })
    }

    fn failure(&self) -> Option<Error> {
        self.source.failure()
    }

    #[cfg(feature = "parallel")]
    fn reader(&self, input: usize) -> Option<Reader<G>> {
        (input == N).then(|| self.source.helper().map(workers::reader::<N, G>))?
    }
}

macro_rules! tuple_inputs {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<G: Graph, $($T: Inputs<G>),*> Inputs<G> for ($($T,)*) {
            const COUNT: usize = 0 $(+ $T::COUNT)*;

            fn status(&self, graph: &G, input: usize) -> Option<InputStatus> {
                $(if let Some(status) = self.$i.status(graph, input) {
                    return Some(status);
                })*
                None
            }

            fn pump(
                &mut self,
                graph: &mut G,
                turn: &mut Turn,
                cx: &mut Context<'_>,
                output: &mut impl Output<G::Output>,
            ) -> Option<Poll<Result<Pulled>>> {
                $(if let Some(pulled) = self.$i.pump(graph, turn, cx, output) {
                    return Some(pulled);
                })*
                None
            }

            fn report(&self, summary: &mut Summary) {
                $(self.$i.report(summary);)*
            }

            fn controls(&self, controls: &mut Controls) {
                $(self.$i.controls(controls);)*
            }

            fn state(&mut self, input: usize) -> Option<InputState<'_>> {
                $(if let Some(state) = self.$i.state(input) { return Some(state); })*
                None
            }

            #[cfg(feature = "parallel")]
            fn reader(&self, input: usize) -> Option<Reader<G>> {
                None $(.or_else(|| self.$i.reader(input)))*
            }

            fn failure(&self) -> Option<Error> {
                None $(.or_else(|| self.$i.failure()))*
            }

            fn sinks(&mut self, visit: &mut SinkVisitor<'_>) {
                $(self.$i.sinks(visit);)*
            }

            #[inline]
            fn poll_deliver(&mut self, graph: &mut G, cx: &mut Context<'_>) -> Poll<Result<()>> {
                let is_done = true $(& self.$i.poll_deliver(graph, cx)?.is_ready())*;
                if is_done { Poll::Ready(Ok(())) } else { Poll::Pending }
            }

            fn poll_close(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
                $(ready!(self.$i.poll_close(cx))?;)*
                Poll::Ready(Ok(()))
            }
        }
    };
}
for_each_tuple!(tuple_inputs);
