//! All that travels through the dataflow.

use std::cell::OnceCell;

use serde_core::de::{self, Deserialize, Deserializer};
use serde_core::{Serialize, Serializer};
use table_core::persist::Persist;

use super::batch::Batch;
use super::copies::{NodeReport, NodeRestore};
use super::subsplits::SharedSubsplit;
use crate::flow::Watermark;
use crate::flow::failed::Failure;
use crate::flow::time::News;
use crate::state::saved::Changes;
use crate::{Error, Summary};

pub enum Payload {
    Batch(Batch),
    /// The number of an input, the caller's processing time, and some of the input's records.
    Subsplit(usize, i64, SharedSubsplit),
    /// The number of a node, and what its copy takes over from a checkpoint.
    State(usize, NodeRestore),
    Request(StatusRequest),
    Report(StatusReport),
    /// An operator wants a tick at this time.
    Wake(i64),
    /// Records, each with the counter that has found it late.
    Late(Vec<(u64, usize)>),
    /// Rows that a worker has set aside.
    SetAside(Vec<Failure>),
    /// The number of a record, and the error that it has caused.
    Failure(u64, Error),
    /// Goes with all that the caller sends, so that the caller hears of it even if it has no results.
    Marker,
    /// For the caller's warnings about event time.
    News(News),
}

impl Payload {
    /// Whether the caller has anything to do about it soon.
    pub fn is_urgent(&self) -> bool {
        match self {
            Self::Marker => false,
            Self::News(news) => news.is_urgent(),
            _ => true,
        }
    }
}

/// What the caller wants to know of each subtask.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum StatusRequest {
    /// A subtask skips this request if measuring would take too much of its time.
    RoughFigures,
    Figures,
    FiguresAndState,
}

pub struct StatusReport {
    /// The subtask's worker and level.
    pub subtask: (usize, usize),
    /// The rows and the watermark of each part.
    pub gauges: Vec<(u64, Watermark)>,
    /// Each node that the subtask runs, with its figures and perhaps its state.
    pub nodes: Vec<NodeReport>,
    /// The records of its subsplits that gave no row.
    pub unread: Summary,
    /// A slice of what its nodes have changed, if it was asked for their state.
    pub changes: Option<Changes>,
}

table_core::persist_variants! { StatusRequest { RoughFigures, Figures, FiguresAndState } }
table_core::persist! { [] StatusReport { subtask, gauges, nodes, unread, changes } }
table_core::persist_variants! {
    Payload {
        Batch(batch), Subsplit(input, millis, subsplit), State(node, restore), Request(request), Report(report),
        Wake(millis), Late(records), Failure(record, error), Marker, News(news), SetAside(rows)
    }
}

pub struct Packet {
    pub worker: usize,
    pub level: usize,
    pub payload: Payload,
    /// Timely serializes a packet twice, once to learn its length, so the bytes are kept.
    bytes: OnceCell<Vec<u8>>,
}

impl Packet {
    pub fn new(worker: usize, level: usize, payload: Payload) -> Self {
        Self { worker, level, payload, bytes: OnceCell::new() }
    }
}

impl Persist for Packet {
    fn store(&self, out: &mut Vec<u8>) {
        (self.worker, self.level).store(out);
        self.payload.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Persist::load(saved).map(|(worker, level, payload)| Self::new(worker, level, payload))
    }
}

impl Serialize for Packet {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(self.bytes.get_or_init(|| {
            let mut bytes = Vec::new();
            self.store(&mut bytes);
            bytes
        }))
    }
}

impl<'de> Deserialize<'de> for Packet {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::load(&mut <&[u8]>::deserialize(input)?)
            .ok_or_else(|| de::Error::custom("it is damaged"))
    }
}

/// The packets that one sender has made since it last sent any.
#[derive(Default)]
pub struct Piece {
    pub packets: Vec<Packet>,
    /// About how much memory their rows take.
    pub bytes: usize,
}

table_core::persist! { [] Piece { packets, bytes } }
