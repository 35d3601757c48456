//! Fetched messages on their way to a worker.

use std::vec::IntoIter;

use rdkafka::Timestamp;
use table_core::persist::Persist;
use table_runtime::io::portion::Portion;
use table_runtime::{Error, ErrorKind, Result};

use super::fetch::{Bookmark, Event, Message};

/// Each message after the place of its partition.
type Placed = Vec<(usize, Message)>;

/// Takes the messages with which `events` starts, if any, and moves their bookmarks past them.
pub fn pack(events: &mut IntoIter<Event>, partitions: &mut Vec<Bookmark>) -> Option<Portion> {
    let mut messages = Placed::new();
    while let [Event::Message(..), ..] = events.as_slice()
        && let Some(Event::Message(at, message)) = events.next()
    {
        partitions[at].next = message.offset + 1;
        messages.push((at, message));
    }
    (!messages.is_empty()).then(|| {
        let mut portion = Portion::default();
        partitions.store(&mut portion.heading);
        messages.store(&mut portion.body);
        portion
    })
}

pub fn unpack(portion: &Portion) -> Result<(Vec<Bookmark>, Placed)> {
    let cause = "a worker cannot read the messages that it has been sent";
    Persist::load(&mut &portion.heading[..])
        .zip(Persist::load(&mut &portion.body[..]))
        .ok_or_else(|| Error::new(ErrorKind::Worker, cause))
}

impl Persist for Message {
    fn store(&self, out: &mut Vec<u8>) {
        let time = match self.timestamp {
            Timestamp::NotAvailable => None,
            Timestamp::CreateTime(millis) => Some((false, millis)),
            Timestamp::LogAppendTime(millis) => Some((true, millis)),
        };
        (self.offset, time).store(out);
        self.key.store(out);
        self.value.store(out);
        self.headers.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        let (offset, time, key, value, headers) = Persist::load(saved)?;
        let timestamp = match time {
            None => Timestamp::NotAvailable,
            Some((false, millis)) => Timestamp::CreateTime(millis),
            Some((true, millis)) => Timestamp::LogAppendTime(millis),
        };
        Some(Self { offset, timestamp, key, value, headers })
    }
}
