//! The end of a job, which all its threads in one process wait for. The first outcome counts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

use super::failure;
use crate::flow::lock;
use crate::{Error, Result};

/// If the job has ended well, whether it was stopped.
pub type Outcome = Result<bool>;

type Listener = Box<dyn FnOnce(&Outcome) + Send>;

#[derive(Clone, Default)]
pub struct Termination {
    outcome: Arc<OnceLock<Outcome>>,
    listeners: Arc<Mutex<Vec<Listener>>>,
}

impl Termination {
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }

    /// When it returns, all listeners have been told.
    pub fn end(&self, outcome: Outcome) {
        let outcome = self.outcome.get_or_init(|| outcome);
        lock(&self.listeners).drain(..).for_each(|listener| listener(outcome));
    }

    pub fn listen(&self, listener: impl FnOnce(&Outcome) + Send + 'static) {
        lock(&self.listeners).push(Box::new(listener));
        self.outcome().cloned().into_iter().for_each(|outcome| self.end(outcome));
    }

    /// Does work whose error or panic ends the job.
    pub fn guard(&self, work: impl FnOnce() -> Result<()>) {
        if let Err(error) = catch_panic(work) {
            self.end(Err(error));
        }
    }

    /// Runs [`Termination::guard`] on a thread of its own.
    pub fn spawn(&self, name: &str, work: impl FnOnce() -> Result<()> + Send + 'static) {
        let termination = self.clone();
        let thread = std::thread::Builder::new().name(format!("typed-table-{name}"));
        if let Err(error) = thread.spawn(move || termination.guard(work)) {
            self.end(Err(Error::io("start a thread", error)));
        }
    }
}

/// Turns a panic into an error.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message =
            formatted.or(panic.downcast_ref().copied()).unwrap_or("it has left no message");
        Err(failure(format!("a worker has panicked: {message}")))
    })
}
