//! Where each node of a job runs when there are several workers, and the exchanges between them.
//!
//! The nodes stay those of one worker, so that state fits any number of them. An exchange only cuts an edge.

mod keys;
mod stages;
mod watermarks;

use keys::{Hashed, KeyedRow};

use super::operator::{AggregateStrategy, Distribution, Operator};
use super::{Edge, Incoming, Input, InputOrigin, Job, Node, Producer, explain};
use crate::connector::{Boundedness, Connector};
use crate::logical::Length;
use crate::rust::RustType;

#[derive(Debug, Default)]
pub struct Placement {
    pub parallelism: usize,
    /// Why the job runs with its caller alone, if it must.
    pub obstacle: Option<&'static str>,
    pub exchanges: Vec<Exchange>,
    /// For each node.
    pub sites: Vec<Site>,
    /// For each node. A stage is what a worker runs between exchanges. Stage 0 is that of the inputs
    /// and of the caller.
    pub stages: Vec<usize>,
    /// For each stage. Its level is above those of the stages that feed it.
    pub levels: Vec<usize>,
    /// For each input, whether workers may read subsplits of it.
    pub has_subsplits: Vec<bool>,
    pub explain: String,
}

/// The names are those of the runtime's variants.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Site {
    /// With the caller.
    #[default]
    Caller,
    /// With whoever reads the row: the caller, or a worker that has a subsplit of the input.
    Reader,
    /// On the worker that the key's columns with these bits hash to.
    Hashed(u64),
    First,
}

/// The names are those of the runtime's variants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    /// By the row's columns with these bits.
    Hashed(u64),
    /// Rows stay on their worker, or go to one in turn. Only signals go to all.
    Spread,
    First,
    Caller,
}

impl Job {
    /// The columns by which a part's state falls into key groups: those that decide its worker, or else all.
    pub fn key_mask(&self, part: usize) -> u64 {
        match self.placement.as_ref().and_then(|placement| placement.sites.get(part)) {
            Some(Site::Hashed(mask)) => *mask,
            _ => u64::MAX,
        }
    }
}

#[derive(Debug)]
pub struct Exchange {
    pub edge: Edge,
    pub row: RustType,
    pub route: Route,
    /// The stage that it feeds, unless that is the caller.
    pub stage: usize,
    /// If rows are summed before they leave: the length and the offset of the periods that are kept apart.
    pub combines: Option<[Length; 2]>,
    /// Whether its rows may have waited in an operator.
    pub has_held_rows: bool,
    /// Whether the moment of each watermark can decide a result.
    pub needs_each_watermark: bool,
    pub(super) label: String,
}

/// Where the rows of an edge are.
#[derive(Clone)]
struct Whereabouts {
    site: Site,
    /// Empty if no key has placed them.
    hashed: Hashed,
    /// Whether they are the input's own rows, with no copies among them.
    are_originals: bool,
    have_waited: bool,
    /// Whether a node of their stage has also sent them another way.
    have_forked: bool,
}

struct Placer<'a> {
    job: &'a Job,
    placement: Placement,
    /// For each node that has been placed, where the rows that it gives are.
    placed: Vec<Option<Whereabouts>>,
}

pub(super) fn place(job: &Job, parallelism: usize) -> Placement {
    let heeds_turns = job.counts_late_rows
        || (job.nodes.iter().map(|node| &node.operator))
            .any(|operator| operator.is_order_sensitive() || operator.time().shows_watermark);
    // Subsplits cannot take turns row by row, as several inputs do on one worker. The input with the
    // lowest watermark is read, and the caller does not see those of subsplits.
    let has_subsplits = |input: &Input| {
        let could_starve_others = !input.watermarks.is_empty()
            && connector(input).is_some_and(Connector::can_starve_other_inputs);
        // In a silence, the caller moves the watermark on from where the rows have left it.
        let follows_clock = job.follow_clock_after.is_some()
            && !input.watermarks.is_empty()
            && connector(input).is_none_or(|own| own.boundedness != Boundedness::Stored);
        !follows_clock && (job.inputs.len() == 1 || !(heeds_turns || could_starve_others))
    };
    let mut placement = Placement {
        parallelism,
        sites: vec![Site::Caller; job.nodes.len()],
        stages: vec![0; job.nodes.len()],
        levels: vec![0],
        has_subsplits: job.inputs.iter().map(has_subsplits).collect(),
        ..Placement::default()
    };
    if job.inputs.iter().any(|input| input.lookup.is_some()) {
        placement.obstacle = Some("it has a lookup join");
    } else {
        placement = Placer { job, placement, placed: vec![None; job.nodes.len()] }.place_all();
        placement.number_stages(job);
    }
    Placement { explain: explain::job(job, &placement.exchanges), ..placement }
}

