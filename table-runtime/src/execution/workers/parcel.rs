//! All that travels through the dataflow.

use std::cell::OnceCell;

use serde_core::de::{self, Deserialize, Deserializer};
use serde_core::{Serialize, Serializer};
use table_core::persist::Persist;

use super::batch::Batch;
use super::offer::Offer;
use crate::flow::Watermark;
use crate::flow::failed::Failure;
use crate::flow::time::News;
use crate::{Error, Summary};

pub enum Content {
    Batch(Batch),
    /// The number of an input, the caller's processing time, and some of the input's records.
    Portion(usize, i64, Offer),
    /// The number of a node, and the state of all its keys.
    State(usize, Vec<u8>),
    Question(Question),
    Answer(Answer),
    /// An operator wants a tick at this time.
    Wake(i64),
    /// Records, each with the counter that has found it late.
    Late(Vec<(u64, usize)>),
    /// Rows that a worker has set aside.
    SetAside(Vec<Failure>),
    /// What a record has led to.
    Failure(u64, Error),
    /// It is there so that every epoch reaches the caller.
    Mark,
    /// For the caller's warnings about event time.
    News(News),
}

impl Content {
    /// Whether the caller has anything to do about it soon.
    pub fn is_urgent(&self) -> bool {
        match self {
            Self::Mark => false,
            Self::News(news) => news.is_urgent(),
            _ => true,
        }
    }
}

/// What the caller wants to know of each worker.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Question {
    /// They may be a little old, if they take long to measure.
    RoughFigures,
    Figures,
    FiguresAndState,
}

#[derive(Default)]
pub struct Answer {
    pub worker: usize,
    /// For each part.
    pub gauges: Vec<(u64, Watermark)>,
    /// Each node that the worker runs, with its figures and perhaps its state.
    pub nodes: Vec<(usize, Summary, Vec<u8>)>,
    /// The records of its portions that gave no row.
    pub unread: Summary,
}

table_core::persist_variants! { Question { RoughFigures, Figures, FiguresAndState } }
table_core::persist! { [] Answer { worker, gauges, nodes, unread } }
table_core::persist_variants! {
    Content {
        Batch(batch), Portion(input, millis, portion), State(node, bytes), Question(question), Answer(answer),
        Wake(millis), Late(records), Failure(record, error), Mark, News(news), SetAside(rows)
    }
}

pub struct Parcel {
    pub worker: usize,
    pub level: usize,
    pub content: Content,
    /// It is serialized twice, once to learn its length.
    bytes: OnceCell<Vec<u8>>,
}

impl Parcel {
    pub fn new(worker: usize, level: usize, content: Content) -> Self {
        Self { worker, level, content, bytes: OnceCell::new() }
    }
}

impl Serialize for Parcel {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(self.bytes.get_or_init(|| {
            let mut bytes = Vec::new();
            (self.worker, self.level).store(&mut bytes);
            self.content.store(&mut bytes);
            bytes
        }))
    }
}

impl<'de> Deserialize<'de> for Parcel {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let parts = Persist::load(&mut <&[u8]>::deserialize(input)?);
        parts
            .map(|(worker, level, content)| Self::new(worker, level, content))
            .ok_or_else(|| de::Error::custom("it is damaged"))
    }
}
