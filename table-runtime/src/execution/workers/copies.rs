//! The state and the figures of a job whose operators have a copy on each worker.
//!
//! In a checkpoint, an operator's state is that of its copies, end to end. Whoever resumes puts them
//! together, and deals them out to the workers that it has.

use std::collections::BTreeMap;

use table_core::persist::State;

use super::packet::StatusReport;
use super::replica::Replica;
use super::{Layout, Share, Site};
use crate::Summary;
use crate::checkpoint::Stateful;
use crate::execution::graph::Graph;
use crate::flow::Gauge;
use crate::flow::Report;

/// Restores a node from one or more copies. If that fails, it stays as it was.
pub(crate) fn restore_copies<G: Graph>(graph: &mut G, node: usize, mut saved: &[u8]) -> Option<()> {
    let mut blank = Vec::new();
    Graph::operator(graph, node)?.save(&mut blank);
    let mut restore = || {
        Graph::operator(graph, node)?.restore(&mut saved)?;
        while !saved.is_empty() {
            let mut copy = graph.factory().make(0).ok()?;
            Graph::operator(&mut copy, node)?.restore(&mut saved)?;
            graph.take_share(&mut copy, node, &Share::ALL);
        }
        Some(())
    };
    restore().or_else(|| Graph::operator(graph, node)?.restore(&mut &blank[..]).and(None))
}

/// What the workers have last said.
pub struct Copies {
    layout: &'static Layout,
    /// For each worker and level.
    reports: BTreeMap<(usize, usize), StatusReport>,
    /// The sums of the workers' and the caller's.
    pub gauges: Vec<Gauge>,
    /// The node that is looked at, and the state and figures that the caller has of it.
    focus: (usize, Vec<u8>, Summary),
}

impl Copies {
    pub fn new(graph: &dyn Replica) -> Self {
        let gauges = graph.gauges().iter().flat_map(|_| Gauge::all::<1>()).collect();
        Self { layout: graph.layout(), reports: BTreeMap::new(), gauges, focus: Default::default() }
    }

    pub fn note(&mut self, report: StatusReport) {
        self.reports.insert(report.subtask, report);
    }

    pub fn add_gauges_up(&self, own: &[Gauge]) {
        for (part, (sum, own)) in self.gauges.iter().zip(own).enumerate() {
            let theirs = || self.reports.values().filter_map(|report| report.gauges.get(part));
            sum.rows.set(theirs().map(|(rows, _)| rows).sum::<u64>() + own.rows.get());
            sum.watermark
                .set(theirs().map(|(_, watermark)| *watermark).fold(own.watermark.get(), Ord::max));
        }
    }

    /// Stands for all copies of a node. The caller's counts only if it reads rows there too.
    pub fn of(&mut self, node: usize, own: &dyn Stateful) -> &mut dyn Stateful {
        self.focus = (node, Vec::new(), Summary::default());
        if self.layout.sites[node] == Site::Reader {
            own.save(&mut self.focus.1);
            own.report(&mut self.focus.2);
        }
        self
    }

    fn in_focus(&self) -> impl Iterator<Item = &(usize, Summary, Vec<u8>)> {
        self.reports
            .values()
            .flat_map(|report| &report.nodes)
            .filter(|(node, ..)| *node == self.focus.0)
    }

    /// Adds the figures of all nodes on all workers.
    pub fn report_all(&self, summary: &mut Summary) {
        for StatusReport { nodes, unread, .. } in self.reports.values() {
            nodes
                .iter()
                .map(|(_, figures, _)| figures)
                .chain([unread])
                .for_each(|figures| summary.add(figures));
        }
    }
}

impl State for Copies {
    fn save(&self, out: &mut Vec<u8>) {
        out.extend(&self.focus.1);
        self.in_focus().for_each(|(.., state)| out.extend(state));
    }

    /// A job resumes before its workers have anything.
    fn restore(&mut self, _: &mut &[u8]) -> Option<()> {
        None
    }
}

impl Report for Copies {
    fn report(&self, summary: &mut Summary) {
        self.in_focus()
            .map(|(_, figures, _)| figures)
            .chain([&self.focus.2])
            .for_each(|figures| summary.add(figures));
    }
}
