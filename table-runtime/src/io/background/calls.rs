//! A thread that runs calls.

use std::future::Future;
use std::io;
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll};

use futures_channel::oneshot;

type Work = Box<dyn FnOnce() + Send>;

/// Runs calls one after another, on a thread that starts with the first and ends after the drop.
#[derive(Default)]
pub struct Background {
    thread: Option<mpsc::Sender<Work>>,
}

/// The result of one call of [`Background::run`].
pub struct Outcome<T>(oneshot::Receiver<io::Result<T>>);

impl Background {
    pub fn run<T: Send + 'static>(
        &mut self,
        call: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let (sender, receiver) = oneshot::channel();
        match self.thread() {
            // Either send fails only if its other end is gone, which the `Outcome` then reports.
            Ok(thread) => drop(thread.send(Box::new(move || drop(sender.send(call()))))),
            Err(error) => drop(sender.send(Err(error))),
        }
        Outcome(receiver)
    }

    fn thread(&mut self) -> io::Result<&mpsc::Sender<Work>> {
        let thread = match self.thread.take() {
            Some(thread) => thread,
            None => {
                let (sender, receiver) = mpsc::channel::<Work>();
                std::thread::Builder::new()
                    .name("typed-table-io".to_owned())
                    .spawn(move || receiver.into_iter().for_each(|work| work()))?;
                sender
            }
        };
        Ok(self.thread.insert(thread))
    }
}

impl<T> Future for Outcome<T> {
    type Output = io::Result<T>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let stopped = |_| Err(io::Error::other("the I/O thread stopped"));
        Pin::new(&mut self.0).poll(cx).map(|received| received.unwrap_or_else(stopped))
    }
}
