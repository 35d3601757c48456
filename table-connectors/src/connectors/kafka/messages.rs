//! The part of a source that does not depend on the row's type: keys, metadata and places.

use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use super::descriptor::{self as kafka, Metadata, Part, Position};
use rdkafka::Timestamp;
use table_core::connector::Options;
use table_core::{Column, Datum, TimestampLtz};
use table_runtime::flow::damaged::DamageLog;
use table_runtime::io::background::Worker;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, RecordPlace, Result};

use super::client::Brokers;
use super::cluster::{Cluster, PartitionId};
use super::fetch::{Bookmark, Event, Fetcher, Message, Settings};
use super::watermarks::Watermarks;
use super::{Topics, checked_parts};
use crate::codec::{self, Codec, DynamicDecoder, Fault};

pub struct Messages {
    pub name: String,
    pub options: Options,
    /// `None` until the first rows are asked for.
    pub batches: Option<Worker<Vec<Event>>>,
    pub events: std::vec::IntoIter<Event>,
    /// Each is after the last message that has been given.
    pub partitions: Vec<Bookmark>,
    /// Those of the checkpoint, until the thread has found their partitions.
    pub resumed: Vec<Bookmark>,
    /// Those of the checkpoint that is being written.
    pub saved: Vec<Bookmark>,
    /// Whether it starts at the latest offsets, and has still to learn them.
    pub awaits_its_start: bool,
    pub commits: Option<mpsc::Sender<Vec<(PartitionId, i64)>>>,
    pub watermarks: Option<Watermarks>,
    /// With its columns, if the query reads any that the key holds.
    key: Option<(Box<dyn DynamicDecoder>, Vec<Column>)>,
    metadata: Vec<MetadataOf>,
    pub is_upsert: bool,
    pub has_changes: bool,
    value_codec: &'static Codec,
    pub damaged: DamageLog,
    pub empty: u64,
}

/// Where the value of a metadata column is found.
#[derive(PartialEq)]
enum MetadataOf {
    Message(Metadata),
    /// The format of the message's value has it under this key.
    Format(String),
}

impl MetadataOf {
    fn named(key: &str) -> Option<Self> {
        let of_format = || Some(Self::Format(key.strip_prefix(kafka::VALUE_PREFIX)?.to_owned()));
        Metadata::named(key).map(Self::Message).or_else(of_format)
    }
}

/// What the query reads of a key or a value: those of the `columns` that it holds, in the row's order.
fn scan_of(part: &Part, columns: &[&(usize, Column)], scan: &Scan) -> Scan {
    let placed = |(position, column): &&(usize, Column)| {
        let at = part.columns.iter().position(|(own, _)| own == position)?;
        Some((at, Column::new(&part.columns[at].1, column.data_type().clone())))
    };
    // A decoder counts the names, and looks at them only to tell rows from other objects.
    let names = part
        .columns
        .iter()
        .map(|(position, name)| &scan.names[*position][scan.names[*position].len() - name.len()..]);
    // A value that lacks a column of the primary key is decoded as that of a table without one.
    let key =
        scan.primary_key.iter().map(|key| part.columns.iter().position(|(own, _)| own == key));
    static NAMES: Mutex<Vec<&[&str]>> = Mutex::new(Vec::new());
    static KEYS: Mutex<Vec<&[usize]>> = Mutex::new(Vec::new());
    Scan {
        names: interned(&NAMES, names.collect()),
        primary_key: interned(&KEYS, key.collect::<Option<_>>().unwrap_or_default()),
        columns: columns.iter().filter_map(placed).collect(),
        ..*scan
    }
}

