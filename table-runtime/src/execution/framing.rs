//! Tells a job's sinks where the transactions of its inputs begin and end.

use std::task::{Poll, ready};

use super::coordinator::Executor;
use crate::checkpoint::JobParts;
use crate::io::Consistency;

pub(super) struct Framing {
    /// For each input, whether its rows come in transactions.
    inputs: Vec<bool>,
    /// The sinks of a query in a set hear it from the set.
    tells_sinks: bool,
    frame: Frame,
    /// What the rows were at the end of the last frame.
    last: Consistency,
}

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    Closed,
    /// An input has been asked, and may have nothing.
    Empty,
    Open,
}

impl Framing {
    /// `None` if no input has transactions.
    pub fn of(job: &mut dyn JobParts, inputs: usize, tells_sinks: bool) -> Option<Self> {
        let last = job.consistency()?;
        // A set is one input to its coordinator.
        let inputs =
            (0..inputs).map(|input| inputs == 1 || job.consistency_of(input).is_some()).collect();
        let framing = Self { inputs, tells_sinks, frame: Frame::Closed, last };
        framing.tell(job, last);
        Some(framing)
    }

    fn tell(&self, job: &mut dyn JobParts, consistency: Consistency) {
        if self.tells_sinks {
            job.sinks(&mut |_, sink| sink.note_consistency(consistency));
        }
    }

    pub fn is_open(&self) -> bool {
        self.frame == Frame::Open
    }

    /// Returns whether the input may be read. One that is between two transactions waits for the others to get
    /// there, or the job might never be.
    pub fn before_turn(&mut self, executor: &mut dyn Executor, input: usize) -> bool {
        match self.frame {
            _ if !self.inputs[input] => true,
            Frame::Open => self.inputs.len() == 1 || !executor.status(input).is_settled,
            Frame::Empty => true,
            Frame::Closed => {
                self.frame = Frame::Empty;
                self.tell(executor.job(), Consistency::MidTransaction);
                true
            }
        }
    }

    pub fn after_turn(&mut self, input: usize, has_moved: bool) {
        if self.inputs[input] && has_moved {
            self.frame = Frame::Open;
        }
    }

    /// Ends the frame if it can. Returns whether the sinks then have something new to show.
    pub fn poll_close(&mut self, executor: &mut dyn Executor) -> Poll<bool> {
        if self.frame == Frame::Closed || self.is_open() && !executor.is_settled() {
            return Poll::Ready(false);
        } else if self.is_open() {
            ready!(executor.poll_gather(false));
        }
        let job: &mut dyn JobParts = executor.job();
        let consistency = job.consistency().unwrap_or_default();
        self.tell(job, consistency);
        let was_open = std::mem::replace(&mut self.frame, Frame::Closed) == Frame::Open;
        Poll::Ready(was_open | (std::mem::replace(&mut self.last, consistency) != consistency))
    }
}
