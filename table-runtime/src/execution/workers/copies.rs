//! What the caller knows of the operators that have a copy on each worker.
//!
//! A worker owns a range of key groups, and restores the keys of those. For a checkpoint it sends the records
//! that have changed, which the caller passes on to the store.

use std::collections::BTreeMap;

use super::packet::StatusReport;
use super::{Layout, NodeSpec, Site};
use crate::checkpoint::WorkerCopies;
use crate::flow::{Gauge, Watermark};
use crate::io::control::Size;
use crate::state::saved::{Changes, Share, Snapshot};
use crate::state::{KeyMask, OperatorState, Precision, Resume};
use crate::{Result, Summary};

/// What a worker says of its copy of one node.
pub struct NodeReport {
    node: usize,
    figures: Summary,
    size: u64,
    snapshot: Option<Snapshot>,
}

/// What a worker's copy of one node takes over from a checkpoint. It tracks its changes from then on.
#[derive(Default)]
pub struct NodeRestore {
    snapshot: Option<(Snapshot, Share)>,
    events: Vec<Resume>,
}

table_core::persist! {
    [] NodeReport { node, figures, size, snapshot }
    [] NodeRestore { snapshot, events }
}

impl NodeReport {
    /// With a `key_mask`, it has the state too.
    pub fn new(
        node: usize,
        operator: &mut dyn OperatorState,
        key_mask: Option<KeyMask>,
        precision: Precision,
    ) -> Self {
        let mut figures = Summary::default();
        operator.report(&mut figures, precision);
        Self {
            node,
            figures,
            size: operator.size(),
            snapshot: key_mask.map(|mask| operator.snapshot(mask)),
        }
    }
}

impl NodeRestore {
    pub fn apply(self, operator: &mut dyn OperatorState) -> Result<()> {
        operator.start_tracking()?;
        if let Some((snapshot, share)) = self.snapshot {
            operator.load(&snapshot, share)?;
        }
        self.events.into_iter().try_for_each(|event| operator.resume(event))
    }
}

/// The copies of all nodes.
pub struct Copies {
    nodes: Vec<NodeCopies>,
    /// By each subtask's worker and level.
    graphs: BTreeMap<(usize, usize), GraphReport>,
    /// By the same. The batches are those that the store has not been given.
    changes: BTreeMap<(usize, usize), Changes>,
}

/// The gauges of a subtask's graph, and the records of its input that gave no row.
type GraphReport = (Vec<(u64, Watermark)>, Summary);

struct NodeCopies {
    site: Site,
    /// How many workers are in the caller's process. The others cannot read its files.
    local_workers: usize,
    /// By the worker. The node has none if it runs in the caller alone.
    copies: Vec<WorkerCopy>,
}

#[derive(Default)]
struct WorkerCopy {
    figures: Summary,
    size: u64,
    snapshot: Snapshot,
    /// It waits here until the workers start.
    restore: Option<NodeRestore>,
}

impl Copies {
    pub fn new(layout: &Layout, size: Size) -> Self {
        let node = |&NodeSpec { site, .. }: &NodeSpec| {
            let copies = (0..site.copies(size.workers())).map(|_| WorkerCopy::default()).collect();
            NodeCopies { site, local_workers: size.threads, copies }
        };
        Self {
            nodes: layout.nodes.iter().map(node).collect(),
            graphs: BTreeMap::new(),
            changes: BTreeMap::new(),
        }
    }

    pub fn note(&mut self, report: StatusReport) {
        let (worker, _) = report.subtask;
        self.graphs.insert(report.subtask, (report.gauges, report.unread));
        for NodeReport { node, figures, size, snapshot } in report.nodes {
            let copy = &mut self.nodes[node].copies[worker];
            (copy.figures, copy.size) = (figures, size);
            snapshot.into_iter().for_each(|snapshot| copy.snapshot = snapshot);
        }
        if let Some(changes) = report.changes {
            let own = self.changes.entry(report.subtask).or_default();
            own.batches.extend(changes.batches);
            (own.chains, own.backlog) = (changes.chains, changes.backlog);
        }
    }

    /// Has each copy track its changes from its start.
    pub fn keep_state(&mut self) {
        self.nodes
            .iter_mut()
            .flat_map(|node| &mut node.copies)
            .for_each(|copy| _ = copy.restore.get_or_insert_default());
    }

    pub fn take_changes(&mut self) -> Changes {
        let mut all = Changes::default();
        for own in self.changes.values_mut() {
            all.batches.append(&mut own.batches);
            all.chains.extend_from_slice(&own.chains);
            all.backlog += own.backlog;
        }
        all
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

    fn snapshot(&self) -> Snapshot {
        let mut whole = Snapshot::default();
        self.copies.iter().for_each(|copy| whole.append(&copy.snapshot));
        whole
    }

    /// The counters go to the first copy that takes rows.
    fn restore(&mut self, saved: &Snapshot, whole: Share) -> Result<()> {
        let (copies, caller_counts) = (self.copies.len(), self.runs_in_caller());
        for (worker, copy) in self.copies.iter_mut().enumerate() {
            let share = Share {
                copy: worker,
                copies,
                has_counters: worker == 0 && !caller_counts,
                ..whole
            };
            let own = if worker < self.local_workers {
                saved.clone()
            } else {
                saved.for_another_process(share)?
            };
            copy.restore.get_or_insert_default().snapshot = Some((own, share));
        }
        Ok(())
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
