//! Follows PostgreSQL's log through a slot.

use std::time::{Duration, Instant};

use postgres_protocol::message::frontend;

use super::pgoutput::Decoder;
use super::wire::{self, Connection, Fields, Purpose};
use super::{slot, unsendable};
use crate::database::capture::{Bookmark, Event, Followed, Log, LogSettings, Position, START_ANEW};
use crate::database::{Attempt, Dialect, Failure, Server, Session};

/// It notices within this time that there is more to confirm, or that its job has ended.
const ATTENTION: Duration = Duration::from_millis(50);
/// It tells the server this often that it is still there, and asks for an answer.
const STATUS_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

pub struct WriteAheadLog {
    server: Server,
    settings: LogSettings,
    /// The one of the settings' slots that it uses, once it is known to be there.
    slot: Option<String>,
    stream: Option<Stream>,
}

struct Stream {
    connection: Connection,
    decoder: Decoder,
    received: u64,
    confirmed: u64,
    last_status: Instant,
    last_heard: Instant,
}

impl WriteAheadLog {
    pub fn new(server: Server, settings: LogSettings) -> Self {
        Self { server, settings, slot: None, stream: None }
    }

    fn publication<'a>(&'a self, slot: &'a str) -> &'a str {
        self.settings.publication.as_deref().unwrap_or(slot)
    }
}

impl Log for WriteAheadLog {
    fn attach(
        &mut self,
        session: &mut dyn Session,
        tables: &[Followed],
        saved: Option<&Bookmark>,
    ) -> Attempt<Bookmark> {
        // A policy would hide rows from the snapshot, and not from the log. With this, it is an error.
        session.run("SET row_security = off")?;
        let [system] = session.row("SELECT system_identifier FROM pg_control_system()", &[])?;
        let log = |slot: &str| format!("the slot `{slot}` of the cluster {system}");
        let mut slots = self.settings.slots.iter();
        let slot = slots.find(|slot| saved.is_none_or(|saved| saved.log == log(slot))).ok_or_else(|| {
            let (old, new) = (saved.map_or("", |saved| &saved.log), log(&self.settings.slots[0]));
            Failure::fatal(format!("the job has followed {old}, and would now follow {new}; go back to that, or {START_ANEW}"))
        })?;
        saved.map_or(Ok(()), |saved| slot::check(session, slot, saved.position))?;
        slot::publish(session, self.publication(slot), tables)?;
        let position =
            saved.map_or_else(|| slot::create(session, slot), |saved| Ok(saved.position))?;
        self.slot = Some(slot.clone());
        Ok(Bookmark { log: log(slot), position })
    }

    fn subscription(&self, session: &mut dyn Session, table: &Followed) -> Attempt<String> {
        let Some(slot) = &self.slot else { return Ok(String::new()) };
        slot::entries(session, self.publication(slot), &table.real)
    }

    /// A transaction is in the log a moment before it is visible, so this waits for those that are under way.
    fn visible_position(&mut self, session: &mut dyn Session) -> Attempt<Position> {
        let [position] = session.row("SELECT pg_current_wal_insert_lsn()", &[])?;
        let [later] = session.row("SELECT pg_current_xact_id()", &[])?;
        let are_over = "SELECT pg_snapshot_xmin(pg_current_snapshot()) >= $1::xid8";
        while session.row(are_over, &[&later])? != ["t"] {
            std::thread::sleep(ATTENTION);
        }
        slot::position_of(&position)
    }

    /// A message of its own makes sure that the log gets that far, however quiet the server is.
    fn end_position(&mut self, session: &mut dyn Session) -> Attempt<Position> {
        let [position] =
            session.row("SELECT pg_logical_emit_message(true, 'typed-table', '')", &[])?;
        slot::position_of(&position)
    }

