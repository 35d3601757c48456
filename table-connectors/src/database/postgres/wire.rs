//! A connection that has logged in, and the messages of its server.

use std::io;
use std::ops::Range;

use bytes::BytesMut;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::frontend;

use super::stream::Stream;
use super::unsendable;
use crate::database::{Attempt, Failure, Server};

/// They fix the text of each value, and keep the server from cutting a long snapshot short or forgetting a commit.
const SETTINGS: &str = "SET DateStyle = 'ISO'; SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres'; \
    SET extra_float_digits = 3; SET bytea_output = 'hex'; SET statement_timeout = 0; \
    SET default_transaction_isolation = 'read committed'; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const READ_BYTES: usize = 64 << 10;
/// A tag, and a length that counts its own four bytes.
const HEADER_BYTES: usize = 5;
/// The server sends nothing longer. Before the login, a longer one is most likely another protocol's.
const LONGEST_MESSAGE: usize = 1 << 30;
const LONGEST_AT_LOGIN: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Queries,
    Replication,
}

pub struct Connection {
    pub stream: Stream,
    /// The messages that are still to be sent.
    pub out: BytesMut,
    buffer: Vec<u8>,
    unread: Range<usize>,
    longest: usize,
}

impl Connection {
    pub fn open(server: &Server, purpose: Purpose) -> Attempt<Self> {
        let mut connection = server.negotiate(|addresses, mode| {
            let (stream, buffer) = (Stream::open(server, addresses, mode)?, vec![0; READ_BYTES]);
            let mut new = Self {
                stream,
                out: BytesMut::new(),
                buffer,
                unread: 0..0,
                longest: LONGEST_AT_LOGIN,
            };
            new.log_in(server, purpose).map(|()| new)
        })?;
        connection.run(SETTINGS)?;
        connection.stream.set_read_timeout(None)?;
        connection.longest = LONGEST_MESSAGE;
        Ok(connection)
    }

    fn log_in(&mut self, server: &Server, purpose: Purpose) -> Attempt<()> {
        let (user, password) = (&*server.user, server.password.as_bytes());
        let always = [
            ("user", user),
            ("database", &server.database),
            ("application_name", "typed-table"),
            ("client_encoding", "UTF8"),
        ];
        let replication = (purpose == Purpose::Replication).then_some(("replication", "database"));
        frontend::startup_message(always.into_iter().chain(replication), &mut self.out)
            .map_err(unsendable)?;
        let mut scram = None;
        loop {
            self.send()?;
            let (tag, body) = self.message()?;
            let body = match tag {
                b'R' => body.to_vec(),
                b'E' => return Err(failure(body)),
                _ => return Err(Failure::protocol()),
            };
            let (mut fields, out) = (Fields(&body), &mut self.out);
            let answered = match (fields.u32()?, &mut scram) {
                // A server that stops in the middle of SCRAM has not shown that it knows the password.
                (0, None) => return self.finish(&mut |_| Ok(())),
                (3, _) => frontend::password_message(password, out),
                (5, _) => frontend::password_message(
                    md5_hash(user.as_bytes(), password, fields.array()?).as_bytes(),
                    out,
                ),
                (10, none @ None) => {
                    let exchange =
                        none.insert(ScramSha256::new(password, ChannelBinding::unsupported()));
                    frontend::sasl_initial_response(SCRAM_SHA_256, exchange.message(), out)
                }
                (11, Some(exchange)) => exchange
                    .update(fields.0)
                    .and_then(|()| frontend::sasl_response(exchange.message(), out)),
                (12, Some(exchange)) => exchange.finish(fields.0).map(|()| scram = None),
                _ => {
                    return Err(Failure::fatal(
                        "the server asks for another login than by a password",
                    ));
                }
            };
            answered.map_err(|error| Failure::fatal(format!("cannot log in: {error}")))?;
        }
    }

    pub fn send(&mut self) -> Attempt<()> {
        let sent = self.stream.write_all(&self.out);
        self.out.clear();
        Ok(sent?)
    }

    pub fn run(&mut self, sql: &str) -> Attempt<()> {
        frontend::query(sql, &mut self.out).map_err(unsendable)?;
        self.finish(&mut |_| Ok(()))
    }

