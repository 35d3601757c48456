//! A watermark for each partition. The table's is the lowest of them.

use std::time::Duration;

use table_core::Value;
use table_runtime::flow::SlowestWatermark;
use table_runtime::flow::{Signal, Watermark};
use table_runtime::io::source::Feed;
use table_runtime::{Result, warn};

use super::cluster::PartitionId;

/// A partition that holds the watermark back is named once it has been quiet for this long.
const STALL: Duration = Duration::from_secs(10);

pub struct Watermarks {
    slowest: SlowestWatermark,
    partitions: Vec<Partition>,
    idle_timeout: Option<Duration>,
}

struct Partition {
    watermark: Watermark,
    is_idle: bool,
    has_been_named: bool,
}

impl Watermarks {
    pub fn new(idle_timeout: Option<Duration>) -> Self {
        Self { slowest: SlowestWatermark::new(0), partitions: Vec::new(), idle_timeout }
    }

    pub fn add_partition(&mut self) {
        self.slowest.add_input();
        self.partitions.push(Partition {
            watermark: Watermark::START,
            is_idle: false,
            has_been_named: false,
        });
    }

    /// The partition has a message, which is about to be given.
    #[inline]
    pub fn wake<R: Value>(&mut self, at: usize, feed: &mut impl Feed<R>) -> Result<()> {
        if std::mem::take(&mut self.partitions[at].is_idle) {
            self.pass(at, Signal::Active, feed)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn advance<R: Value>(
        &mut self,
        at: usize,
        watermark: Watermark,
        feed: &mut impl Feed<R>,
    ) -> Result<()> {
        if watermark <= self.partitions[at].watermark {
            return Ok(());
        }
        self.partitions[at].watermark = watermark;
        self.pass(at, Signal::Watermark(watermark), feed)
    }

    pub fn note_quiet<R: Value>(
        &mut self,
        (at, id): (usize, &PartitionId),
        length: Duration,
        feed: &mut impl Feed<R>,
    ) -> Result<()> {
        match self.idle_timeout {
            Some(timeout) if length >= timeout && !self.partitions[at].is_idle => {
                self.partitions[at].is_idle = true;
                return self.pass(at, Signal::Idle, feed);
            }
            None if length >= STALL => self.name_if_stalling(at, id),
            _ => {}
        }
        Ok(())
    }

    fn name_if_stalling(&mut self, at: usize, PartitionId { topic, number }: &PartitionId) {
        let own = self.partitions[at].watermark;
        let all = || self.partitions.iter().map(|partition| partition.watermark);
        if all().min() == Some(own)
            && all().max() > Some(own)
            && !self
                .partitions
                .iter()
                .any(|partition| partition.has_been_named && partition.watermark == own)
        {
            self.partitions[at].has_been_named = true;
            warn(format_args!(
                "partition {number} of the topic `{topic}` has had no message for {} seconds, and holds the \
                 watermark back; to go on without it, set 'scan.watermark.idle-timeout'",
                STALL.as_secs()
            ));
        }
    }

    fn pass<R: Value>(&mut self, at: usize, signal: Signal, feed: &mut impl Feed<R>) -> Result<()> {
        self.slowest.pass(at, signal).try_for_each(|passed| match passed {
            // The driver sends that one, when the source has ended.
            Signal::Watermark(Watermark::END) => Ok(()),
            Signal::Watermark(watermark) => feed.advance(watermark),
            other => feed.set_idle(other == Signal::Idle),
        })
    }
}
