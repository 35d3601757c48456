//! The connections to one other process.
//!
//! Timely's threads panic when their socket breaks, and cannot tell a process that hangs from one that
//! is quiet. So they get a stream that ends cleanly whatever happens, and a second socket carries
//! heartbeats and the job's outcome.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use table_core::persist::Persist;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use super::failure;
use super::termination::{Outcome, Termination};
use crate::Result;
use crate::flow::lock;

const HEARTBEAT: u8 = 0;
const ENDED: u8 = 1;
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_OUTCOME: u64 = 1 << 20;

/// The empty header with which timely ends a connection.
const CLOSING_HEADER: [u8; 48] = [0; 48];

pub struct Connection {
    socket: TcpStream,
    /// The message that is being read. Timely only ever sees whole messages.
    message: io::Cursor<Vec<u8>>,
    has_ended: bool,
    lose: Arc<dyn Fn(&io::Error) + Send + Sync>,
}

impl Connection {
    /// `peer` names the other process, which counts as lost once it has been silent for `timeout`.
    pub fn new(
        [control, socket]: [TcpStream; 2],
        peer: String,
        timeout: Duration,
        termination: &Termination,
    ) -> io::Result<Self> {
        let pause = LONGEST_PAUSE.min(timeout / 4);
        control.set_read_timeout(Some(pause))?;
        control.set_write_timeout(Some(pause))?;
        socket.set_read_timeout(None)?;
        let writer = Arc::new(Mutex::new(control.try_clone()?));
        let (last_writer, data) = (writer.clone(), socket.try_clone()?);
        termination.listen(move |outcome| {
            let mut message = vec![ENDED];
            (outcome.clone().ok(), outcome.clone().err()).store(&mut message);
            let mut control = lock(&last_writer);
            // A process that cannot be told notices the silence.
            let _ = control.write_all(&message).and_then(|()| control.shutdown(Shutdown::Write));
            let _ = data.shutdown(Shutdown::Both);
        });
        let (own, name) = (termination.clone(), peer.clone());
        termination.spawn("watch", move || {
            watch(control, &writer, &name, timeout).map(|outcome| own.end(outcome))
        });
        let termination = termination.clone();
        let lose = move |error: &io::Error| {
            // The other connection may be about to say why.
            let start = Instant::now();
            while termination.outcome().is_none() && start.elapsed() < timeout {
                std::thread::sleep(Duration::from_millis(10));
            }
            termination.end(Err(lost(&peer, error)));
        };
        Ok(Self { socket, message: io::Cursor::default(), has_ended: false, lose: Arc::new(lose) })
    }

    fn read_message(&mut self) -> io::Result<Vec<u8>> {
        let mut message = CLOSING_HEADER.to_vec();
        self.socket.read_exact(&mut message)?;
        // The length is the fifth of six big-endian words.
        let length = u64::from_be_bytes(message.as_chunks().0[4]);
        (&self.socket).take(length).read_to_end(&mut message)?;
        MessageHeader::try_read(&message).map(|_| message).ok_or(ErrorKind::UnexpectedEof.into())
    }
}

fn lost(peer: &str, error: &io::Error) -> crate::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => failure(format!("{peer} is lost: its connection has closed")),
        _ => failure(format!("{peer} is lost: {error}")),
    }
}

/// Sends heartbeats until the other process has an outcome.
fn watch(
    mut control: TcpStream,
    writer: &Mutex<TcpStream>,
    peer: &str,
    timeout: Duration,
) -> Result<Outcome> {
    let (mut last_heard, mut last_sent, mut tag) = (Instant::now(), Instant::now(), [HEARTBEAT]);
    while tag == [HEARTBEAT] {
        if last_sent.elapsed() >= LONGEST_PAUSE.min(timeout / 4) {
            // If the write fails, so does the read that follows.
            let _ = lock(writer).write_all(&[HEARTBEAT]);
            last_sent = Instant::now();
        }
        match control.read_exact(&mut tag) {
            Ok(()) => last_heard = Instant::now(),
            Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                return Err(lost(peer, &error));
            }
            Err(_) if last_heard.elapsed() >= timeout => {
                return Err(failure(format!("{peer} is lost: it has been silent for {timeout:?}")));
            }
            Err(_) => {}
        }
    }
    let mut message = Vec::new();
    let read = control.take(LONGEST_OUTCOME).read_to_end(&mut message);
    match <(Option<bool>, Option<crate::Error>)>::load(&mut &message[..]) {
        Some((Some(was_stopped), _)) => Ok(Ok(was_stopped)),
        Some((_, Some(error))) => {
            Err(crate::Error::new(error.kind(), format!("{peer} has failed: {error}")))
        }
        _ => Err(lost(peer, &read.err().unwrap_or(ErrorKind::UnexpectedEof.into()))),
    }
}

impl Read for Connection {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.message.position() == self.message.get_ref().len() as u64 && !self.has_ended {
            let message = self.read_message().inspect_err(|error| (self.lose)(error));
            let message = message.unwrap_or(CLOSING_HEADER.to_vec());
            self.has_ended = message.len() == CLOSING_HEADER.len();
            self.message = io::Cursor::new(message);
        }
        self.message.read(out)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write_all(bytes).unwrap_or_else(|error| (self.lose)(&error));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Connection {
    fn try_clone(&self) -> io::Result<Self> {
        let (socket, lose) = (self.socket.try_clone()?, self.lose.clone());
        Ok(Self { socket, message: io::Cursor::default(), has_ended: false, lose })
    }

    fn set_nonblocking(&self, is_nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(is_nonblocking)
    }

    /// The end of the job closes it.
    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        Ok(())
    }
}
