//! The async driver: it decides which input to read and when to yield, flush and finish.
//!
//! It is not generic. It reaches a query through `Machine`, once for each run of rows.

mod execute;
pub mod graph;
mod inputs;
mod lookups;
#[cfg(feature = "metrics")]
mod metrics;
mod output;
mod publisher;
pub(crate) mod pump;
mod running;
mod schedule;
mod settling;
#[cfg(feature = "parallel")]
mod spread;
mod stalls;
mod supervisor;
#[cfg(feature = "parallel")]
pub mod workers;

use std::sync::Arc;
use std::task::{Context, Poll, ready};

pub use execute::{Execute, JobLink};
pub use inputs::{Input, Inputs};
pub use lookups::LookupInput;
pub use output::Output;
pub(crate) use running::{OutputOf, Running};
pub use schedule::{InputStatus, Role, Turn};
use schedule::{Readiness, Schedule};
pub use settling::Cause;
pub(crate) use settling::OpenUpdates;
use stalls::Stalls;
use supervisor::{Supervisor, Wish};

use crate::checkpoint::Parts;
use crate::flow::time::Now;
use crate::io::Staging;
use crate::io::control::Link;
use crate::io::sink::Flush;
use crate::io::source::{JobStart, Pulled};
use crate::{Error, Result};

/// After this many input rows, other tasks get the executor's thread.
const ROWS_BETWEEN_YIELDS: u32 = 4096;

/// A query with its inputs and its output, as the driver sees it.
trait Machine: Parts {
    fn status(&self, input: usize) -> InputStatus;

    /// Reads `turn.input` until the turn is over or the output is full.
    fn pump(&mut self, turn: &mut Turn, cx: &mut Context<'_>) -> Poll<Result<Pulled>>;

    /// Waits until an operator has asked for a tick, and gives it.
    fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>>;

    fn output_is_full(&self) -> bool;

    /// Whether no lookup, update or inner query is half done.
    fn is_settled(&self) -> bool;

    /// Has the queries that it reads give one row at a time, so that they settle soon, or ends that.
    fn await_inner_queries(&self, is_awaited: bool);

    /// Adds what it knows itself to `start`, and tells the sources.
    fn prepare(&mut self, start: JobStart) -> Result<()>;

    /// Readies the output for checkpoints. Fails if a source could not be made.
    fn keep_state(&mut self) -> Result<()>;

    fn join(&mut self, staging: &Staging);

    /// Waits until the sinks from Rust have taken all rows so far.
    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>>;

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>>;

    /// Waits until the workers, if there are any, have finished all rows and handed their state in.
    /// It follows [`Machine::poll_deliver`], whose waker is woken.
    fn poll_gather(&mut self) -> Poll<()> {
        Poll::Ready(())
    }

    /// Ends the streams of late rows and damaged records, and warns of the rows that were not used.
    fn close(&mut self);
}

/// Why [`Driver::poll`] returned.
pub(crate) enum Progress {
    OutputIsFull,
    Finished,
}

enum Phase {
    Starting,
    Reading,
    /// The sinks take what they were given before more is read.
    Catching,
    /// The sinks make their rows safe, for a checkpoint.
    Saving,
    /// The sinks write what they hold before the job ends in this way.
    Closing(Option<Error>),
    /// The last checkpoint is written.
    Committing(Option<Error>),
    Finished,
}

struct Driver {
    schedule: Schedule,
    /// `None` with one input, or if no operator waits for the watermark.
    stalls: Option<Stalls>,
    supervisor: Supervisor,
    phase: Phase,
    rows_since_yield: u32,
    /// Since an outer job last saw it settled.
    has_read: bool,
}

impl Driver {
    fn new(input_count: usize, stall_clock: Option<Now>, link: Arc<Link>) -> Self {
        Self {
            schedule: Schedule::new(input_count),
            stalls: stall_clock
                .filter(|_| input_count > 1)
                .map(|clock| Stalls::new(input_count, clock)),
            supervisor: Supervisor::new(link),
            phase: Phase::Starting,
            rows_since_yield: 0,
            has_read: false,
        }
    }

