//! A connection that is made again when it is lost.

use std::time::{Duration, Instant};

use table_runtime::{Error, ErrorKind, Result, warn};

use super::{Attempt, Failure, Server, Session};

/// A server that has never answered is more likely to have another address than to be restarting.
const FIRST_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub struct Link {
    pub server: Server,
    /// The kind of its errors, and how they start.
    purpose: (ErrorKind, String),
    session: Option<Box<dyn Session>>,
    has_connected: bool,
    failing_since: Option<Instant>,
    is_wanted: Box<dyn Fn() -> bool + Send>,
}

impl Link {
    pub fn new(
        server: Server,
        purpose: (ErrorKind, String),
        is_wanted: impl Fn() -> bool + Send + 'static,
    ) -> Self {
        let is_wanted = Box::new(is_wanted);
        Self {
            server,
            purpose,
            session: None,
            has_connected: false,
            failing_since: None,
            is_wanted,
        }
    }

    pub fn session(&mut self) -> Attempt<&mut (dyn Session + 'static)> {
        if self.session.is_none() {
            self.session = Some(self.server.connect()?);
            self.has_connected = true;
        }
        self.session.as_deref_mut().ok_or_else(Failure::protocol)
    }

    /// Repeats `step` for as long as its failures are transient, and the server's timeout allows.
    pub fn retrying<T>(&mut self, mut step: impl FnMut(&mut Self) -> Attempt<T>) -> Result<T> {
        loop {
            match if (self.is_wanted)() { step(self) } else { Err(Failure::Abandoned) } {
                Ok(value) => {
                    self.note_progress();
                    return Ok(value);
                }
                Err(failure) => self.recover(failure)?,
            }
        }
    }

    /// The next failure is the first of its series.
    pub fn note_progress(&mut self) {
        self.failing_since = None;
    }

    /// Pauses before another try, or fails if there is to be none.
    pub fn recover(&mut self, failure: Failure) -> Result<()> {
        self.session = None;
        let (kind, purpose) = &self.purpose;
        let occasion = format!("{purpose} in {}", self.server);
        let failed = |cause: String| Err(Error::new(*kind, cause).prefixed(&occasion));
        let cause = match failure {
            Failure::Transient(cause) => cause,
            Failure::Refused { message, .. } => return failed(message),
            Failure::Fatal(error) if error.kind() == ErrorKind::Io => {
                return failed(error.reason().to_owned());
            }
            Failure::Fatal(error) => return Err(error.prefixed(&occasion)),
            Failure::Abandoned => return Err(Error::new(ErrorKind::Stopped, "the job has ended")),
        };
        let timeout = self.server.retry_timeout;
        let timeout = if self.has_connected { timeout } else { timeout.min(FIRST_TIMEOUT) };
        let waited = self.failing_since.map(|since| since.elapsed());
        if waited.is_some_and(|waited| waited >= timeout) {
            return failed(format!("{cause}; it was tried for {timeout:?}"));
        } else if waited.is_none() {
            self.failing_since = Some(Instant::now());
            warn(format_args!("{occasion}: {cause}; trying again for {timeout:?}"));
        }
        std::thread::sleep(
            waited.unwrap_or_default().clamp(Duration::from_millis(20), LONGEST_PAUSE),
        );
        Ok(())
    }
}
