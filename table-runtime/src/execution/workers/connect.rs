//! Connects each process of a cluster to all others, and sees that they run the same job.
//!
//! A process calls those before it, twice each, and is called by those after it. Timely's own way of
//! doing that prints to standard output, and waits for ever.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use super::connection::Connection;
use super::termination::Termination;
use super::{Cluster, failure};
use crate::{Error, Result};

const MAGIC: u64 = u64::from_be_bytes(*b"typedtbl");
const PAUSE: Duration = Duration::from_millis(10);
/// A peer that has sent no handshake by then is not a process of this job.
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(2);

/// What a process says of its job.
#[derive(Clone, Copy)]
pub struct Handshake {
    /// A hash of the plan and of its parameters.
    pub job: u64,
    /// The numbers of processes and workers.
    pub size: u64,
    /// When the job began. For this and `is_exact`, all processes take the first one's value.
    pub start: i64,
    /// Whether the caller is told of each late row.
    pub is_exact: bool,
}

struct Rendezvous<'a> {
    cluster: &'a Cluster,
    handshake: &'a mut Handshake,
    termination: &'a Termination,
    deadline: Instant,
}

/// Returns a connection for each process but this one, and takes over the first one's handshake.
pub fn connect(
    cluster: &Cluster,
    handshake: &mut Handshake,
    termination: &Termination,
) -> Result<Vec<Option<Connection>>> {
    let (own, count) = (cluster.index, cluster.addresses.len());
    let mut rendezvous =
        Rendezvous { cluster, handshake, termination, deadline: Instant::now() + cluster.timeout };
    let cannot_listen = |error| Error::io(&format!("listen on {}", cluster.addresses[own]), error);
    let listener = (own + 1 < count).then(|| TcpListener::bind(&cluster.addresses[own]));
    let listener = listener.transpose().map_err(cannot_listen)?;
    let mut sockets: Vec<Vec<TcpStream>> = (0..count).map(|_| Vec::new()).collect();
    for (process, sockets) in sockets.iter_mut().enumerate().take(own) {
        sockets.extend([rendezvous.call(process)?, rendezvous.call(process)?]);
    }
    if let Some(listener) = listener {
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        while let Some(missing) = (own + 1..count).find(|&process| sockets[process].len() < 2) {
            if let Ok((socket, _)) = listener.accept()
                && let Ok((process, theirs)) = rendezvous.shake_hands(&socket, LONGEST_HANDSHAKE)
            {
                let is_expected = (own + 1..count).contains(&process) && sockets[process].len() < 2;
                rendezvous.check(process, theirs, is_expected)?;
                sockets[process].push(socket);
            } else {
                rendezvous.wait(|| format!("{} has not called", cluster.name(missing)))?;
            }
        }
    }
    let connections = sockets.into_iter().enumerate().map(|(process, sockets)| {
        let Ok(both) = sockets.try_into() else { return Ok(None) };
        Connection::new(both, cluster.name(process), cluster.timeout, termination).map(Some)
    });
    connections.collect::<io::Result<_>>().map_err(|error| Error::io("set a connection up", error))
}

impl Rendezvous<'_> {
    fn call(&mut self, process: usize) -> Result<TcpStream> {
        loop {
            let left = self.deadline.saturating_duration_since(Instant::now()).max(PAUSE);
            let answered = open(&self.cluster.addresses[process], left)
                .and_then(|socket| Ok((self.shake_hands(&socket, left)?, socket)));
            match answered {
                Ok(((number, theirs), socket)) => {
                    self.check(number, theirs, number == process)?;
                    if process == 0 {
                        *self.handshake = theirs;
                    }
                    return Ok(socket);
                }
                Err(error) => self.wait(|| {
                    format!("{} has not answered ({error})", self.cluster.name(process))
                })?,
            }
        }
    }

    /// The other process's number and handshake.
    fn shake_hands(
        &self,
        mut socket: &TcpStream,
        timeout: Duration,
    ) -> io::Result<(usize, Handshake)> {
        let Handshake { job, size, start, is_exact } = *self.handshake;
        let mut words =
            [MAGIC, self.cluster.index as u64, job, size, start.cast_unsigned(), is_exact.into()]
                .map(u64::to_be_bytes);
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(timeout))?;
        socket.write_all(words.as_flattened())?;
        socket.read_exact(words.as_flattened_mut())?;
        match words.map(u64::from_be_bytes) {
            [MAGIC, process, job, size, start, is_exact] => Ok((
                process as usize,
                Handshake { job, size, start: start.cast_signed(), is_exact: is_exact != 0 },
            )),
            _ => Err(io::Error::other("another program listens there")),
        }
    }

    fn check(&self, process: usize, theirs: Handshake, is_expected: bool) -> Result<()> {
        let cause = match () {
            () if theirs.job != self.handshake.job => {
                "runs another query, or has other parameters or another version of typed-table"
            }
            () if theirs.size != self.handshake.size => {
                "has another parallelism, or another number of addresses"
            }
            () if !is_expected => "is there twice, or has the addresses in another order",
            () => return Ok(()),
        };
        Err(failure(format!("process {process} of the cluster {cause}")))
    }

    fn wait(&self, what: impl Fn() -> String) -> Result<()> {
        if Instant::now() >= self.deadline || self.termination.outcome().is_some() {
            return Err(failure(format!("{} within {:?}", what(), self.cluster.timeout)));
        }
        std::thread::sleep(PAUSE);
        Ok(())
    }
}

fn open(address: &str, timeout: Duration) -> io::Result<TcpStream> {
    let mut last_error = io::Error::other("the name has no address");
    for address in address.to_socket_addrs()? {
        match TcpStream::connect_timeout(&address, timeout) {
            Ok(socket) => return Ok(socket),
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}