    /// An error is returned once. After it, as after the end, the job is finished.
    fn poll(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<Progress>> {
        let polled = self.run(machine, cx);
        if polled.is_pending() && matches!(self.phase, Phase::Reading) {
            self.supervisor.sleep(cx);
        }
        polled
    }

    #[inline]
    fn run(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<Progress>> {
        self.schedule.retry_waiting_inputs();
        loop {
            let step = match &mut self.phase {
                Phase::Reading if machine.output_is_full() => {
                    return Poll::Ready(Ok(Progress::OutputIsFull));
                }
                Phase::Reading => self.read(machine, cx),
                Phase::Catching => self.catch_up(machine, cx),
                Phase::Starting => self.start(machine, cx),
                Phase::Saving => self.save(machine, cx),
                Phase::Closing(failure) => {
                    let occasion = if failure.is_some() { Flush::Failure } else { Flush::End };
                    let flushed = ready!(machine.poll_flush(cx, occasion));
                    self.phase = match (failure.take(), flushed) {
                        // The other sinks still have to finish.
                        (None, Err(error)) => Phase::Closing(Some(error)),
                        (failure, _) => Phase::Committing(failure),
                    };
                    continue;
                }
                Phase::Committing(failure) => {
                    let last = failure.is_none().then(|| self.schedule.save());
                    let committed = ready!(self.supervisor.poll_finish(machine, last, cx));
                    let outcome = failure.take().map_or(committed, Err);
                    self.stop(machine);
                    return Poll::Ready(outcome.map(|()| Progress::Finished));
                }
                Phase::Finished => return Poll::Ready(Ok(Progress::Finished)),
            };
            if let Err(error) = ready!(step) {
                self.phase = Phase::Closing(Some(error));
            }
        }
    }

    /// Finishes the job, if it has not finished.
    fn stop(&mut self, machine: &mut dyn Machine) {
        if !matches!(std::mem::replace(&mut self.phase, Phase::Finished), Phase::Finished) {
            self.supervisor.close(machine);
            machine.close();
            (machine as &mut dyn Parts).abandon();
        }
    }

    fn start(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<()>> {
        if self.supervisor.is_cancelled() {
            self.stop(machine);
            return Poll::Ready(Ok(()));
        }
        if let Some(schedule) = ready!(self.supervisor.poll_start(machine, cx))? {
            self.schedule.restore(&schedule);
        }
        self.phase = Phase::Reading;
        Poll::Ready(Ok(()))
    }

    fn save(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(machine.poll_flush(cx, Flush::Checkpoint))?;
        self.supervisor.take_checkpoint(machine, self.schedule.save());
        self.phase = Phase::Reading;
        Poll::Ready(Ok(()))
    }

    fn read(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let delivered = machine.poll_deliver(cx)?;
        let wish = self.supervisor.wish(machine)?;
        ready!(delivered);
        // Workers have filled it.
        if machine.output_is_full() {
            return Poll::Ready(Ok(()));
        }
        if self.rows_since_yield >= ROWS_BETWEEN_YIELDS {
            self.phase = Phase::Catching;
            return Poll::Ready(Ok(()));
        }
        if matches!(wish, Wish::Checkpoint | Wish::Stop) && machine.is_settled() {
            ready!(machine.poll_gather());
            self.phase = if wish == Wish::Stop { Phase::Closing(None) } else { Phase::Saving };
            return Poll::Ready(Ok(()));
        }
        // The outer job gets to see each such moment, and has this one go on if that is not enough.
        if wish == Wish::Settle && machine.is_settled() && std::mem::take(&mut self.has_read) {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let is_settling = wish != Wish::Nothing;
        let status = |input| {
            if is_settling { machine.status(input).settling() } else { machine.status(input) }
        };
        let Some(turn) = self.schedule.turn(status) else {
            if self.schedule.has_ended() {
                ready!(machine.poll_gather());
                self.phase = Phase::Closing(None);
                return Poll::Ready(Ok(()));
            }
            ready!(machine.poll_flush(cx, Flush::Idle))?;
            ready!(machine.poll_tick(cx))?;
            // The tick may be for an input's idle timeout.
            self.schedule.retry_waiting_inputs();
            return Poll::Ready(Ok(()));
        };
        let rows_before = turn.rows_left;
        // To stop at the first row after which all is settled, it takes its turn one row at a time.
        let put_off = if is_settling { rows_before.saturating_sub(1) } else { 0 };
        turn.rows_left -= put_off;
        let pulled = machine.pump(turn, cx);
        turn.rows_left += put_off;
        let (input, rows) = (turn.input, rows_before - turn.rows_left);
        self.rows_since_yield += rows;
        self.has_read |= rows > 0;
        let status = machine.status(input);
        if let Some(stalls) = &mut self.stalls {
            let readiness = match pulled {
                Poll::Ready(Ok(Pulled::End)) => Readiness::Ended,
                Poll::Pending if status.is_live => Readiness::Waiting,
                _ => Readiness::Ready,
            };
            stalls.after_turn((input, rows, readiness), |input| machine.status(input), cx);
        }
        // What has been read may have asked a lookup table for something.
        if status.role == Role::Source || rows > 0 {
            self.schedule.retry(|other| machine.status(other).role != Role::Source);
        }
        match pulled? {
            Poll::Ready(Pulled::Enough) => self.schedule.end_turn_if_over(status),
            Poll::Ready(Pulled::End) => self.schedule.input_ended(),
            Poll::Pending if status.is_live => self.schedule.input_is_waiting(),
            Poll::Pending => return Poll::Pending,
        }
        Poll::Ready(Ok(()))
    }

    fn catch_up(&mut self, machine: &mut dyn Machine, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(machine.poll_flush(cx, Flush::Busy))?;
        self.phase = Phase::Reading;
        self.rows_since_yield = 0;
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}
