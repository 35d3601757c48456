//! Standard output, written off the executor's threads.

use std::io::Write;
use std::task::{Context, Poll, ready};

use crate::io::background::Remote;
use crate::io::sink::{BACKLOG_LIMIT, Flush, Sink};
use crate::{Error, Result};

/// Gathers whole lines and writes them to standard output, in order.
pub struct Stdout {
    backlog: String,
    stream: Remote<Box<dyn Write + Send>>,
}

impl Stdout {
    /// `stream` is standard output or standard error.
    pub fn new(stream: impl Write + Send + 'static) -> Self {
        Self { backlog: String::new(), stream: Remote::new(Box::new(stream)) }
    }

    /// The text that is still to be written. Add only whole lines.
    #[inline]
    pub fn text(&mut self) -> &mut String {
        &mut self.backlog
    }

    fn poll_write_all(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(self.stream.poll_idle(cx))?;
        if !self.backlog.is_empty() {
            let text = std::mem::take(&mut self.backlog);
            self.stream.start(move |stream| {
                let written = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
                written.map_err(|error| Error::io("write to standard output", error))
            });
        }
        self.stream.poll_idle(cx)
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