    fn open(&mut self, position: Position) -> Attempt<()> {
        let slot = self.slot.as_deref().ok_or_else(Failure::protocol)?;
        let publication = Dialect::Postgres.quote(self.publication(slot)).replace('\'', "''");
        let command = format!(
            "START_REPLICATION SLOT {} LOGICAL {position} (proto_version '1', publication_names '{publication}')",
            Dialect::Postgres.quote(slot)
        );
        let mut connection = Connection::open(&self.server, Purpose::Replication)?;
        frontend::query(&command, &mut connection.out).map_err(unsendable)?;
        connection.send()?;
        loop {
            match connection.message()? {
                (b'W', _) => break,
                (b'E', body) => {
                    return Err(wire::failure(body).explained("read the log", START_ANEW));
                }
                _ => {}
            }
        }
        connection.stream.set_read_timeout(Some(ATTENTION))?;
        let (decoder, now) = (Decoder::default(), Instant::now());
        self.stream = Some(Stream {
            connection,
            decoder,
            received: position.offset,
            confirmed: 0,
            last_status: now,
            last_heard: now,
        });
        Ok(())
    }

    /// Nobody holds the slot during a snapshot, and the server starts where the slot is without a word.
    fn check_start(&self, session: &mut dyn Session, position: Position) -> Attempt<()> {
        slot::check(session, self.slot.as_deref().ok_or_else(Failure::protocol)?, position)
    }

    fn read(&mut self, tables: &[Followed], events: &mut Vec<Event>) -> Attempt<()> {
        let stream = self.stream.as_mut().ok_or_else(Failure::protocol)?;
        let body = match stream.connection.next_message()? {
            Some((b'd', body)) => body,
            Some((b'E', body)) => {
                return Err(wire::failure(body).explained("read the log", START_ANEW));
            }
            Some((b'c' | b'C', _)) => {
                return Err(Failure::Transient("the server is stopping".to_owned()));
            }
            Some(_) => return Ok(()),
            None if stream.last_heard.elapsed() > LONGEST_SILENCE => {
                return Err(Failure::Transient("the server does not answer".to_owned()));
            }
            None => {
                events.push(Event::Quiet);
                return Ok(());
            }
        };
        let mut fields = Fields(body);
        if fields.u8()? == b'w' {
            // Two positions and a time, which the messages within have too.
            fields.array::<24>()?;
            stream.decoder.decode(fields, tables, events)?;
            if !stream.connection.has_more() {
                stream.last_heard = Instant::now();
            }
            return Ok(());
        }
        let (end, _time, wants_answer) = (fields.u64()?, fields.u64()?, fields.u8()? == 1);
        (stream.received, stream.last_heard) = (stream.received.max(end), Instant::now());
        if !stream.decoder.is_in_transaction() {
            events.push(Event::Boundary(Position::in_only_file(end)));
        }
        // A server that is stopping waits until all is confirmed. If nothing is, it goes by what has been received.
        if wants_answer { stream.send_status(0, false) } else { Ok(()) }
    }

    fn has_more(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.connection.has_more())
    }

    fn confirm(&mut self, position: Position) -> Attempt<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let is_due = stream.last_status.elapsed() >= STATUS_INTERVAL;
        if std::mem::replace(&mut stream.confirmed, position.offset) != position.offset || is_due {
            stream.last_status = Instant::now();
            stream.send_status(position.offset, is_due)?;
        }
        Ok(())
    }

    fn disconnect(&mut self) {
        self.stream = None;
    }

    fn release(&mut self, session: &mut dyn Session) -> Attempt<()> {
        self.slot.as_ref().map_or(Ok(()), |slot| slot::remove(session, slot))
    }
}

impl Stream {
    fn send_status(&mut self, confirmed: u64, wants_answer: bool) -> Attempt<()> {
        // What has been received, stored and applied, and the time, for which 0 will do.
        let numbers = [self.received.max(confirmed), confirmed, confirmed, 0].map(u64::to_be_bytes);
        let status = [b"r", numbers.as_flattened(), &[wants_answer.into()]].concat();
        frontend::CopyData::new(&status[..])?.write(&mut self.connection.out);
        self.connection.send()
    }
}
