//! What the caller knows of the operators that have a copy on each worker.
//!
//! A worker owns a range of key groups. On a restore it gets only the bytes of those. For a checkpoint
//! it sends only the groups that have changed, and the caller keeps the others from the last one.

use std::collections::BTreeMap;

use super::packet::StatusReport;
use super::{Layout, NodeSpec, Site};
use crate::checkpoint::WorkerCopies;
use crate::flow::{Gauge, Watermark};
use crate::state::{Extent, KeyGroup, KeyMask, OperatorState, Resume, Snapshot};
use crate::{Result, Summary};

/// What a worker says of its copy of one node.
pub struct NodeReport {
    node: usize,
    figures: Summary,
    size: u64,
    /// A snapshot of what has changed since its last one.
    changes: Option<Vec<u8>>,
}

/// What a worker's copy of one node takes over from a checkpoint.
#[derive(Default)]
pub struct NodeRestore {
    snapshot: Option<Vec<u8>>,
    events: Vec<Resume>,
}

table_core::persist! {
    [] NodeReport { node, figures, size, changes }
    [] NodeRestore { snapshot, events }
}

impl NodeReport {
    /// With a `key_mask`, it has the state too.
    pub fn new(
        node: usize,
        operator: &mut dyn OperatorState,
        key_mask: Option<KeyMask>,
    ) -> Result<Self> {
        let mut figures = Summary::default();
        operator.report(&mut figures);
        let changes = key_mask.map(|mask| operator.snapshot(mask, Extent::Changes)).transpose()?;
        Ok(Self {
            node,
            figures,
            size: operator.size(),
            changes: changes.map(Snapshot::into_bytes),
        })
    }
}

impl NodeRestore {
    pub fn apply(self, operator: &mut dyn OperatorState) -> Result<()> {
        if let Some(bytes) = self.snapshot {
            operator.load(&Snapshot::read(&bytes)?)?;
        }
        self.events.into_iter().try_for_each(|event| operator.resume(event))
    }
}

/// The copies of all nodes.
pub struct Copies {
    nodes: Vec<NodeCopies>,
    /// By each subtask's worker and level.
    graphs: BTreeMap<(usize, usize), GraphReport>,
}

/// The gauges of a subtask's graph, and the records of its input that gave no row.
type GraphReport = (Vec<(u64, Watermark)>, Summary);

struct NodeCopies {
    site: Site,
    /// By the worker. The node has none if it runs in the caller alone.
    copies: Vec<WorkerCopy>,
}

#[derive(Default)]
struct WorkerCopy {
    figures: Summary,
    size: u64,
    snapshot: Snapshot<'static>,
    /// It waits here until the workers start.
    restore: Option<NodeRestore>,
}

impl Copies {
    pub fn new(layout: &Layout, workers: usize) -> Self {
        let node = |&NodeSpec { site, .. }: &NodeSpec| {
            let copies = (0..site.copies(workers)).map(|_| WorkerCopy::default()).collect();
            NodeCopies { site, copies }
        };
        Self { nodes: layout.nodes.iter().map(node).collect(), graphs: BTreeMap::new() }
    }

    pub fn note(&mut self, report: StatusReport) -> Result<()> {
        let (worker, _) = report.subtask;
        self.graphs.insert(report.subtask, (report.gauges, report.unread));
        for NodeReport { node, figures, size, changes } in report.nodes {
            let copy = &mut self.nodes[node].copies[worker];
            (copy.figures, copy.size) = (figures, size);
            if let Some(bytes) = changes {
                copy.snapshot.update(Snapshot::read(&bytes)?);
            }
        }
        Ok(())
    }

    pub fn add_gauges(&self, sums: &[Gauge]) {
        for (gauges, _) in self.graphs.values() {
            for (sum, &(rows, watermark)) in sums.iter().zip(gauges) {
                sum.rows.update(|sum| sum + rows);
                sum.watermark.update(|highest| highest.max(watermark));
            }
        }
    }

    /// `None` if no worker runs this part.
    pub fn of(&mut self, part: usize) -> Option<&mut dyn WorkerCopies> {
        self.nodes.get_mut(part).filter(|node| !node.copies.is_empty()).map(|node| node as _)
    }

    /// Each with its node and its worker.
    pub fn take_restores(&mut self) -> impl Iterator<Item = (usize, usize, NodeRestore)> {
        self.nodes.iter_mut().enumerate().flat_map(|(node, own)| {
            let copies = own.copies.iter_mut().enumerate();
            copies.filter_map(move |(worker, copy)| Some((node, worker, copy.restore.take()?)))
        })
    }

    /// Adds the figures of all nodes on all workers.
    pub fn report_all(&self, summary: &mut Summary) {
        self.nodes.iter().for_each(|node| _ = node.report(summary));
        self.graphs.values().for_each(|(_, unread)| summary.add(unread));
    }
}

impl WorkerCopies for NodeCopies {
    fn runs_in_caller(&self) -> bool {
        self.site == Site::Reader
    }

    fn is_partitioned(&self) -> bool {
        self.copies.len() > 1
    }

    fn snapshot(&self) -> Snapshot<'_> {
        let mut whole = Snapshot::default();
        self.copies
            .iter()
            .for_each(|copy| whole.append(copy.snapshot.select(0..KeyGroup::COUNT, true)));
        whole
    }

    /// The counters go to the first copy that takes rows.
    fn restore(&mut self, saved: &Snapshot<'_>) {
        let (workers, caller_counts) = (self.copies.len(), self.runs_in_caller());
        for (worker, copy) in self.copies.iter_mut().enumerate() {
            let own =
                saved.select(KeyGroup::range_of(worker, workers), worker == 0 && !caller_counts);
            copy.restore.get_or_insert_default().snapshot = Some(own.into_bytes());
        }
    }

    fn resume(&mut self, event: Resume) {
        self.copies
            .iter_mut()
            .for_each(|copy| copy.restore.get_or_insert_default().events.push(event));
    }

    fn report(&self, summary: &mut Summary) -> u64 {
        self.copies.iter().for_each(|copy| summary.add(&copy.figures));
        self.copies.iter().map(|copy| copy.size).sum()
    }
}
