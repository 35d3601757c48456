//! What a driver does beside reading rows: checkpoints, figures, and stopping when it is asked to.

use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use super::Machine;
use crate::checkpoint::{Keeper, Parts};
use crate::execution::publisher::Publisher;
use crate::io::control::Checkpoints;
use crate::io::control::Link;
use crate::io::source::{JobStart, Written};
use crate::{Error, ErrorKind, Result, warn};

/// What is to happen at the next moment at which the job is settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Nothing,
    /// The job that reads this one is waiting for that moment.
    Settle,
    Checkpoint,
    Stop,
}

pub(super) struct Supervisor {
    link: Arc<Link>,
    wish: Wish,
    keeper: Option<Keeper>,
    publisher: Option<Publisher>,
    has_taken_last: bool,
}

impl Supervisor {
    pub fn new(link: Arc<Link>) -> Self {
        Self { link, wish: Wish::Nothing, keeper: None, publisher: None, has_taken_last: false }
    }

    /// Whether the job was stopped before it began.
    pub fn is_cancelled(&mut self) -> bool {
        let notes = self.link.notes();
        let is_cancelled = self.keeper.is_none() && notes.wants_stop && !notes.is_inner;
        self.wish = if is_cancelled { Wish::Stop } else { self.wish };
        is_cancelled
    }

    pub fn has_stopped(&self) -> bool {
        self.wish == Wish::Stop
    }

    /// Resumes from a checkpoint, if there is one. Returns its schedule, if that still applies.
    pub fn poll_start(
        &mut self,
        machine: &mut dyn Machine,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Option<Vec<u8>>>> {
        self.link.ask_for_attention();
        if self.keeper.is_none() {
            let mut notes = self.link.notes();
            let Some(settings) = Checkpoints::of_job(notes.checkpoints.take(), machine.outline())
                .filter(|_| !notes.is_inner)
            else {
                let is_inner = notes.is_inner;
                drop(notes);
                if !is_inner {
                    machine.prepare(JobStart::default())?;
                    do_without_checkpoints(machine)?;
                }
                return Poll::Ready(Ok(None));
            };
            drop(notes);
            machine.prepare(JobStart {
                takes_checkpoints: true,
                written: vec![Written::Checkpoints(settings.directory.clone())],
                ..JobStart::default()
            })?;
            machine.keep_state()?;
            self.keeper = Some(Keeper::new(settings, machine)?);
        }
        let Some(keeper) = &mut self.keeper else { return Poll::Ready(Ok(None)) };
        let started = ready!(keeper.poll_start(machine, cx))?;
        machine.join(&started.staging);
        Poll::Ready(Ok(started.schedule))
    }

    /// It costs one load, unless a timer or another task has asked for more.
    #[inline]
    pub fn wish(&mut self, machine: &mut dyn Machine) -> Result<Wish> {
        if self.link.take_attention() {
            self.attend(machine)?;
        }
        Ok(self.wish)
    }

    #[cold]
    fn attend(&mut self, machine: &mut dyn Machine) -> Result<()> {
        let waker = Waker::from(self.link.clone());
        let cx = &mut Context::from_waker(&waker);
        let is_due = self
            .keeper
            .as_mut()
            .map_or(Poll::Pending, |keeper| keeper.poll_due(machine, cx))?
            .is_ready();
        let notes = self.link.notes();
        let (is_inner, is_watched) =
            (notes.is_inner, notes.is_watched || cfg!(feature = "metrics"));
        let wish = match () {
            () if is_inner => {
                if notes.is_awaited {
                    Wish::Settle
                } else {
                    Wish::Nothing
                }
            }
            () if notes.wants_stop => Wish::Stop,
            () if is_due => Wish::Checkpoint,
            () => Wish::Nothing,
        };
        drop(notes);
        if std::mem::replace(&mut self.wish, wish) != wish && !is_inner {
            machine.await_inner_queries(wish != Wish::Nothing);
        }
        if is_watched {
            self.publisher.get_or_insert_default().publish_if_due(
                machine,
                self.keeper.as_ref(),
                &self.link,
                cx,
            );
        }
        Ok(())
    }

    /// The job has nothing to do until it is woken.
    pub fn sleep(&self, cx: &Context<'_>) {
        self.link.register(cx.waker());
    }

    pub fn take_checkpoint(&mut self, machine: &mut dyn Machine, schedule: Vec<u8>) {
        if let Some(keeper) = &mut self.keeper {
            keeper.take(machine, schedule);
        }
        self.link.ask_for_attention();
    }

    /// Waits for the checkpoint that is being written. With a `schedule`, it then takes the last.
    pub fn poll_finish(
        &mut self,
        machine: &mut dyn Machine,
        schedule: Option<Vec<u8>>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<()>> {
        let Some(keeper) = &mut self.keeper else { return Poll::Ready(Ok(())) };
        ready!(keeper.poll_written(machine, cx))?;
        if let Some(schedule) =
            schedule.filter(|_| !std::mem::replace(&mut self.has_taken_last, true))
        {
            keeper.take(machine, schedule);
        }
        keeper.poll_written(machine, cx)
    }

    /// Publishes the last figures, and gives up the directory.
    pub fn close(&mut self, machine: &mut dyn Machine) {
        let keeper = self.keeper.take();
        if let Some(publisher) = self.publisher.take().filter(|_| !std::thread::panicking()) {
            publisher.publish_last(machine, keeper.as_ref(), &self.link);
        }
    }
}

fn do_without_checkpoints(parts: &mut dyn Parts) -> Result<()> {
    if let Some(table) = parts.needing_checkpoints() {
        let cause = format!(
            "the senders of `{table}` wait for checkpoints, and this job takes none; \
             call `.with_checkpoints(…)`, or bind a `Stream` in place of the channel"
        );
        return Err(Error::new(ErrorKind::InvalidOption, cause));
    }
    if parts.outline().interval.is_some() {
        warn("there are no checkpoints, since 'execution.checkpointing.dir' is not set");
    }
    Ok(())
}
