//! What a job shares with the tasks that watch it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Wake, Waker};

use super::{Checkpoints, Stats, WorkerSettings};
use crate::flow::lock;
use crate::io::sink::Handover;

/// Watches and stops a query or a program, from any task or thread. Clones are cheap.
///
/// ```
/// use typed_table::connector::Datagen;
/// use typed_table::prelude::*;
///
/// let endless = sql!("SELECT * FROM numbers", numbers: (i32,) = Datagen::new());
/// let handle = endless.handle();
/// let summary = endless.for_each(|_| handle.stop()).run_blocking()?;
/// assert!(summary.was_stopped());
/// assert!(handle.stats().operators[0].rows_out > 0);
/// # Ok::<(), typed_table::Error>(())
/// ```
#[derive(Clone)]
pub struct Handle(pub(crate) Vec<Arc<Link>>);

impl Handle {
    /// The figures of each operator so far. A busy job brings them up to date ten times a second.
    #[must_use]
    pub fn stats(&self) -> Stats {
        let mut all = Stats::default();
        self.0.iter().for_each(|job| all.add(&job.notes().stats));
        all
    }

    /// Asks the job to stop reading, flush its sinks, take a last checkpoint and end well. Open
    /// windows do not fire, and a program's later statements do not start.
    pub fn stop(&self) {
        for job in &self.0 {
            job.notes().wants_stop = true;
            job.clone().wake();
        }
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}

/// What one job shares with its handles. As a waker, it interrupts the coordinator even if that is busy.
#[derive(Default)]
pub(crate) struct Link {
    wants_attention: AtomicBool,
    notes: Mutex<Notes>,
    task: Mutex<Option<Waker>>,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The settings from `with_checkpoints`, and the job's number in its program.
    pub checkpoints: Option<(Checkpoints, usize)>,
    /// Whether the job is a query that another reads, and whose checkpoints and stops are that one's.
    pub is_inner: bool,
    /// Whether the job that reads it waits for it to settle.
    pub is_awaited: bool,
    pub handover: Handover,
    pub is_watched: bool,
    pub wants_stop: bool,
    pub stats: Stats,
    pub worker_settings: WorkerSettings,
}

impl Link {
    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        lock(&self.notes)
    }

    #[inline]
    pub fn take_attention(&self) -> bool {
        self.wants_attention.load(SeqCst) && self.wants_attention.swap(false, SeqCst)
    }

    /// The job is about to sleep.
    pub fn register(&self, task: &Waker) {
        lock(&self.task).get_or_insert_with(|| task.clone()).clone_from(task);
        if self.wants_attention.load(SeqCst) {
            task.wake_by_ref();
        }
    }

    /// For a call from the job's own task.
    pub fn ask_for_attention(&self) {
        self.wants_attention.store(true, SeqCst);
    }
}

impl Wake for Link {
    fn wake(self: Arc<Self>) {
        self.ask_for_attention();
        let task = lock(&self.task).take();
        task.into_iter().for_each(Waker::wake);
    }
}
