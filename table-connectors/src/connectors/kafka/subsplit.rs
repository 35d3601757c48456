//! Fetched messages that a worker decodes.

use std::vec::IntoIter;

use rdkafka::Timestamp;
use table_core::ChangeKind;
use table_core::persist::Persist;
use table_runtime::io::source::WorkerReader;
use table_runtime::{Result, Summary};

use super::cluster::PartitionId;
use super::decoder::MessageDecoder;
use super::fetch::{Event, Message};
use super::split::PartitionSplit;
use crate::codec::{Decoder, FromRecord};

pub struct MessageBatch {
    partitions: Vec<PartitionId>,
    /// Each after the place of its partition.
    messages: Vec<(usize, Message)>,
}

table_core::persist! { [] MessageBatch { partitions, messages } }

impl MessageBatch {
    /// Takes the messages with which `events` starts, if any, and moves their splits past them.
    pub fn cut_off(events: &mut IntoIter<Event>, splits: &mut [PartitionSplit]) -> Option<Self> {
        let mut messages = Vec::new();
        while let [Event::Message(..), ..] = events.as_slice()
            && let Some(Event::Message(at, message)) = events.next()
        {
            splits[at].position.next = message.offset + 1;
            messages.push((at, message));
        }
        let partitions = splits.iter().map(|split| split.position.partition.clone());
        (!messages.is_empty()).then(|| Self { partitions: partitions.collect(), messages })
    }
}

impl<R: FromRecord, D: Decoder> WorkerReader<R> for MessageDecoder<R, D> {
    type Subsplit = MessageBatch;

    fn read(
        &mut self,
        MessageBatch { partitions, messages }: MessageBatch,
        mut push: impl FnMut(ChangeKind, R::Ref<'_>) -> Result<()>,
    ) -> Result<()> {
        for (at, message) in &messages {
            let decoded = self.decode(&partitions[*at], message, &mut push);
            decoded.map_err(|error| error.at(message.place(&partitions[*at])))?;
        }
        Ok(())
    }

    fn report(&self, summary: &mut Summary) {
        self.messages.report(summary);
    }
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
