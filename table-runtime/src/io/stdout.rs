//! Standard output, written off the executor's threads.

use std::future::Future;
use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crate::io::background::{Background, Outcome};
use crate::io::sink::{BACKLOG_LIMIT, Flush, Sink};
use crate::{Error, Result};

/// Gathers whole lines and writes them to standard output, in order.
#[derive(Default)]
pub struct Stdout {
    backlog: String,
    writing: Option<Outcome<()>>,
    thread: Background,
    is_standard_error: bool,
}

impl Stdout {
    /// Writes to standard error instead.
    pub fn error() -> Self {
        Self { is_standard_error: true, ..Self::default() }
    }

    /// The text that is still to be written. Add only whole lines.
    #[inline]
    pub fn text(&mut self) -> &mut String {
        &mut self.backlog
    }

    fn poll_write_all(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        loop {
            if let Some(writing) = &mut self.writing {
                let written = ready!(Pin::new(writing).poll(cx));
                self.writing = None;
                written.map_err(|error| Error::io("write to standard output", error))?;
            }
            if self.backlog.is_empty() {
                return Poll::Ready(Ok(()));
            }
            let text = std::mem::take(&mut self.backlog);
            let is_standard_error = self.is_standard_error;
            self.writing = Some(self.thread.run(move || {
                if is_standard_error {
                    return io::stderr().write_all(text.as_bytes());
                }
                let mut stdout = io::stdout().lock();
                stdout.write_all(text.as_bytes())?;
                stdout.flush()
            }));
        }
    }
}

impl Sink for Stdout {
    #[inline]
    fn backlog(&self) -> usize {
        self.backlog.len()
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        match self.poll_write_all(cx) {
            Poll::Pending if occasion == Flush::Busy && self.backlog.len() < BACKLOG_LIMIT => {
                Poll::Ready(Ok(()))
            }
            outcome => outcome,
        }
    }
}
