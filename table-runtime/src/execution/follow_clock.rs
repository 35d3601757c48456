//! Lets the event time of a silent input go on with the clock.

use std::task::Context;

use super::Output;
use super::graph::Port;
use super::pump::{Activity, PortOutput};
use crate::Result;
use crate::checkpoint::{InputState, JobParts, PartState};
use crate::flow::time::Now;
use crate::flow::{Signal, Watermark};
use crate::io::source::{AnySource, Backlog, TimeOfInput};

/// What a source has done in its turn.
#[derive(Clone, Copy)]
pub(super) struct TurnOutcome {
    pub has_given_rows: bool,
    pub is_waiting: bool,
}

/// For after each turn of a source whose silence is watched.
#[inline(never)]
pub(super) fn after_turn<const N: usize, G: Port<N>>(
    (source, activity): (&mut dyn AnySource, &mut Activity),
    outcome: TurnOutcome,
    graph: &mut G,
    cx: &mut Context<'_>,
    output: &mut impl Output<G::Output>,
) -> Result<()> {
    let time = time_of_input::<N, G>(graph);
    let signal = next_signal(source, outcome, time, &graph.context().watermark_log.clock, cx);
    PortOutput::<N, G, _>::new(graph, output, activity).follow_clock(signal)
}

/// `None` if the input has no event time.
pub(crate) fn time_of_input<const N: usize, G: Port<N>>(graph: &mut G) -> Option<TimeOfInput> {
    let first = graph.event_times().next()?;
    Some(TimeOfInput { watermark: first.current(), present: first.present() })
}

/// A query that is an input has been silent for as long as all of its own inputs have.
pub(super) fn backlog_of_query(query: &mut dyn JobParts) -> Backlog {
    let mut shortest = Some(i64::MAX);
    for part in query.outline().first_input..query.outline().parts.len() {
        if let Some(PartState::Input(InputState {
            has_ended: false, source: Some(source), ..
        })) = query.part_state(part)
        {
            shortest = shortest.min(source.silent_for());
        }
    }
    shortest.map_or(Backlog::Possible, Backlog::NoneFor)
}

/// An input without an event time is watched too, for the query that reads this one.
fn next_signal(
    source: &mut dyn AnySource,
    TurnOutcome { has_given_rows, is_waiting }: TurnOutcome,
    time: Option<TimeOfInput>,
    clock: &Now,
    cx: &mut Context<'_>,
) -> Option<Signal> {
    let backlog = is_waiting.then(|| source.backlog());
    let state = source.parts().0;
    let watch = state.silence.as_mut()?;
    let resumed = if has_given_rows { watch.end() } else { None };
    let length = backlog.and_then(|backlog| watch.check(backlog, clock, cx));
    if has_given_rows {
        return resumed;
    }
    // A query that has sent no watermark yet can only become idle.
    let time = time.filter(|time| {
        !state.properties.follows_clock_itself || time.watermark == Watermark::START
    })?;
    // All splits have been read to their ends, so the slowest no longer holds the others back.
    let highest = state.watermarks.as_ref().map_or(Watermark::START, |splits| splits.highest());
    watch.silence.signal(length?, TimeOfInput { watermark: time.watermark.max(highest), ..time })
}
