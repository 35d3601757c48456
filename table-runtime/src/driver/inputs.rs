//! A query's sources, each joined to its port. They are a tuple, not a list of boxes, so that the
//! query is `Send` and `'static` exactly when they are.

use std::task::{Context, Poll, ready};

use table_core::{ChangeKind, Ref, for_each_tuple};

use super::{InputStatus, Turn};
use crate::flow::{RowMessage, Signal, Watermark};
use crate::graph::{Graph, Port};
use crate::output::{Cause, Output};
use crate::source::{Feed, Pulled, Source};
use crate::{Result, Summary};

/// The source of the port `N`.
pub struct Input<const N: usize, S>(S);

impl<const N: usize, S> Input<N, S> {
    pub fn new(source: S) -> Self {
        Self(source)
    }
}

/// One [`Input`], or a tuple of `Inputs`. A method answers `None` for a port that is not here.
pub trait Inputs<G: Graph> {
    const COUNT: usize;

    fn status(&self, graph: &G, input: usize) -> Option<InputStatus>;

    fn pump(
        &mut self,
        graph: &mut G,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<G::Output>,
    ) -> Option<Poll<Result<Pulled>>>;

    fn report(&self, summary: &mut Summary);
}

impl<const N: usize, G: Port<N>, S: Source<G::Row>> Inputs<G> for Input<N, S> {
    const COUNT: usize = 1;

    fn status(&self, graph: &G, input: usize) -> Option<InputStatus> {
        (input == N)
            .then(|| InputStatus { watermark: graph.watermark(), is_live: self.0.is_live() })
    }

    fn pump(
        &mut self,
        graph: &mut G,
        turn: &mut Turn,
        cx: &mut Context<'_>,
        output: &mut impl Output<G::Output>,
    ) -> Option<Poll<Result<Pulled>>> {
        (turn.input == N).then(|| pump::<N, G>(&mut self.0, graph, turn, cx, output))
    }

    fn report(&self, summary: &mut Summary) {
        self.0.report(summary);
    }
}

/// The hot loop. As a function of its own, its `&mut` arguments are known not to alias, which
/// lets the compiler keep their fields in registers.
#[inline(never)]
fn pump<const N: usize, G: Port<N>>(
    source: &mut impl Source<G::Row>,
    graph: &mut G,
    turn: &mut Turn,
    cx: &mut Context<'_>,
    output: &mut impl Output<G::Output>,
) -> Poll<Result<Pulled>> {
    let mut feed = PortFeed::<N, G, _> { graph, output, turn: *turn };
    let pulled = source.poll_rows(cx, &mut feed);
    *turn = feed.turn;
    let pulled = ready!(pulled)?;
    if pulled == Pulled::End {
        graph.keep_time(output)?;
        graph.accept(Signal::Watermark(Watermark::END), output)?;
        output.settle(Cause::End { input: N });
    }
    Poll::Ready(Ok(pulled))
}

struct PortFeed<'a, const N: usize, G, O> {
    graph: &'a mut G,
    output: &'a mut O,
    turn: Turn,
}

impl<const N: usize, G: Port<N>, O: Output<G::Output>> Feed<G::Row> for PortFeed<'_, N, G, O> {
    #[inline(always)]
    fn push(&mut self, kind: ChangeKind, row: Ref<'_, G::Row>) -> Result<()> {
        self.turn.count_row(kind);
        self.graph.keep_time(self.output)?;
        self.graph.accept(RowMessage(kind, row), self.output)?;
        self.output.settle(Cause::Row { input: N, kind });
        Ok(())
    }

    #[inline(always)]
    fn wants_more(&self) -> bool {
        self.turn.goes_on(self.graph.watermark()) && !self.output.is_full()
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
        }
    };
}
for_each_tuple!(tuple_inputs);