    /// Sends what is left, and reads until the server is ready again. `row` gets the body of each row.
    pub fn finish(&mut self, row: &mut dyn FnMut(&[u8]) -> Attempt<()>) -> Attempt<()> {
        self.send()?;
        let mut outcome = Ok(());
        loop {
            match self.message() {
                Ok((b'D', body)) => row(body)?,
                Ok((b'E', body)) => outcome = Err(failure(body)),
                Ok((b'Z', _)) => return outcome,
                Ok(_) => {}
                // The server says why before it closes a connection.
                Err(lost) => return outcome.and(Err(lost)),
            }
        }
    }

    pub fn message(&mut self) -> Attempt<(u8, &[u8])> {
        self.next_message()?
            .ok_or_else(|| Failure::Transient("the server does not answer".to_owned()))
    }

    /// Its tag and its body. `None` if the stream's timeout has passed.
    pub fn next_message(&mut self) -> Attempt<Option<(u8, &[u8])>> {
        loop {
            let length = self.next_length().unwrap_or(HEADER_BYTES);
            if !(HEADER_BYTES..=self.longest).contains(&length) {
                return Err(Failure::protocol());
            } else if length <= self.unread.len() {
                let message = &self.buffer[self.unread.start..][..length];
                self.unread.start += length;
                return Ok(Some((message[0], &message[HEADER_BYTES..])));
            }
            if self.unread.start > 0 {
                self.buffer.copy_within(self.unread.clone(), 0);
                self.unread = 0..self.unread.len();
            }
            self.buffer.resize(length.max(READ_BYTES).max(self.unread.end), 0);
            match self.stream.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
                Ok(count) => self.unread.end += count,
                Err(error) => match error.kind() {
                    io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => return Ok(None),
                    io::ErrorKind::Interrupted => {}
                    _ => return Err(error.into()),
                },
            }
        }
    }

    fn next_length(&self) -> Option<usize> {
        let [_, length @ ..] = *self.buffer[self.unread.clone()].first_chunk::<HEADER_BYTES>()?;
        Some(u32::from_be_bytes(length) as usize + 1)
    }

    /// Whether more has been received than has been read.
    pub fn has_more(&self) -> bool {
        !self.unread.is_empty()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // The server would log a connection that just ends.
        frontend::terminate(&mut self.out);
        let _ = self.send();
    }
}

/// From the body of an error.
pub fn failure(body: &[u8]) -> Failure {
    let field = |tag: u8| {
        let text = body.split(|byte| *byte == 0).find_map(|own| own.strip_prefix(&[tag]));
        text.map(String::from_utf8_lossy).unwrap_or_default().into_owned()
    };
    let (code, detail) = (field(b'C'), field(b'D'));
    let message = if detail.is_empty() {
        field(b'M')
    } else {
        format!("{} ({})", field(b'M'), detail.trim_end_matches('.'))
    };
    match code.as_str() {
        // A lost connection, a server that stops or starts or has become a standby, a deadlock, too many connections,
        // a lock, and a slot that the last process still has.
        "08000" | "08003" | "08006" | "57P01" | "57P02" | "57P03" | "57P05" | "25006" | "40001"
        | "40P01" | "53300" | "55P03" | "55006" => Failure::Transient(message),
        _ => Failure::Refused { code, message },
    }
}

/// What is left of a message.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn array<const N: usize>(&mut self) -> Attempt<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(Failure::protocol)?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn u8(&mut self) -> Attempt<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Attempt<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Attempt<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn u64(&mut self) -> Attempt<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// After their number. `None` for NULL.
    pub fn counted(&mut self) -> Attempt<Option<&'a [u8]>> {
        match self.u32()? {
            u32::MAX => Ok(None),
            length => self.0.split_off(..length as usize).map(Some).ok_or_else(Failure::protocol),
        }
    }

    pub fn counted_text(&mut self) -> Attempt<Option<&'a str>> {
        self.counted()?.map(text).transpose()
    }

    /// Up to a NUL.
    pub fn name(&mut self) -> Attempt<&'a str> {
        let end = self.0.iter().position(|byte| *byte == 0).ok_or_else(Failure::protocol)?;
        let name = &self.0[..end];
        self.0 = &self.0[end + 1..];
        text(name)
    }
}

pub fn text(bytes: &[u8]) -> Attempt<&str> {
    str::from_utf8(bytes)
        .map_err(|_| Failure::fatal("the server has sent a text that is not UTF-8"))
}