/// A program has only so many tables, and their names live as long as it does.
fn interned<T: PartialEq>(known: &Mutex<Vec<&'static [T]>>, items: Vec<T>) -> &'static [T] {
    let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
    known
        .iter()
        .copied()
        .find(|known| *known == items)
        .unwrap_or_else(|| known.push_mut(items.leak()))
}

impl Messages {
    /// Also returns the options and the scan of the value's decoder, and which columns it does not give.
    pub fn new(options: Options, scan: &Scan) -> Result<(Self, Options, Scan, Vec<bool>)> {
        let ((key, value), is_upsert, [stored, metadata]) =
            (checked_parts(&options, scan)?, kafka::is_upsert(&options), scan.split());
        let start = kafka::extent(&options)?.0;
        let awaits_its_start = start == Position::Latest
            || (start == Position::Group && options.is(kafka::OFFSET_RESET, "latest"));
        let holds =
            |part: &Part, position: usize| part.columns.iter().any(|(own, _)| *own == position);
        // A tombstone has only its key. Otherwise the value counts, where both have a column.
        let is_from_key = |position| {
            key.as_ref().is_some_and(|key| holds(key, position))
                && (is_upsert || !holds(&value, position))
        };
        let (in_key, in_value): (Vec<_>, Vec<_>) =
            stored.iter().partition(|(position, _)| is_from_key(*position));
        let is_given = scan
            .columns
            .iter()
            .map(|(position, _)| *position >= scan.names.len() || is_from_key(*position))
            .collect();
        let checked = |part: &Part, columns: &[_]| {
            let (options, scan) = (options.under(part.prefix), scan_of(part, columns, scan));
            codec::checked(&options, &codec::fields(&scan.columns))
                .map(|codec| (codec, options, scan))
        };
        let (value_codec, value_options, value_scan) = checked(&value, &in_value)?;
        let key = key
            .as_ref()
            .filter(|_| !in_key.is_empty())
            .map(|key| {
                let (codec, options, scan) = checked(key, &in_key)?;
                codec.dynamic_decoder(&options, scan)
            })
            .transpose()?;
        let name = match options.text(kafka::TOPIC_PATTERN) {
            Some(pattern) => format!("the topics `{pattern}`"),
            None => format!("the topic `{}`", kafka::topics(&options).join("`, `")),
        };
        let messages = Self {
            name,
            batches: None,
            events: Vec::new().into_iter(),
            partitions: Vec::new(),
            resumed: Vec::new(),
            saved: Vec::new(),
            awaits_its_start,
            commits: None,
            watermarks: None,
            key: key.map(|decoder| {
                (decoder, in_key.iter().map(|(_, column)| column.clone()).collect())
            }),
            metadata: metadata
                .iter()
                .filter_map(|(_, column)| MetadataOf::named(column.name()))
                .collect(),
            is_upsert,
            has_changes: value_codec.descriptor.has_changes(),
            value_codec,
            damaged: DamageLog::new(scan.table),
            empty: 0,
            options,
        };
        Ok((messages, value_options, value_scan, is_given))
    }

    pub fn start(&mut self, idle_timeout: Option<Duration>) -> Result<Worker<Vec<Event>>> {
        let (start, stop) = kafka::extent(&self.options)?;
        let (sender, commits) = mpsc::channel();
        self.commits = Some(sender);
        let settings = Settings {
            commits,
            resumed: self.resumed.clone(),
            start,
            stop,
            discovery_interval: self
                .options
                .duration(kafka::DISCOVERY_INTERVAL)
                .filter(|interval| !interval.is_zero()),
            idle_timeout,
            wants_headers: self.metadata.contains(&MetadataOf::Message(Metadata::Headers)),
        };
        let (brokers, topics, name) =
            (Brokers::new(&self.options), Topics::new(&self.options), self.name.clone());
        Ok(Worker::new(2, move |handover| {
            Fetcher::run(Cluster::new(brokers, topics, &name)?, settings, handover)
        }))
    }

    /// What the options ask for beyond the end that the job has reached. An end such as the latest
    /// offsets is that of the job's first run, so messages that have come since are not its input.
    pub fn news(&self) -> Result<Option<String>> {
        let Some(stop) = kafka::extent(&self.options)?.1 else {
            return Ok(Some(format!("it now reads {} without an end", self.name)));
        };
        let is_unread = |topic: &&str| self.resumed.iter().all(|own| own.id.topic != *topic);
        if let Some(topic) = kafka::topics(&self.options).into_iter().find(is_unread) {
            return Ok(Some(format!("it now also reads the topic `{topic}`")));
        }
        let Position::Offsets(stops) = stop else { return Ok(None) };
        let is_reached = |(number, stop): &(i32, i64)| {
            self.resumed.iter().any(|own| own.id.number == *number && own.stop >= Some(*stop))
        };
        Ok(stops.into_iter().find(|stop| !is_reached(stop)).map(|(number, stop)| {
            format!("it now reads partition {number} of {} up to the offset {stop}", self.name)
        }))
    }

    /// Whether a worker can decode a message with no knowledge of the others.
    pub fn are_independent(&mut self) -> bool {
        let skips_keys = self.key.as_mut().is_some_and(|(decoder, _)| decoder.damage().is_ignored);
        // An automatic commit must not pass a message that then fails to decode.
        !(self.is_upsert || self.has_changes || skips_keys || self.options.flag(kafka::AUTO_COMMIT))
    }

    /// Tells the consumer group how far the job has got, if the table asks for that.
    pub fn commit_automatically(&self) {
        if self.options.flag(kafka::AUTO_COMMIT) {
            self.commit(&self.partitions);
        }
    }

    pub fn commit(&self, bookmarks: &[Bookmark]) {
        if let Some(commits) = self
            .commits
            .as_ref()
            .filter(|_| self.options.is_set(kafka::GROUP) && !bookmarks.is_empty())
        {
            let _ = commits.send(bookmarks.iter().map(|own| (own.id.clone(), own.next)).collect());
        }
    }

    pub fn place(&self, at: usize, message: &Message) -> RecordPlace {
        let PartitionId { topic, number } = &self.partitions[at].id;
        RecordPlace::Message { topic: topic.clone(), partition: *number, offset: message.offset }
    }

    #[cold]
    pub fn log(
        &mut self,
        Fault { error, is_skipped }: Fault,
        (at, message): (usize, &Message),
        bytes: Option<&[u8]>,
    ) {
        self.damaged.add(&error.at(self.place(at, message)), bytes.unwrap_or_default(), is_skipped);
    }

    /// The columns that are not from the value. `None` if the message is skipped for its key.
    pub fn given(&mut self, at: usize, message: &Message) -> Result<Option<Vec<Datum>>> {
        crate::framing::check_size(
            [&message.key, &message.value].into_iter().flatten().map(Vec::len).max().unwrap_or(0),
            "",
        )?;
        if message.headers.is_none() {
            return Err(Error::new(ErrorKind::Data, "the name of a header is not UTF-8"));
        }
        let mut given = Vec::new();
        if let Some((decoder, columns)) = &mut self.key {
            let needs_key =
                self.is_upsert || columns.iter().any(|column| !column.data_type().nullable);
            let decoded = decoder.decode(message.key.as_deref())?.pop().map(|(_, row)| row);
            if decoded.is_none() && needs_key {
                decoder.damage().skip(Error::new(ErrorKind::Data, "this message has no key"))?;
            }
            let is_skipped = decoded.is_none() && needs_key;
            given = decoded.unwrap_or_else(|| vec![Datum::Null; columns.len()]);
            if let Some(fault) = decoder.damage().take() {
                self.log(Fault { is_skipped, ..fault }, (at, message), message.key.as_deref());
            }
            if is_skipped {
                return Ok(None);
            }
        }
        given.extend(self.metadata.iter().map(|metadata| match metadata {
            MetadataOf::Message(own) => metadata_value(*own, &self.partitions[at].id, message),
            MetadataOf::Format(key) => (self.value_codec.metadata)(key, message.value.as_deref()),
        }));
        Ok(Some(given))
    }
}

fn metadata_value(metadata: Metadata, partition: &PartitionId, message: &Message) -> Datum {
    match metadata {
        Metadata::Topic => Datum::Text(partition.topic.clone()),
        Metadata::Partition => Datum::Integer(partition.number.into()),
        Metadata::Offset => Datum::Integer(message.offset),
        Metadata::Timestamp => Datum::TimestampLtz(TimestampLtz::from_epoch_millis(
            message.timestamp.to_millis().unwrap_or(-1),
        )),
        Metadata::TimestampType => Datum::Text(
            match message.timestamp {
                Timestamp::NotAvailable => "NoTimestampType",
                Timestamp::CreateTime(_) => "CreateTime",
                Timestamp::LogAppendTime(_) => "LogAppendTime",
            }
            .to_owned(),
        ),
        Metadata::Headers => {
            let entry = |(name, value): (String, Option<Vec<u8>>)| {
                (Datum::Text(name), value.map_or(Datum::Null, Datum::Bytes))
            };
            Datum::Map(message.headers.iter().flatten().cloned().map(entry).collect())
        }
    }
}
