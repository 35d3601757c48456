//! The end of a job, which all its threads in one process wait for. The first outcome counts.

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::failure;
use crate::{Error, Result};

/// If the job has ended well, whether it was stopped.
pub type Outcome = Result<bool>;

type Listener = Box<dyn FnOnce(&Outcome) + Send>;

#[derive(Clone, Default)]
pub struct Termination(Arc<(OnceLock<Outcome>, Mutex<Vec<Listener>>)>);

impl Termination {
    pub fn outcome(&self) -> Option<&Outcome> {
        self.0.0.get()
    }

    /// When it returns, all listeners have been told.
    pub fn end(&self, outcome: Outcome) {
        let outcome = self.0.0.get_or_init(|| outcome);
        self.0
            .1
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .for_each(|listener| listener(outcome));
    }

    pub fn listen(&self, listener: impl FnOnce(&Outcome) + Send + 'static) {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(listener));
        self.outcome().cloned().into_iter().for_each(|outcome| self.end(outcome));
    }

    /// Does work whose error or panic ends the job.
    pub fn guard(&self, work: impl FnOnce() -> Result<()>) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        if let Err(error) = outcome.unwrap_or_else(|panic| Err(panic_error(&*panic))) {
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

pub fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let message = panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    failure(format!("a worker has panicked: {}", message.unwrap_or("it has left no message")))
}
