//! Runs the subtasks of one worker, between the steps of its dataflow.
//!
//! A subtask whose output is full waits in the middle of its row. Meanwhile the worker steps the
//! dataflow and runs its subtasks of higher levels, on top of the one that waits. That cannot deadlock:
//! the subtask that is furthest behind has nothing in flight, and so has room. Nor does it lie under
//! one that waits, since a subtask only takes messages that all lower levels have passed.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use timely::dataflow::ProbeHandle;
use timely::dataflow::operators::Capability;
use timely::scheduling::Activator;
use timely::worker::Worker;

use super::backpressure::InFlight;
use super::exchanges::Downstream;
use super::failure;
use super::inbox::Inbox;
use super::packet::{Packet, Piece};
use super::position::Position;
use super::subtask::Subtask;
use super::termination::Termination;
use crate::Result;

thread_local! {
    /// A graph is `Send` and a dataflow is not, so a graph's exchanges find their scheduler here.
    static CURRENT: OnceCell<Weak<Scheduler>> = const { OnceCell::new() };
}

/// What a level's operator in the dataflow shares with the scheduler.
#[derive(Default)]
pub struct Mailbox {
    pub inbox: Inbox,
    pub outgoing: Vec<(Capability<Position>, Vec<Packet>)>,
}

pub struct Level {
    pub subtask: RefCell<Subtask>,
    pub mailbox: Rc<RefCell<Mailbox>>,
    pub operator: Activator,
    pub in_flight: RefCell<InFlight>,
    /// How many bytes it may have in flight.
    pub limit: usize,
}

impl Level {
    /// The piece has all that follows from the messages before `end`.
    fn send(&self, piece: Piece, end: Position) {
        let Mailbox { inbox, outgoing } = &mut *self.mailbox.borrow_mut();
        outgoing.push((inbox.advance_to(&end), piece.packets));
        self.in_flight.borrow_mut().add(end, piece.bytes);
        self.operator.activate();
    }
}

pub struct Scheduler {
    pub worker: RefCell<Worker>,
    pub levels: Vec<Level>,
    /// How far the caller has delivered the results.
    pub delivered: ProbeHandle<Position>,
    pub termination: Termination,
}

impl Scheduler {
    /// Runs until the job ends.
    pub fn run(self) {
        let scheduler = Rc::new(self);
        CURRENT.with(|current| _ = current.set(Rc::downgrade(&scheduler)));
        while scheduler.step(0) {}
    }

    /// Where the subtask of this level sends its full buffers.
    pub fn downstream(level: usize) -> Downstream {
        Box::new(move |piece, last_stamp| {
            let scheduler = CURRENT.with(|current| current.get().and_then(Weak::upgrade));
            let scheduler = scheduler.expect("a scheduler runs each subtask");
            scheduler.send_and_wait(level, piece, &last_stamp)
        })
    }

    fn send_and_wait(&self, level: usize, piece: Piece, last_stamp: &[u64]) -> Result<()> {
        let own = &self.levels[level];
        let end = own.mailbox.borrow().inbox.position().after(last_stamp);
        own.send(piece, end);
        while self.step(level + 1) {
            if self.has_room(own) {
                return Ok(());
            }
        }
        Err(failure("the job has ended"))
    }

    /// Steps the dataflow, or sleeps if it has nothing to do, and runs the subtasks from `lowest_level`
    /// on. Returns whether the job goes on.
    fn step(&self, lowest_level: usize) -> bool {
        self.worker.borrow_mut().step_or_park(None);
        self.levels[lowest_level..].iter().for_each(|level| self.run_subtask(level));
        self.termination.outcome().is_none()
    }

    fn run_subtask(&self, level: &Level) {
        while self.termination.outcome().is_none() && self.has_room(level) {
            let Some((payloads, end)) = level.mailbox.borrow_mut().inbox.take() else { return };
            let subtask = &mut *level.subtask.borrow_mut();
            let subsplits = subtask.subsplits;
            level.send(subtask.process(payloads, end.bound()), end);
            // Reading takes long, and no worker learns of this one's progress until the next step.
            if subtask.subsplits > subsplits {
                return;
            }
        }
    }

    fn has_room(&self, level: &Level) -> bool {
        level.in_flight.borrow_mut().bytes(|end| !self.delivered.less_than(end)) < level.limit
    }
}