fn connector(input: &Input) -> Option<&Connector> {
    match &input.origin {
        InputOrigin::Connector { connector, .. } => Some(connector),
        InputOrigin::Binding { .. } | InputOrigin::Values { .. } => None,
    }
}

impl<'a> Placer<'a> {
    fn place_all(mut self) -> Placement {
        self.keep_inputs_whole();
        for (_, edge) in &self.job.sinks {
            match *edge {
                Edge::Node(node, _) => drop(self.place(node)),
                Edge::Output => {
                    let rows = self.rows_of(self.job.incoming(*edge));
                    self.exchange(*edge, &rows, Route::Caller);
                }
            }
        }
        self.placement
    }

    fn downstream(&self, edge: Edge) -> impl Iterator<Item = &'a Node> + use<'a> {
        let nodes = &self.job.nodes;
        self.job.downstream(edge).into_iter().map(move |number| &nodes[number])
    }

    fn precedes_watermarks(&self, edge: Edge) -> bool {
        self.downstream(edge).any(|node| node.distribution() == Distribution::WatermarkSource)
    }

    /// An input is read by one alone if it has state before its watermarks are made, or if a node
    /// needs all of its rows where they are read.
    fn keep_inputs_whole(&mut self) {
        for (number, input) in self.job.inputs.iter().enumerate() {
            let needs_all_rows = |node: &Node| match node.distribution() {
                Distribution::Any | Distribution::WatermarkSource => false,
                Distribution::WholeInput => true,
                Distribution::AnyWithAllWatermarks
                | Distribution::ByKey { .. }
                | Distribution::Single
                | Distribution::Caller => self.precedes_watermarks(node.inputs[0].edge),
            };
            let is_whole =
                input.readers.iter().any(|edge| self.downstream(*edge).any(needs_all_rows));
            self.placement.has_subsplits[number] &= !is_whole;
        }
    }

    fn rows_of(&mut self, input: &Incoming) -> Whereabouts {
        match input.producer {
            Producer::Node(node) => self.placed[node].clone().unwrap_or_else(|| self.place(node)),
            Producer::Input(input) => Whereabouts {
                site: if self.placement.has_subsplits[input] { Site::Reader } else { Site::Caller },
                hashed: Hashed::new(),
                are_originals: true,
                have_waited: false,
                have_forked: false,
            },
        }
    }

    fn place(&mut self, number: usize) -> Whereabouts {
        let node = &self.job.nodes[number];
        let inputs: Vec<_> = node.inputs.iter().map(|own| (own.edge, self.rows_of(own))).collect();
        let (first_edge, first) = &inputs[0];
        let (distribution, stays) = (node.distribution(), || (first.site, first.hashed.clone()));
        let (site, hashed) = match distribution {
            _ if self.precedes_watermarks(*first_edge) => (first.site, Hashed::new()),
            Distribution::Any if self.would_slow_reader(node, first.site) => {
                self.gather(&inputs, Route::Spread, Site::Hashed(0))
            }
            Distribution::Any | Distribution::WholeInput | Distribution::WatermarkSource => stays(),
            Distribution::AnyWithAllWatermarks
                if inputs.len() == 1 && first.site != Site::Reader =>
            {
                stays()
            }
            Distribution::AnyWithAllWatermarks => {
                self.gather(&inputs, Route::Spread, Site::Hashed(0))
            }
            Distribution::Caller => self.gather(&inputs, Route::Caller, Site::Caller),
            Distribution::ByKey { emits_across_keys }
                if !(emits_across_keys && self.is_order_heeded(node)) =>
            {
                self.by_key(node, &inputs)
            }
            Distribution::ByKey { .. } | Distribution::Single => {
                self.gather(&inputs, Route::First, Site::First)
            }
        };
        let is_uncut = |edge: &Edge| self.placement.exchanges.iter().all(|own| own.edge != *edge);
        let rows = Whereabouts {
            site,
            hashed,
            are_originals: first.are_originals
                && (node.operator.is_calc() || distribution == Distribution::WatermarkSource),
            have_waited: matches!(node.operator, Operator::LateTap { .. })
                || inputs.iter().any(|(_, rows)| rows.have_waited),
            have_forked: node.consumers.len() > 1 || first.have_forked && is_uncut(first_edge),
        };
        (self.placement.sites[number], self.placed[number]) = (site, Some(rows.clone()));
        rows
    }

    /// Whether the table of a later node depends on the order of this one's rows.
    fn is_order_heeded(&self, node: &Node) -> bool {
        let mut later = node.consumers.iter().flat_map(|edge| self.downstream(*edge));
        later.any(|node| node.operator.is_order_sensitive())
    }

    /// Whether a step that runs the user's code, which may be slow, would run on one thread.
    fn would_slow_reader(&self, node: &Node, site: Site) -> bool {
        let Operator::Calc(calc) = &node.operator else { return false };
        let input = self.job.input_behind(node.inputs[0].producer);
        let is_read_by_workers = self.placement.has_subsplits[input]
            && connector(&self.job.inputs[input]).is_some_and(Connector::is_read_by_workers);
        matches!(site, Site::Caller | Site::Reader) && !is_read_by_workers && calc.calls_user()
    }

    /// Whether rows that are in the right place need no exchange. Two ways from a fork may meet again,
    /// and if only one of them had an exchange, their stage would feed itself.
    fn may_stay(rows: &Whereabouts, inputs: &[(Edge, Whereabouts)]) -> bool {
        inputs.len() == 1 || !rows.have_forked
    }

    fn gather(
        &mut self,
        inputs: &[(Edge, Whereabouts)],
        route: Route,
        site: Site,
    ) -> (Site, Hashed) {
        for (edge, rows) in inputs {
            if !(site == Site::First && rows.site == site && Self::may_stay(rows, inputs)) {
                self.exchange(*edge, rows, route);
            }
        }
        (site, Hashed::new())
    }

    fn by_key(&mut self, node: &Node, inputs: &[(Edge, Whereabouts)]) -> (Site, Hashed) {
        let keyed = KeyedRow::of_inputs(node);
        let mask_of = |(row, (_, rows)): (&KeyedRow<'_>, &(Edge, Whereabouts))| {
            row.mask_of(&rows.hashed).filter(|mask| *mask != 0 && Self::may_stay(rows, inputs))
        };
        let present: Vec<Option<u64>> = keyed.iter().zip(inputs).map(mask_of).collect();
        let mask = present.iter().flatten().copied().next().unwrap_or(keyed[0].whole_mask());
        if mask == 0 {
            return self.gather(inputs, Route::First, Site::First);
        }
        for ((edge, rows), _) in
            inputs.iter().zip(present).filter(|(_, present)| *present != Some(mask))
        {
            self.exchange(*edge, rows, Route::Hashed(mask));
        }
        let given = node.operator.unpadded_columns();
        let holders = |at| {
            let holders = keyed.iter().flat_map(|row| row.holders(at));
            holders.filter(|id| given.contains(id)).cloned().collect()
        };
        let hashed = (0..u64::BITS as usize).filter(|at| mask >> at & 1 == 1).map(holders);
        (Site::Hashed(mask), hashed.collect())
    }

    fn exchange(&mut self, edge: Edge, rows: &Whereabouts, route: Route) {
        let combines = self.combined_periods(edge, rows, route);
        let way = match (route, edge) {
            (Route::Hashed(mask), Edge::Node(node, side)) => {
                let keyed = KeyedRow::of_inputs(&self.job.nodes[node]);
                format!("by [{}]", keyed[side.index()].key_names(mask))
            }
            (Route::Spread, _) => "to any worker".to_owned(),
            (Route::First, _) => "to one worker".to_owned(),
            (Route::Caller, _) | (_, Edge::Output) => "to the caller".to_owned(),
        };
        let label =
            format!("Exchange({way}{})", if combines.is_some() { "; combined first" } else { "" });
        self.placement.exchanges.push(Exchange {
            edge,
            row: self.job.incoming(edge).row_type(),
            route,
            stage: 0,
            has_held_rows: rows.have_waited,
            needs_each_watermark: watermarks::needs_each_watermark(
                self.job,
                edge,
                combines.is_some(),
            ),
            combines,
            label,
        });
    }

    /// If the rows of this edge can be summed before they leave, the periods that are kept apart.
    fn combined_periods(
        &self,
        edge: Edge,
        rows: &Whereabouts,
        route: Route,
    ) -> Option<[Length; 2]> {
        let Operator::Aggregate(aggregate) = &self.job.nodes[edge.node()?].operator else {
            return None;
        };
        // Groups that go to one worker do so to keep their order, which the sums of several would lose.
        let is_ordered = route == Route::First && !aggregate.accumulation.keys.leaves().is_empty();
        let is_batch = matches!(aggregate.strategy, AggregateStrategy::Batch { .. });
        // A sum of rows is late or not as a whole, and counts as that many.
        let can_combine =
            (rows.are_originals || is_batch && !is_ordered) && !self.job.incoming(edge).updates;
        aggregate.combinable_periods().filter(|_| can_combine)
    }
}
